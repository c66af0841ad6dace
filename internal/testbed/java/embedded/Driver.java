package fairlead.testbed;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.util.Records;

/** Submits jobs and sends the heartbeats of nodes and AMs, as in-process calls on one thread. */
final class Driver {
  /** An AM sleeps between calls, so its period exceeds the nodes' by up to this fraction. */
  private static final double MAX_DRIFT = 0.05;

  private final EmbeddedResourceManager resourceManager;
  private final long period;
  private final Map<NodeId, Node> nodes = new HashMap<>();
  private final List<String> hosts = new ArrayList<>();

  /** The order in which nodes heartbeat, evenly spaced over the period. */
  private final List<Node> heartbeatOrder = new ArrayList<>();

  private int nextNodeIndex;
  private long nextNodeTime;

  private final List<SyntheticJob> jobs = new ArrayList<>();
  private final List<SyntheticJob> unsubmittedJobs = new ArrayList<>();
  private final Map<ApplicationId, SyntheticJob> liveJobs = new LinkedHashMap<>();
  private long startTime;
  private long maxLag;

  Driver(EmbeddedResourceManager resourceManager, List<Protocol.NodeSpec> specs)
      throws IOException, YarnException {
    this.resourceManager = resourceManager;
    long periodMillis =
        resourceManager.getConfig().getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 0);
    period = TimeUnit.MILLISECONDS.toNanos(periodMillis);
    for (Protocol.NodeSpec spec : specs) {
      NodeId id = NodeId.fromString(spec.id);
      Node node = new Node(resourceManager.getResourceTrackerService(), id, spec.size.toResource());
      node.register();
      nodes.put(id, node);
      hosts.add(id.getHost());
      heartbeatOrder.add(node);
    }
    Collections.shuffle(heartbeatOrder, new Random(1));
    nextNodeTime = System.nanoTime();
    startTime = nextNodeTime;
  }

  /** Restarts the clock and the counts. Each job is submitted at its own time on that clock. */
  void scheduleJobs(List<Protocol.JobSpec> specs) {
    Random random = new Random(1);
    jobs.clear();
    for (Protocol.JobSpec spec : specs) {
      long masterPeriod = (long) (period * (1 + MAX_DRIFT * random.nextDouble()));
      jobs.add(
          new SyntheticJob(
              spec, masterPeriod, resourceManager.getApplicationMasterService(), nodes, hosts));
    }
    unsubmittedJobs.addAll(jobs);
    startTime = System.nanoTime();
    maxLag = 0;
  }

  void runTick() {
    try {
      sendNodeHeartbeats();
      submitDueJobs();
      runMasters();
    } catch (IOException | YarnException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  Protocol.Reading takeReading() {
    Protocol.Reading reading = new Protocol.Reading();
    reading.elapsed = getElapsed();
    reading.maxLag = maxLag;
    reading.cpuTime = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    reading.nodeUpdates = resourceManager.getNodeUpdateCount();
    jobs.forEach(job -> job.addToReading(reading));
    for (ApplicationId id : liveJobs.keySet()) {
      RMApp application = resourceManager.getRMContext().getRMApps().get(id);
      if (application.getFinalApplicationStatus() == FinalApplicationStatus.FAILED) {
        throw new IllegalStateException(id + " failed: " + application.getDiagnostics());
      }
    }
    return reading;
  }

  private long getElapsed() {
    return System.nanoTime() - startTime;
  }

  private void sendNodeHeartbeats() throws IOException, YarnException {
    long now = System.nanoTime();
    maxLag = Math.max(maxLag, now - nextNodeTime);
    // A heartbeat that is more than one period late is dropped.
    nextNodeTime = Math.max(nextNodeTime, now - period);
    while (nextNodeTime < now) {
      heartbeatOrder.get(nextNodeIndex).heartbeat();
      nextNodeIndex = (nextNodeIndex + 1) % heartbeatOrder.size();
      nextNodeTime += period / heartbeatOrder.size();
    }
  }

  private void submitDueJobs() throws IOException, InterruptedException {
    long now = getElapsed();
    for (SyntheticJob job : unsubmittedJobs) {
      if (job.getSpec().submit <= now) {
        PrivilegedExceptionAction<ApplicationId> submission = () -> submitJob(job.getSpec());
        liveJobs.put(UserGroupInformation.createRemoteUser(job.getSpec().user).doAs(submission), job);
      }
    }
    unsubmittedJobs.removeIf(job -> job.getSpec().submit <= now);
  }

  private ApplicationId submitJob(Protocol.JobSpec spec) throws IOException, YarnException {
    ApplicationClientProtocol client = resourceManager.getClientRMService();
    ApplicationId id =
        client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    context.setApplicationName("synthetic job");
    context.setQueue(spec.queue);
    context.setMaxAppAttempts(1); // A preempted attempt does not count.
    context.setResource(spec.master.toResource());
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    client.submitApplication(SubmitApplicationRequest.newInstance(context));
    return id;
  }

  private void runMasters() throws IOException, InterruptedException {
    Container master = resourceManager.pollLaunchedMaster();
    for (; master != null; master = resourceManager.pollLaunchedMaster()) {
      ApplicationId id = master.getId().getApplicationAttemptId().getApplicationId();
      liveJobs.get(id).startAttempt(master, getElapsed());
    }
    for (SyntheticJob job : liveJobs.values()) {
      job.advanceTo(getElapsed());
    }
    liveJobs.values().removeIf(SyntheticJob::hasEnded);
  }
}
