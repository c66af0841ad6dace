package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import fairlead.yarn.Plugin;
import java.util.Collection;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.DiagnosticsCollector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.LocalityAppPlacementAllocator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.PendingAskUpdateResult;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** Hadoop's allocator for one request key, which also asks the placement rule about each node. An exception accepts the node. */
public final class HintedAllocator<N extends SchedulerNode> extends LocalityAppPlacementAllocator<N> {
  private volatile PendingRequest pendingRequest = PendingRequest.NONE;

  @Override
  public boolean precheckNode(SchedulerNode node, SchedulingMode mode, Optional<DiagnosticsCollector> diagnostics) {
    if (!super.precheckNode(node, mode, diagnostics)) {
      return false;
    }
    try {
      Hints hints = Plugin.INSTANCE.getHints();
      // A non-exclusive partition lends only what its own queues leave, so there is nothing to arbitrate.
      return hints == null || mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY || Placement.acceptNode(hints, this, node);
    } catch (Throwable error) {
      Plugin.INSTANCE.recordError(error);
      return true;
    }
  }

  @Override
  public PendingAskUpdateResult updatePendingAsk(Collection<ResourceRequest> requests, boolean recoverPreemptedRequest) {
    PendingAskUpdateResult result = super.updatePendingAsk(requests, recoverPreemptedRequest);
    try {
      copyPendingRequest();
    } catch (Throwable error) {
      Plugin.INSTANCE.recordError(error);
    }
    return result;
  }

  @Override
  public ContainerRequest allocate(SchedulerRequestKey key, NodeType type, SchedulerNode node) {
    PendingRequest allocated = pendingRequest;
    ContainerRequest result = super.allocate(key, type, node);
    try {
      copyPendingRequest();
      if (Plugin.INSTANCE.getHints() != null) {
        Placement.recordAllocation(this, allocated, node);
      }
    } catch (Throwable error) {
      Plugin.INSTANCE.recordError(error);
    }
    return result;
  }

  private void copyPendingRequest() {
    PendingAsk ask = getPendingAsk(ResourceRequest.ANY);
    pendingRequest = new PendingRequest(ask.getPerAllocationResource(), ask.getCount(), getPrimaryRequestedNodePartition(),
        getUniqueLocationAsks() > 1, !canDelayTo(ResourceRequest.ANY));
  }

  PendingRequest getPendingRequest() {
    return pendingRequest;
  }

  SchedulerRequestKey getKey() {
    return schedulerRequestKey;
  }

  ApplicationAttemptId getAttemptId() {
    return appSchedulingInfo.getApplicationAttemptId();
  }

  RMContext getContext() {
    return rmContext;
  }
}
