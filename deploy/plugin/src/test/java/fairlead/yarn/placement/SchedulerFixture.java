package fairlead.yarn.placement;

import fairlead.yarn.HintsFixtures;
import fairlead.yarn.Plugin;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/**
 * Hadoop's own CapacityScheduler with queues a and b, driven one heartbeat at a time. Each heartbeat allocates at most one container.
 * The heartbeat interval is an hour, so no timeout passes and only the test renews the survey.
 */
final class SchedulerFixture implements AutoCloseable {
  static final long HEARTBEAT_NANOS = TimeUnit.HOURS.toNanos(1);

  private final MockRM rm;
  private final CapacityScheduler scheduler;
  private final MockNM masterNode;
  private int nodeCount;

  /** Settings are pairs of a name and a value. A name that starts with "root" gets the scheduler's prefix. */
  SchedulerFixture(String... settings) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    CapacitySchedulerConfiguration conf = new CapacitySchedulerConfiguration(new YarnConfiguration(), false);
    conf.setClass(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class, Object.class);
    conf.set(YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS, "fairlead.yarn.AllocatorSelector");
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, TimeUnit.NANOSECONDS.toMillis(HEARTBEAT_NANOS));
    conf.setLong(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, TimeUnit.HOURS.toMillis(2));
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 128 * 1024);
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES, 128);
    conf.setResourceComparator(DominantResourceCalculator.class);
    conf.setFloat(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1);
    conf.setQueues("root", new String[] {"a", "b"});
    for (String queue : Arrays.asList("root.a", "root.b")) {
      conf.setCapacity(queue, 50);
      conf.setUserLimitFactor(queue, 2);
    }
    for (int i = 0; i < settings.length; i += 2) {
      conf.set((settings[i].startsWith("root") ? CapacitySchedulerConfiguration.PREFIX : "") + settings[i], settings[i + 1]);
    }
    rm = new MockRM(conf);
    rm.start();
    scheduler = (CapacityScheduler) rm.getResourceScheduler();
    masterNode = addNode(4, 4);
  }

  MockNM addNode(int gib, int vcores) throws Exception {
    return rm.registerNode("127.0.0." + ++nodeCount + ":1", gib * 1024, vcores);
  }

  MockAM startApplication(String queue) throws Exception {
    RMApp app = MockRMAppSubmitter.submit(rm, MockRMAppSubmissionData.Builder.createWithMemory(1024, rm).withQueue(queue).build());
    return MockRM.launchAndRegisterAM(app, rm, masterNode);
  }

  static ResourceRequest newRequest(int priority, String location, int gib, int vcores, int count) {
    return ResourceRequest.newInstance(Priority.newInstance(priority), location, Resource.newInstance(gib * 1024, vcores), count);
  }

  static void request(MockAM master, ResourceRequest... requests) throws Exception {
    master.allocate(Arrays.asList(requests), Collections.emptyList());
  }

  void releaseTask(MockAM master) throws Exception {
    master.allocate(Collections.emptyList(), getAttempt(master).getLiveContainers().stream().filter(container -> !container.isAMContainer())
        .map(container -> container.getContainerId()).limit(1).collect(Collectors.toList()));
    rm.drainEvents();
  }

  /** Sends hints for the default partition. Each entry of queues holds the fields of one queue. */
  void setHints(String moreFields, String... queues) {
    String list = Arrays.stream(queues).map(fields -> "{" + fields + "}").collect(Collectors.joining(", "));
    HintsFixtures.setHints("'partitions': [{'name': '', 'queues': [" + list + "]}]" + moreFields);
    // The surveyor's own thread makes one survey, and then sleeps for the rest of the test.
    while (getSurveyor().getPartition("") == null) {
      Thread.yield();
    }
    survey(0);
  }

  Surveyor getSurveyor() {
    return Surveyor.getOrStart(rm.getRMContext());
  }

  void survey(double laterHeartbeats) {
    getSurveyor().survey(Plugin.INSTANCE.getHints(), getTime(laterHeartbeats));
  }

  void markUnhealthy(MockNM node) throws Exception {
    node.nodeHeartbeat(false);
    rm.drainEvents();
  }

  void heartbeat(MockNM node) {
    scheduler.handle(new NodeUpdateSchedulerEvent(rm.getRMContext().getRMNodes().get(node.getNodeId())));
  }

  /** Asks the plug-in about the application's first request, as if that many heartbeats had passed. */
  Decision decide(MockAM master, MockNM node, double laterHeartbeats) {
    FiCaSchedulerApp attempt = getAttempt(master);
    HintedAllocator<?> allocator = (HintedAllocator<?>) attempt.getAppPlacementAllocator(attempt.getSchedulerKeys().iterator().next());
    return Placement.decide(getSurveyor(), Plugin.INSTANCE.getHints(), allocator, getNode(node), getTime(laterHeartbeats));
  }

  private static long getTime(double laterHeartbeats) {
    return System.nanoTime() + (long) (laterHeartbeats * HEARTBEAT_NANOS);
  }

  FiCaSchedulerApp getAttempt(MockAM master) {
    return scheduler.getApplicationAttempt(master.getApplicationAttemptId());
  }

  RMAppAttemptImpl getRMAttempt(MockAM master) {
    return (RMAppAttemptImpl) rm.getRMContext().getRMApps().get(master.getApplicationAttemptId().getApplicationId()).getCurrentAppAttempt();
  }

  SchedulerNode getNode(MockNM node) {
    return scheduler.getNode(node.getNodeId());
  }

  /** Counts the application's containers other than its AM. */
  int countTasks(MockAM master) {
    return getAttempt(master).getLiveContainers().size() - 1;
  }

  @Override
  public void close() {
    HintsFixtures.setHints(null);
    rm.stop();
  }
}
