package fairlead.yarn.placement;

import fairlead.yarn.Hints;
import fairlead.yarn.Plugin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * Surveys the scheduler every heartbeat on a thread of its own, so that a scheduling call reads only bounded samples. The thread and
 * all placement state last only as long as hints are in force.
 */
final class Surveyor {
  /** Each refusal makes the scheduler try another application, for some microseconds. This bounds that share of its event thread. */
  static final long MAX_REFUSALS_PER_SECOND = 50_000;
  /** The thread sleeps at least this many times as long as a survey took. */
  private static final int MIN_SLEEP_FACTOR = 4;
  private static final AtomicReference<Surveyor> RUNNING = new AtomicReference<>();

  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final AtomicLong refusalBudget = new AtomicLong();
  private volatile Map<String, PartitionState> partitions = Collections.emptyMap();

  Surveyor(RMContext context) {
    this.context = context;
    scheduler = (CapacityScheduler) context.getScheduler();
  }

  /** A failover builds a new scheduler in the same process, which gets a new surveyor. */
  static Surveyor getOrStart(RMContext context) {
    Surveyor running = RUNNING.get();
    if (running != null && running.scheduler == context.getScheduler()) {
      return running;
    }
    Surveyor surveyor = new Surveyor(context);
    if (RUNNING.compareAndSet(running, surveyor)) {
      Thread thread = new Thread(surveyor::run, "fairlead-surveyor");
      thread.setDaemon(true);
      thread.start();
    }
    return surveyor;
  }

  private void run() {
    try {
      for (Hints hints = Plugin.INSTANCE.getHints(); hints != null && RUNNING.get() == this; hints = Plugin.INSTANCE.getHints()) {
        long startNanos = System.nanoTime();
        long heartbeatNanos = survey(hints, startNanos);
        long elapsedNanos = System.nanoTime() - startNanos;
        LockSupport.parkNanos(Math.max(heartbeatNanos - elapsedNanos, MIN_SLEEP_FACTOR * elapsedNanos));
      }
    } catch (Throwable error) {
      // An exception that left the thread would reach Hadoop's handler, which halts the process on an Error.
      Plugin.INSTANCE.recordError(error);
    } finally {
      RUNNING.compareAndSet(this, null);
    }
  }

  /** Renews every partition's survey, and returns the heartbeat interval. */
  long survey(Hints hints, long nowNanos) {
    SchedulerSettings settings = new SchedulerSettings(context, scheduler);
    Map<String, PartitionState> hinted = new HashMap<>();
    Map<String, List<Applicant>> applicants = new HashMap<>();
    for (String name : hints.getPartitions().keySet()) {
      hinted.put(name, partitions.containsKey(name) ? partitions.get(name) : new PartitionState(context));
      applicants.put(name, new ArrayList<>());
    }
    for (SchedulerApplication<FiCaSchedulerApp> application : scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp attempt = application.getCurrentAppAttempt();
      if (attempt == null || attempt.isStopped() || !attempt.isRunnable() || attempt.isWaitingForAMContainer()) {
        continue;
      }
      for (HintedAllocator<?> allocator : listFirstRequests(attempt)) {
        String name = allocator.getPendingRequest().partition;
        Applicant applicant = hinted.containsKey(name) ? hinted.get(name).newApplicant(attempt, allocator, hints.getPartition(name)) : null;
        if (applicant != null) {
          applicants.get(name).add(applicant);
        }
      }
    }
    hinted.forEach((name, partition) -> partition.renewSurvey(hints, name, settings, applicants.get(name), nowNanos));
    partitions = hinted;
    refusalBudget.set(MAX_REFUSALS_PER_SECOND * settings.heartbeatNanos / TimeUnit.SECONDS.toNanos(1));
    return settings.heartbeatNanos;
  }

  /** Returns the attempt's request of highest priority in each partition. */
  private static List<HintedAllocator<?>> listFirstRequests(FiCaSchedulerApp attempt) {
    List<HintedAllocator<?>> allocators = new ArrayList<>();
    Set<String> seenPartitions = new HashSet<>();
    for (SchedulerRequestKey key : attempt.getSchedulerKeys()) {
      AppPlacementAllocator<?> allocator = attempt.getAppPlacementAllocator(key);
      if (allocator instanceof HintedAllocator) {
        PendingRequest pending = ((HintedAllocator<?>) allocator).getPendingRequest();
        if (pending.count > 0 && !pending.strict && seenPartitions.add(pending.partition)) {
          allocators.add((HintedAllocator<?>) allocator);
        }
      }
    }
    return allocators;
  }

  /** Returns null for a partition that has not been surveyed. */
  PartitionState getPartition(String name) {
    return partitions.get(name);
  }

  /** Returns null once the application has finished. */
  FiCaSchedulerApp getAttempt(HintedAllocator<?> allocator) {
    return scheduler.getApplicationAttempt(allocator.getAttemptId());
  }

  boolean hasRefusalBudget() {
    return refusalBudget.get() > 0;
  }

  void chargeRefusal() {
    refusalBudget.decrementAndGet();
  }
}
