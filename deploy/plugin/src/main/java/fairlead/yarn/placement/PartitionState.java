package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** What the plug-in remembers of one partition: an entry for each node, waiting application and hinted queue, and the last survey. */
final class PartitionState {
  /** A survey that is this many heartbeats old is ignored, so a stalled surveyor leaves the scheduler stock. */
  private static final int MAX_SURVEY_AGE = 20;
  private static final int MAX_SAMPLED_NODES = 32;

  /** A node with the time for which it has been kept for a cheaper request. */
  private static final class NodeState {
    final Stopwatch refusal = new Stopwatch();
    volatile SchedulerNode node;

    NodeState(SchedulerNode node) {
      this.node = node;
    }
  }

  private final RMContext context;
  /** The nodes that the scheduler has offered. Its own list of nodes is behind a lock. */
  private final Map<NodeId, NodeState> offeredNodes = new ConcurrentHashMap<>();
  private final Map<ApplicationAttemptId, ApplicationState> applications = new ConcurrentHashMap<>();
  private final Map<String, Double> biases = new ConcurrentHashMap<>();
  private final DoubleAdder allocatedShare = new DoubleAdder();
  private volatile Survey survey;

  // Only the surveyor's thread uses these.
  private final Stopwatch idleTime = new Stopwatch();
  private long surveyIndex;

  PartitionState(RMContext context) {
    this.context = context;
  }

  /** Returns null if there is no recent survey. */
  Survey getSurvey(long nowNanos) {
    Survey last = survey;
    return last == null || nowNanos - last.timeNanos > MAX_SURVEY_AGE * last.settings.heartbeatNanos ? null : last;
  }

  Stopwatch getNodeRefusal(SchedulerNode node) {
    NodeState state = offeredNodes.computeIfAbsent(node.getNodeID(), unused -> new NodeState(node));
    // A node that restarts or recovers its health is a new object under the same id.
    state.node = node;
    return state.refusal;
  }

  /** Returns null if the hints do not list the attempt's queue. */
  Applicant newApplicant(FiCaSchedulerApp attempt, HintedAllocator<?> allocator, Hints.Partition hints) {
    CSQueue queue = (CSQueue) attempt.getQueue();
    Hints.Queue queueHints = hints.getQueue(queue.getQueuePath());
    if (queueHints == null) {
      return null;
    }
    ApplicationState state = applications.computeIfAbsent(allocator.getAttemptId(), unused -> new ApplicationState());
    return new Applicant(attempt, allocator, queue, queueHints, state, biases.getOrDefault(queueHints.getPath(), 0.0));
  }

  void recordAllocation(ApplicationAttemptId attemptId, Resource size, SchedulerNode node, long nowNanos) {
    Survey recent = getSurvey(nowNanos);
    if (recent == null) {
      return;
    }
    allocatedShare.add(recent.getShare(size));
    ApplicationState application = applications.get(attemptId);
    if (application != null) {
      application.refusal.reset();
    }
    Stopwatch refusal = getNodeRefusal(node);
    if (refusal.countHeartbeats(nowNanos, recent.settings.heartbeatNanos) <= recent.rule.parameters.requestWait) {
      refusal.reset();
    }
  }

  void renewSurvey(Hints hints, String name, SchedulerSettings settings, List<Applicant> applicants, long nowNanos) {
    surveyIndex++;
    applicants.forEach(applicant -> applicant.state.lastSurveyIndex = surveyIndex);
    applications.values().removeIf(state -> state.lastSurveyIndex != surveyIndex);
    offeredNodes.values().removeIf(state -> state.node.getRMNode().getState().isUnusable() || !state.node.getPartition().equals(name)
        || !context.getRMNodes().containsKey(state.node.getNodeID()));

    List<SchedulerNode> nodes = sampleNodes();
    Survey next = new Survey(name, settings, buildRule(hints, name, settings, nodes), nodes, nowNanos);
    double turnovers = allocatedShare.sumThenReset();
    List<WaitingQueue> allQueues = WaitingQueue.listFrom(applicants, next);
    allQueues.forEach(queue -> queue.order(hints, next, turnovers));
    List<WaitingQueue> queues = allQueues.stream().filter(queue -> !queue.isHeld()).collect(Collectors.toList());
    if (next.rule.backlogged) {
      queues.forEach(queue -> next.demands.put(queue.hints.getPath(), queue.getDemand(next)));
    }
    next.level = computeLevel(queues, next);
    updateBiases(hints.getPartition(name), next, queues, turnovers);
    queues.sort(Comparator.comparingDouble(queue -> queue.getRelativeShare(next)));
    allQueues.stream().filter(WaitingQueue::isHeld).forEach(queues::add);
    next.applicants = WaitingQueue.sampleApplicants(queues);

    if (getIdleShare(next) > next.rule.parameters.idleShare) {
      idleTime.startAt(nowNanos);
    } else {
      idleTime.reset();
    }
    next.rateLimited = idleTime.countHeartbeats(nowNanos, settings.heartbeatNanos) >= next.rule.parameters.idleWait;
    survey = next;
  }

  /** Queues whose demand is below their due at the previous level are left out, or every other queue would seem ahead. */
  private double computeLevel(List<WaitingQueue> queues, Survey next) {
    double previousLevel = survey == null ? 0 : survey.level;
    double shareSum = 0;
    double targetSum = 0;
    for (WaitingQueue queue : queues) {
      if (next.demands.getOrDefault(queue.hints.getPath(), Double.POSITIVE_INFINITY) >= previousLevel * queue.hints.getTarget()) {
        shareSum += queue.share;
        targetSum += queue.hints.getTarget();
      }
    }
    return shareSum / Math.max(targetSum, Float.MIN_VALUE);
  }

  /** Takes evenly spaced nodes, from an offset that rotates. */
  private List<SchedulerNode> sampleNodes() {
    List<NodeState> all = new ArrayList<>(offeredNodes.values());
    List<SchedulerNode> sample = new ArrayList<>();
    int stride = Math.max(1, (all.size() + MAX_SAMPLED_NODES - 1) / MAX_SAMPLED_NODES);
    for (int i = (int) (surveyIndex % stride); i < all.size(); i += stride) {
      sample.add(all.get(i).node);
    }
    return sample;
  }

  private Rule buildRule(Hints hints, String name, SchedulerSettings settings, List<SchedulerNode> nodes) {
    Resource total = context.getNodeLabelManager().getResourceByLabel(name, context.getScheduler().getClusterResource());
    ResourceInformation[] resources = total.getResources();
    double[] prices = new double[settings.memoryOnly ? 1 : resources.length];
    Hints.Partition partition = hints.getPartition(name);
    Arrays.setAll(prices, i -> partition.getPrice(resources[i].getName()));
    List<double[]> shapes = new ArrayList<>();
    nodes.stream().map(SchedulerNode::getTotalResource).distinct().forEach(shape -> shapes.add(Vectors.copyOf(shape, prices.length)));
    return new Rule(hints.getParameters(), Vectors.copyOf(total, prices.length), shapes, prices, partition.isBacklogged());
  }

  private void updateBiases(Hints.Partition hints, Survey next, List<WaitingQueue> queues, double turnovers) {
    Map<String, Double> updated = new HashMap<>();
    if (next.rule.backlogged) {
      biases.forEach((path, bias) -> updated.put(path, bias * Math.exp(-turnovers)));
      for (WaitingQueue queue : queues) {
        String path = queue.hints.getPath();
        updated.put(path, next.rule.updateBias(biases.getOrDefault(path, 0.0), queue.getRelativeShare(next), turnovers));
      }
    }
    updated.keySet().retainAll(hints.getQueues().keySet());
    biases.keySet().retainAll(updated.keySet());
    biases.putAll(updated);
  }

  /** Returns the mean share of a sampled node that is available in every resource, although a pending request fits there. */
  private static double getIdleShare(Survey next) {
    List<Rule.Request> requests = next.getAlternatives(applicant -> true, next.timeNanos).getRequests();
    return next.nodes.stream().mapToDouble(node -> {
      double[] available = next.toVector(node.getUnallocatedResource());
      boolean usable = requests.stream().anyMatch(request -> Vectors.fitsIn(request.size, available));
      return usable ? Math.min(1, Vectors.getFractionIn(next.toVector(node.getTotalResource()), available)) : 0;
    }).average().orElse(0);
  }
}
