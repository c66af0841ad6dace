package fairlead.yarn.placement;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** An immutable copy of an allocator's request, so that other threads read it without the allocator's lock. */
final class PendingRequest {
  static final PendingRequest NONE = new PendingRequest(Resources.none(), 0, "", false, false);

  final Resource size;
  final int count;
  final String partition;
  /** True if the request names hosts or racks. */
  final boolean local;
  /** True if it accepts no others, as a container increase also does. */
  final boolean strict;

  PendingRequest(Resource size, int count, String partition, boolean local, boolean strict) {
    this.size = size;
    this.count = count;
    this.partition = partition;
    this.local = local;
    this.strict = strict;
  }

  boolean waitsIn(String nodePartition) {
    return count > 0 && partition.equals(nodePartition);
  }
}
