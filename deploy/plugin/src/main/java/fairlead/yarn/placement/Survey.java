package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** A bounded summary of one partition. The surveyor's thread fills it, and it does not change once published. */
final class Survey {
  private static final double MAX_RELATIVE_SHARE = 20;

  final String partition;
  final SchedulerSettings settings;
  final Rule rule;
  final List<SchedulerNode> nodes;
  final long timeNanos;

  /** The share of the waiting queues over their targets. */
  double level;
  /** By queue path, the share that a waiting queue holds or could be given now. It is empty unless the partition is backlogged. */
  final Map<String, Double> demands = new HashMap<>();
  List<Applicant> applicants = Collections.emptyList();
  /** True where the rate of allocations is the limit. Refusals would lower it, and packing gains nothing. */
  boolean rateLimited;

  Survey(String partition, SchedulerSettings settings, Rule rule, List<SchedulerNode> nodes, long timeNanos) {
    this.partition = partition;
    this.settings = settings;
    this.rule = rule;
    this.nodes = nodes;
    this.timeNanos = timeNanos;
  }

  double getRelativeShare(double share, Hints.Queue queue) {
    if (level == 0) {
      return 1;
    }
    double due = Math.min(level * queue.getTarget(), demands.getOrDefault(queue.getPath(), Double.POSITIVE_INFINITY));
    return share >= MAX_RELATIVE_SHARE * due ? MAX_RELATIVE_SHARE : share / due;
  }

  double[] toVector(Resource resource) {
    return Vectors.copyOf(resource, rule.total.length);
  }

  double getShare(Resource resource) {
    return Vectors.getDominantShare(toVector(resource), rule.total);
  }

  /** Returns the present state of the sampled nodes, and of the sampled requests that pass the filter. */
  Rule.Alternatives getAlternatives(Predicate<Applicant> filter, long nowNanos) {
    return new Rule.Alternatives() {
      @Override
      public List<Rule.Request> getRequests() {
        List<Rule.Request> requests = new ArrayList<>(applicants.size());
        for (Applicant applicant : applicants) {
          if (applicant.allocator.getPendingRequest().waitsIn(partition) && !applicant.attempt.isStopped() && filter.test(applicant)
              && !applicant.awaitsLocality(Survey.this) && applicant.countServable(Survey.this) > 0) {
            requests.add(applicant.describe(Survey.this, nowNanos));
          }
        }
        return requests;
      }

      @Override
      public List<double[]> getAvailableResources() {
        List<double[]> available = new ArrayList<>(nodes.size());
        for (SchedulerNode node : nodes) {
          if (node.getReservedContainer() == null) {
            available.add(toVector(node.getUnallocatedResource()));
          }
        }
        return available;
      }
    };
  }
}
