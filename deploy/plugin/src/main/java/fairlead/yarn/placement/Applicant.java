package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * An application with one of its requests. It reads their present state from the scheduler. It uses CSQueue, since the classes of
 * leaf queues differ between Hadoop 3.3 and 3.4.
 */
final class Applicant {
  final FiCaSchedulerApp attempt;
  final HintedAllocator<?> allocator;
  final CSQueue queue;
  final Hints.Queue queueHints;
  final ApplicationState state;
  private final double bias;

  Applicant(FiCaSchedulerApp attempt, HintedAllocator<?> allocator, CSQueue queue, Hints.Queue queueHints, ApplicationState state,
      double bias) {
    this.attempt = attempt;
    this.allocator = allocator;
    this.queue = queue;
    this.queueHints = queueHints;
    this.state = state;
    this.bias = bias;
  }

  Rule.Request describe(Survey survey, long nowNanos) {
    PendingRequest pending = allocator.getPendingRequest();
    Rule.Request request = new Rule.Request();
    request.size = survey.toVector(pending.size);
    request.pending = pending.count;
    // The attempt's own count of reservations takes its lock.
    double[] reserved = survey.toVector(attempt.getAppAttemptResourceUsage().getReserved(survey.partition));
    request.reserved = (int) Vectors.getFractionIn(request.size, reserved);
    request.wait = state.refusal.countHeartbeats(nowNanos, survey.settings.heartbeatNanos);
    // The scheduler counts reservations as used, which stops a queue from reserving more than its target.
    double share = survey.getShare(queue.getQueueResourceUsage().getUsed(survey.partition));
    request.relativeShare = survey.getRelativeShare(share, queueHints);
    request.bias = bias;
    request.position = state.position;
    request.first = state.first;
    return request;
  }

  /** Returns the number of pending containers that the user limit and every maximum capacity allow. */
  int countServable(Survey survey) {
    return Math.min(countWithinMaximum(survey), countWithinUserLimit(survey));
  }

  int countWithinMaximum(Survey survey) {
    PendingRequest pending = allocator.getPendingRequest();
    double[] size = survey.toVector(pending.size);
    double count = pending.count;
    for (CSQueue ancestor = queue; ancestor.getParent() != null; ancestor = ancestor.getParent()) {
      double[] used = survey.toVector(ancestor.getQueueResourceUsage().getUsed(survey.partition));
      double[] maximum = survey.toVector(ancestor.getQueueResourceQuotas().getEffectiveMaxResource(survey.partition));
      count = Math.min(count, Vectors.getFractionIn(size, Vectors.addMultiple(maximum, -1, used)));
    }
    return (int) count;
  }

  /** Computing the user limit takes a lock, so this reads the limit that the scheduler computed last. */
  int countWithinUserLimit(Survey survey) {
    UsersManager.User user = ((UsersManager) queue.getAbstractUsersManager()).getUser(attempt.getUser());
    if (user == null) {
      return 0;
    }
    double headroom = survey.getShare(user.getUserResourceLimit()) - survey.getShare(user.getUsed(survey.partition));
    // A user who is at the limit still gets one container.
    return headroom < 0 ? 0 : (int) (headroom / survey.getShare(allocator.getPendingRequest().size) + 1);
  }

  /** Reports whether delay scheduling still holds the request back. It counts missed nodes only after the plug-in accepts them. */
  boolean awaitsLocality(Survey survey) {
    return allocator.getPendingRequest().local && attempt.getSchedulingOpportunities(allocator.getKey()) <= survey.settings.localityDelay;
  }

  /** Reports whether other is in the same queue, with a lower application priority. */
  boolean outranks(Applicant other) {
    return queue == other.queue && attempt.getPriority().getPriority() > other.attempt.getPriority().getPriority();
  }

  boolean isBelowGuarantee(Survey survey) {
    return getAllocatedShare(survey) < survey.getShare(queue.getQueueResourceQuotas().getEffectiveMinResource(survey.partition));
  }

  /** Returns the queue's dominant share without its reservations. */
  double getAllocatedShare(Survey survey) {
    ResourceUsage usage = queue.getQueueResourceUsage();
    double[] used = survey.toVector(usage.getUsed(survey.partition));
    return Vectors.getDominantShare(Vectors.addMultiple(used, -1, survey.toVector(usage.getReserved(survey.partition))), survey.rule.total);
  }

  /** Returns the dominant share of what the application holds and asks for. */
  double getRemainingShare(Survey survey) {
    ResourceUsage usage = attempt.getAppAttemptResourceUsage();
    double[] used = survey.toVector(usage.getUsed(survey.partition));
    return Vectors.getDominantShare(Vectors.addMultiple(used, 1, survey.toVector(usage.getPending(survey.partition))), survey.rule.total);
  }
}
