package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;

/** A leaf queue during one survey, with its applications in the order in which they are to be served. */
final class WaitingQueue {
  private static final int MAX_SAMPLED_APPLICANTS = 24;
  private static final int MAX_SAMPLED_PER_QUEUE = 4;
  /** Sorts before every rank in the hints. */
  private static final int OVERDUE_RANK = -1;

  /** Sort keys are copied, since a sort fails if they change meanwhile. */
  private static final class Entry {
    Applicant applicant;
    int servableCount;
    int priority;
    long usedMemory;
    int rank;
    double remainingShare;
    int schedulerPosition;
  }

  private static final Comparator<Entry> BY_PRIORITY = Comparator.<Entry>comparingInt(entry -> entry.priority).reversed();
  private static final Comparator<Entry> BY_AGE = Comparator.comparing(entry -> entry.applicant.attempt.getApplicationId());
  private static final Comparator<Entry> FIFO_ORDER = BY_PRIORITY.thenComparing(BY_AGE);
  private static final Comparator<Entry> FAIR_ORDER = Comparator.<Entry>comparingLong(entry -> entry.usedMemory).thenComparing(BY_AGE);
  private static final Comparator<Entry> HINTED_ORDER =
      BY_PRIORITY.thenComparingInt(entry -> entry.rank).thenComparingDouble(entry -> entry.remainingShare);

  final Hints.Queue hints;
  /** The queue's dominant share, without reservations. */
  final double share;
  private final List<Entry> entries = new ArrayList<>();

  private WaitingQueue(Hints.Queue hints, double share) {
    this.hints = hints;
    this.share = share;
  }

  static List<WaitingQueue> listFrom(List<Applicant> applicants, Survey survey) {
    Map<Hints.Queue, WaitingQueue> queues = new LinkedHashMap<>();
    for (Applicant applicant : applicants) {
      Entry entry = new Entry();
      entry.applicant = applicant;
      // An offer proves that the user limit allows a container, even if the stored limit is another partition's.
      int userCount = Math.max(applicant.countWithinUserLimit(survey), applicant.state.offered ? 1 : 0);
      applicant.state.offered = false;
      entry.servableCount = Math.min(userCount, applicant.countWithinMaximum(survey));
      entry.priority = applicant.attempt.getPriority().getPriority();
      entry.usedMemory = applicant.attempt.getAppAttemptResourceUsage().getUsed(survey.partition).getMemorySize();
      queues.computeIfAbsent(applicant.queueHints, hints -> new WaitingQueue(hints, applicant.getAllocatedShare(survey))).entries.add(entry);
    }
    return new ArrayList<>(queues.values());
  }

  /** Takes the first applicant of each queue in turn, and then those with its next container sizes. */
  static List<Applicant> sampleApplicants(List<WaitingQueue> queues) {
    List<List<Applicant>> byQueue =
        queues.stream().limit(MAX_SAMPLED_APPLICANTS).map(WaitingQueue::listDistinctSizes).collect(Collectors.toList());
    List<Applicant> sample = new ArrayList<>();
    for (int round = 0; round < MAX_SAMPLED_PER_QUEUE; round++) {
      for (List<Applicant> applicants : byQueue) {
        if (round < applicants.size() && sample.size() < MAX_SAMPLED_APPLICANTS) {
          sample.add(applicants.get(round));
        }
      }
    }
    return sample;
  }

  /** An application at a limit is listed too, since it is next when one of its queue's or user's containers finishes. */
  private List<Applicant> listDistinctSizes() {
    Set<Resource> servableSizes = new HashSet<>();
    Set<Resource> heldSizes = new HashSet<>();
    return entries.stream()
        .filter(entry -> (entry.servableCount > 0 ? servableSizes : heldSizes).add(entry.applicant.allocator.getPendingRequest().size))
        .limit(MAX_SAMPLED_PER_QUEUE).map(entry -> entry.applicant).collect(Collectors.toList());
  }

  /** Reports whether limits hold back every application. */
  boolean isHeld() {
    return entries.stream().allMatch(entry -> entry.servableCount == 0);
  }

  /** Returns the dominant share that the queue holds or could be given now. */
  double getDemand(Survey survey) {
    double[] demand = survey.toVector(entries.get(0).applicant.queue.getQueueResourceUsage().getUsed(survey.partition));
    for (Entry entry : entries) {
      demand = Vectors.addMultiple(demand, entry.servableCount, survey.toVector(entry.applicant.allocator.getPendingRequest().size));
    }
    return Vectors.getDominantShare(demand, survey.rule.total);
  }

  double getRelativeShare(Survey survey) {
    return survey.getRelativeShare(share, hints);
  }

  /** Sorts the applications as the scheduler does and then as the hints say, and records each one's position. */
  void order(Hints allHints, Survey survey, double turnovers) {
    entries.sort(entries.size() > 1 && survey.settings.hasFairOrdering(hints.getPath()) ? FAIR_ORDER : FIFO_ORDER);
    Entry schedulerFirst = entries.stream().filter(entry -> entry.servableCount > 0).findFirst().orElse(null);
    boolean ordered = hints.isShortestFirst();
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      entry.schedulerPosition = i;
      entry.rank = allHints.getApplicationRank(entry.applicant.attempt.getApplicationId());
      ordered |= entry.rank != Hints.UNRANKED;
      if (entry.applicant.state.deferral > survey.rule.parameters.maxDeferral) {
        entry.rank = OVERDUE_RANK;
      } else if (hints.isShortestFirst()) {
        entry.remainingShare = entry.applicant.getRemainingShare(survey);
      }
    }
    if (ordered) {
      entries.sort(HINTED_ORDER);
    }
    Entry head = entries.stream().filter(entry -> entry.servableCount > 0).findFirst().orElse(entries.get(0));
    int servableIndex = 0;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      ApplicationState state = entry.applicant.state;
      // Applications at a limit keep their order among themselves, and add nothing to the others' cost.
      int position = entry.servableCount > 0 ? servableIndex++ : i;
      state.first = entry.servableCount > 0 && position == 0 || entry == schedulerFirst;
      state.position = ordered ? position : 0;
      if (entry.schedulerPosition < head.schedulerPosition) {
        state.deferral += turnovers;
      }
    }
  }
}
