package fairlead.testbed;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** One application's tasks of one shape: what it wants, holds and has held. */
final class Tasks {
  /** What a backlogged application keeps pending: more than any test cluster can run. */
  private static final int BACKLOG = 50_000;

  private final Wire.TaskSpec spec;
  private final Priority priority;
  private final Map<ContainerId, Long> endTimes = new HashMap<>();

  private int finished;
  private int lost;
  private double containerSeconds;
  private long countedUntil = System.nanoTime();
  private boolean changed = true;

  Tasks(Wire.TaskSpec spec, int priority) {
    this.spec = spec;
    this.priority = Priority.newInstance(priority);
  }

  int wanted() {
    int wanted = spec.maxRunning > 0 ? spec.maxRunning - endTimes.size() : BACKLOG;
    return spec.total > 0 ? Math.min(wanted, spec.total - finished - endTimes.size()) : wanted;
  }

  boolean done() {
    return spec.total > 0 && finished >= spec.total;
  }

  /** The length listed for the next task to start, or else the one that was drawn. */
  long nextLength(long drawn) {
    long[] listed = spec.lengthNanos;
    return listed.length == 0 ? drawn : listed[(finished + endTimes.size()) % listed.length];
  }

  List<ContainerId> dueAt(long now) {
    List<ContainerId> due = new ArrayList<>();
    endTimes.forEach(
        (container, endTime) -> {
          if (endTime - now <= 0) {
            due.add(container);
          }
        });
    return due;
  }

  /** Makes the next heartbeat carry the request again. */
  void resend() {
    changed = true;
  }

  /**
   * Returns the request if it has changed since it was last taken. Like AMRMClient it
   * names no label, so the queue's default applies at the moment that it is sent.
   */
  Optional<ResourceRequest> takeRequest() {
    if (!changed) {
      return Optional.empty();
    }
    changed = false;
    return Optional.of(
        ResourceRequest.newInstance(priority, ResourceRequest.ANY, spec.size.toResource(), wanted()));
  }

  void start(ContainerId container, long endTime) {
    count();
    endTimes.put(container, endTime);
    changed = true;
  }

  void end(ContainerId container, boolean succeeded) {
    count();
    int before = wanted();
    if (endTimes.remove(container) == null) {
      return;
    }
    if (succeeded) {
      finished++;
    } else {
      lost++;
    }
    changed |= wanted() != before;
  }

  void abandon() {
    count();
    endTimes.clear();
  }

  void addTo(Wire.AppUsage usage, boolean live) {
    count();
    usage.running += endTimes.size();
    int pending = live ? wanted() : 0;
    usage.pending += pending;
    usage.finished += finished;
    usage.lost += lost;
    usage.containerSeconds += containerSeconds;
    add(usage, "vcores", spec.size.vcores, pending);
    add(usage, "memory-mb", spec.size.memoryMB, pending);
    if (spec.size.custom != null) {
      spec.size.custom.forEach((name, amount) -> add(usage, name, amount, pending));
    }
  }

  private void add(Wire.AppUsage usage, String resource, long amount, int pending) {
    usage.resourceSeconds.merge(resource, amount * containerSeconds, Double::sum);
    usage.demand.merge(resource, amount * (endTimes.size() + pending), Long::sum);
  }

  private void count() {
    long now = System.nanoTime();
    containerSeconds += endTimes.size() * (now - countedUntil) / 1e9;
    countedUntil = now;
  }
}
