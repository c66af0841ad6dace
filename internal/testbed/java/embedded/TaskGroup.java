package fairlead.testbed;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** A job's tasks of one size and priority, and the requests for their containers. */
final class TaskGroup {
  private final Protocol.TaskSpec spec;
  private final Priority priority;
  private final Protocol.JobState state;

  /** For each task, the hosts of its input block and their racks. Empty without locality. */
  private final List<Set<String>> taskLocations = new ArrayList<>();

  /** The indexes of the tasks that wait for a container. */
  private final Deque<Integer> pendingTasks = new ArrayDeque<>();

  /** The hosts and racks whose count in the last request was above zero. */
  private final Set<String> requestedLocations = new HashSet<>();

  private int nextIndex;
  private int runningCount;
  private boolean requestChanged;

  TaskGroup(Protocol.TaskSpec spec, int priority, List<String> hosts, Protocol.JobState state) {
    this.spec = spec;
    this.priority = Priority.newInstance(priority);
    this.state = state;
    for (int[] replicas : spec.hosts) {
      Set<String> locations = new HashSet<>();
      for (int hostIndex : replicas) {
        locations.add(hosts.get(hostIndex));
        locations.add(RackByAddress.rack(hosts.get(hostIndex)));
      }
      taskLocations.add(locations);
    }
  }

  Protocol.TaskSpec getSpec() {
    return spec;
  }

  long getDuration(int index) {
    return spec.durations[index % spec.durations.length];
  }

  boolean isFinished() {
    return nextIndex == spec.count && runningCount == 0 && pendingTasks.isEmpty();
  }

  /** Makes the next heartbeat send every request, as a new attempt must. */
  void forgetRequests() {
    requestChanged = true;
  }

  /** The scheduler counts grants down itself, so a request without hosts is sent when it grows. */
  void addChangedRequests(List<ResourceRequest> requests) {
    if (spec.backlog == 0 || pendingTasks.size() <= spec.backlog) {
      addPendingTasks();
    }
    if (!requestChanged) {
      return;
    }
    requestChanged = false;
    Map<String, Integer> counts = new HashMap<>();
    requestedLocations.forEach(location -> counts.put(location, 0));
    requestedLocations.clear();
    if (!taskLocations.isEmpty()) {
      for (int index : pendingTasks) {
        Set<String> locations = taskLocations.get(index);
        locations.forEach(location -> counts.merge(location, 1, Integer::sum));
        requestedLocations.addAll(locations);
      }
    }
    counts.put(ResourceRequest.ANY, pendingTasks.size());
    counts.forEach(
        (location, count) ->
            requests.add(
                ResourceRequest.newInstance(priority, location, spec.size.toResource(), count)));
  }

  /** Returns the index of the task to run on the host, or -1 if the container is surplus. */
  int assignTask(String host) {
    // A grant can cross a request, which leaves the scheduler's count too high.
    requestChanged |= pendingTasks.isEmpty() || !taskLocations.isEmpty();
    if (pendingTasks.isEmpty()) {
      return -1;
    }
    Integer index = pendingTasks.peek();
    if (!taskLocations.isEmpty()) {
      Integer nodeLocal = findTaskAt(host);
      Integer local = nodeLocal == null ? findTaskAt(RackByAddress.rack(host)) : nodeLocal;
      index = local == null ? index : local;
      state.locatedTasks++;
      state.nodeLocalTasks += nodeLocal == null ? 0 : 1;
    }
    pendingTasks.remove(index);
    runningCount++;
    return index;
  }

  void finishTask() {
    runningCount--;
  }

  void retryTask(int index) {
    runningCount--;
    pendingTasks.addFirst(index);
    requestChanged = true;
  }

  private void addPendingTasks() {
    int limit = spec.backlog > 0 ? 2 * spec.backlog : Integer.MAX_VALUE;
    if (spec.parallel > 0) {
      limit = spec.parallel - runningCount;
    }
    while (nextIndex != spec.count && pendingTasks.size() < limit) {
      pendingTasks.add(nextIndex++);
      requestChanged = true;
    }
  }

  private Integer findTaskAt(String location) {
    for (Integer index : pendingTasks) {
      if (taskLocations.get(index).contains(location)) {
        return index;
      }
    }
    return null;
  }
}
