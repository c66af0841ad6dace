package fairlead.testbed;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/** A job and its managed AM. It reruns the tasks that are killed. Times are on the driver's clock. */
final class SyntheticJob {
  private static final class RunningTask {
    Container container;
    TaskGroup group;
    int index;
    long startTime;
    long endTime;
  }

  private final Protocol.JobSpec spec;
  private final long period;
  private final ApplicationMasterProtocol scheduler;
  private final Map<NodeId, Node> nodes;
  private final List<TaskGroup> groups = new ArrayList<>();
  private final Protocol.JobState state = new Protocol.JobState();
  private final Map<ContainerId, RunningTask> runningTasks = new HashMap<>();
  private final PriorityQueue<RunningTask> tasksByEndTime =
      new PriorityQueue<>(Comparator.comparingLong(task -> task.endTime));
  private final List<ContainerId> containersToRelease = new ArrayList<>();

  /** The resource-seconds of the containers that have ended. */
  private final Map<String, Double> pastUsage = new HashMap<>();

  private int stage = Integer.MIN_VALUE;
  private long stageStartTime;

  /** The AM's container, or null between attempts. */
  private Container master;

  private UserGroupInformation masterIdentity;
  private long masterStartTime;
  private long nextHeartbeatTime;
  private int responseId;

  SyntheticJob(
      Protocol.JobSpec spec,
      long period,
      ApplicationMasterProtocol scheduler,
      Map<NodeId, Node> nodes,
      List<String> hosts) {
    this.spec = spec;
    this.period = period;
    this.scheduler = scheduler;
    this.nodes = nodes;
    for (Protocol.TaskSpec tasks : spec.tasks) {
      groups.add(new TaskGroup(tasks, groups.size() + 1, hosts, state));
    }
  }

  Protocol.JobSpec getSpec() {
    return spec;
  }

  boolean hasEnded() {
    return state.ended > 0;
  }

  void startAttempt(Container container, long now) {
    endAttempt(now);
    ApplicationAttemptId attempt = container.getId().getApplicationAttemptId();
    masterIdentity = UserGroupInformation.createRemoteUser(attempt.toString());
    masterIdentity.addTokenIdentifier(new AMRMTokenIdentifier(attempt, 0));
    master = container;
    masterStartTime = now;
    nextHeartbeatTime = now + period;
    responseId = -1;
  }

  void advanceTo(long now) throws IOException, InterruptedException {
    if (!spec.releases) {
      endDueTasks(now);
    }
    if (master != null && now >= nextHeartbeatTime) {
      nextHeartbeatTime += period * (1 + (now - nextHeartbeatTime) / period);
      masterIdentity.doAs((PrivilegedExceptionAction<Void>) () -> sendHeartbeat(now));
    }
  }

  void addToReading(Protocol.Reading reading) {
    reading.jobs.add(state);
    Map<String, Double> usage =
        reading.resourceSeconds.computeIfAbsent(spec.queue, queue -> new HashMap<>());
    pastUsage.forEach((resource, amount) -> usage.merge(resource, amount, Double::sum));
    if (master != null) {
      addUsage(usage, master, reading.elapsed - masterStartTime);
    }
    for (RunningTask task : runningTasks.values()) {
      addUsage(usage, task.container, reading.elapsed - task.startTime);
    }
  }

  private static void addUsage(Map<String, Double> usage, Container container, long duration) {
    for (ResourceInformation resource : container.getResource().getResources()) {
      usage.merge(resource.getName(), resource.getValue() * (duration / 1e9), Double::sum);
    }
  }

  private Void sendHeartbeat(long now) throws IOException, YarnException {
    if (responseId < 0) {
      scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
      responseId = 0;
    }
    endDueTasks(now);
    try {
      if (advanceStage(now)) {
        allocateContainers(now);
      } else {
        scheduler.finishApplicationMaster(
            FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", ""));
        nodes.get(master.getNodeId()).exited.add(master.getId());
        endAttempt(now);
        state.ended = now;
      }
    } catch (ApplicationAttemptNotFoundException masterPreempted) {
      state.kills++;
      endAttempt(now);
    }
    return null;
  }

  /** Moves to the lowest stage with unfinished tasks, and returns false if there is none. */
  private boolean advanceStage(long now) {
    int lowest = Integer.MAX_VALUE;
    for (TaskGroup group : groups) {
      if (!group.isFinished()) {
        lowest = Math.min(lowest, group.getSpec().stage);
      }
    }
    if (lowest != stage) {
      stage = lowest;
      stageStartTime = now;
    }
    return lowest != Integer.MAX_VALUE;
  }

  private void allocateContainers(long now) throws IOException, YarnException {
    List<ResourceRequest> requests = new ArrayList<>();
    for (TaskGroup group : groups) {
      if (group.getSpec().stage == stage && now >= stageStartTime + group.getSpec().delay) {
        group.addChangedRequests(requests);
      }
    }
    List<ContainerId> released = new ArrayList<>(containersToRelease);
    containersToRelease.clear();
    AllocateResponse response =
        scheduler.allocate(AllocateRequest.newInstance(responseId, 0, requests, released, null));
    responseId = response.getResponseId();
    response.getAllocatedContainers().forEach(container -> startTask(container, now));
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      killTask(status.getContainerId(), now);
    }
  }

  private void startTask(Container container, long now) {
    RunningTask task = new RunningTask();
    task.group = groups.get(container.getPriority().getPriority() - 1);
    task.index = task.group.assignTask(container.getNodeId().getHost());
    if (task.index < 0) {
      containersToRelease.add(container.getId());
      return;
    }
    task.container = container;
    task.startTime = now;
    task.endTime = now + task.group.getDuration(task.index);
    runningTasks.put(container.getId(), task);
    tasksByEndTime.add(task);
    state.grants++;
  }

  private void endDueTasks(long now) {
    while (!tasksByEndTime.isEmpty() && tasksByEndTime.peek().endTime <= now) {
      RunningTask task = tasksByEndTime.poll();
      runningTasks.remove(task.container.getId());
      addUsage(pastUsage, task.container, now - task.startTime);
      task.group.finishTask();
      if (spec.releases) {
        containersToRelease.add(task.container.getId());
      } else {
        nodes.get(task.container.getNodeId()).exited.add(task.container.getId());
      }
    }
  }

  /** Does nothing for the container of a task that has already ended. */
  private void killTask(ContainerId id, long now) {
    RunningTask task = runningTasks.remove(id);
    if (task != null) {
      tasksByEndTime.remove(task);
      addUsage(pastUsage, task.container, now - task.startTime);
      task.group.retryTask(task.index);
      state.kills++;
    }
  }

  private void endAttempt(long now) {
    if (master != null) {
      addUsage(pastUsage, master, now - masterStartTime);
      new ArrayList<>(runningTasks.keySet()).forEach(id -> killTask(id, now));
      groups.forEach(TaskGroup::forgetRequests);
      containersToRelease.clear();
      master = null;
    }
  }
}
