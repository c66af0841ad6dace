package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Answers the scheduler: first the cases that the rule may not delay, and then the rule.
 *
 * <p>The caller holds its application's AppSchedulingInfo read lock, so nothing here takes an application, queue or scheduler lock.
 * Whatever needs a pass over the applications or nodes is done by the {@link Surveyor}'s thread.
 */
final class Placement {
  private static final ThreadLocal<Caller> CALLER = ThreadLocal.withInitial(Caller::new);

  /** One scheduling thread's state. */
  private static final class Caller {
    /** With synchronous scheduling, the time spent on refusals delays every other scheduler event. */
    final boolean handlesEvents = Thread.currentThread().getName().startsWith("SchedulerEventDispatcher");
    /** The allocator that the previous call refused, or null if that call accepted. */
    HintedAllocator<?> refused;
  }

  private Placement() {
  }

  static boolean acceptNode(Hints hints, HintedAllocator<?> allocator, SchedulerNode node) {
    Surveyor surveyor = Surveyor.getOrStart(allocator.getContext());
    Decision decision = decide(surveyor, hints, allocator, node, System.nanoTime());
    decision.counter.increment();
    return decision.accepts;
  }

  static Decision decide(Surveyor surveyor, Hints hints, HintedAllocator<?> allocator, SchedulerNode node, long nowNanos) {
    Caller caller = CALLER.get();
    HintedAllocator<?> previous = caller.refused;
    // The scheduler tries an application's next priority after a refusal, which would let reducers overtake maps.
    if (previous != null && previous.getAttemptId().equals(allocator.getAttemptId())
        && previous.getKey().getPriority().getPriority() < allocator.getKey().getPriority().getPriority()
        && previous.getPendingRequest().waitsIn(node.getPartition())) {
      surveyor.chargeRefusal();
      return Decision.EARLIER_PRIORITY;
    }
    caller.refused = null;
    if (caller.handlesEvents && !surveyor.hasRefusalBudget()) {
      return Decision.RATE_LIMITED;
    }
    Decision decision = decideForFirstPriority(surveyor, hints, allocator, node, nowNanos);
    if (!decision.accepts) {
      caller.refused = allocator;
      // Multi-node placement asks about every node with or without the plug-in, so each request counts once.
      if (previous != allocator) {
        surveyor.chargeRefusal();
      }
    }
    return decision;
  }

  private static Decision decideForFirstPriority(Surveyor surveyor, Hints hints, HintedAllocator<?> allocator, SchedulerNode node,
      long nowNanos) {
    String partitionName = node.getPartition();
    Hints.Partition partitionHints = hints.getPartition(partitionName);
    PartitionState partition = surveyor.getPartition(partitionName);
    Survey survey = partition == null ? null : partition.getSurvey(nowNanos);
    if (survey == null || partitionHints == null) {
      return Decision.UNHINTED;
    }
    Stopwatch nodeRefusal = partition.getNodeRefusal(node);
    if (survey.rateLimited) {
      return Decision.RATE_LIMITED;
    }
    FiCaSchedulerApp attempt = surveyor.getAttempt(allocator);
    PendingRequest pending = allocator.getPendingRequest();
    Applicant applicant = attempt == null || pending.count == 0 ? null : partition.newApplicant(attempt, allocator, partitionHints);
    if (applicant == null) {
      return Decision.UNHINTED;
    }
    if (attempt.isWaitingForAMContainer()) {
      return Decision.APPLICATION_MASTER;
    }
    if (pending.strict || pending.local && allocator.getOutstandingAsksCount(node.getNodeName()) > 0 || applicant.awaitsLocality(survey)) {
      return Decision.LOCALITY;
    }
    // Preemption never consults the plug-in, so it would kill again for the resources that a refusal returned.
    if (survey.settings.preemption && (applicant.isBelowGuarantee(survey) || !applicant.queue.getIntraQueuePreemptionDisabled())) {
      return Decision.PREEMPTION;
    }
    // The scheduler then stops the queue until the request has headroom. A refusal would hand that to later, smaller requests.
    if (applicant.countWithinMaximum(survey) == 0) {
      return Decision.AT_MAXIMUM;
    }
    applicant.state.offered = true;
    Decision decision = applyRule(survey, applicant, node, nodeRefusal, nowNanos);
    if (!decision.accepts) {
      applicant.state.refusal.startAt(nowNanos);
    }
    if (decision == Decision.BETTER_REQUEST) {
      nodeRefusal.startAt(nowNanos);
    }
    return decision;
  }

  private static Decision applyRule(Survey survey, Applicant applicant, SchedulerNode node, Stopwatch nodeRefusal, long nowNanos) {
    Rule.Node offered = new Rule.Node();
    offered.available = survey.toVector(node.getUnallocatedResource());
    offered.total = survey.toVector(node.getTotalResource());
    offered.wait = nodeRefusal.countHeartbeats(nowNanos, survey.settings.heartbeatNanos);
    // After a timeout the node is open for as long as it was kept.
    if (offered.wait > 2 * survey.rule.parameters.requestWait) {
      nodeRefusal.reset();
      offered.wait = 0;
    }
    return survey.rule.decide(applicant.describe(survey, nowNanos), offered, survey.getAlternatives(other -> !applicant.outranks(other), nowNanos));
  }

  static void recordAllocation(HintedAllocator<?> allocator, PendingRequest request, SchedulerNode node) {
    recordAllocation(Surveyor.getOrStart(allocator.getContext()), allocator, request, node, System.nanoTime());
  }

  static void recordAllocation(Surveyor surveyor, HintedAllocator<?> allocator, PendingRequest request, SchedulerNode node, long nowNanos) {
    PartitionState partition = surveyor.getPartition(node.getPartition());
    if (partition != null && request.count > 0) {
      partition.recordAllocation(allocator.getAttemptId(), request.size, node, nowNanos);
    }
  }
}
