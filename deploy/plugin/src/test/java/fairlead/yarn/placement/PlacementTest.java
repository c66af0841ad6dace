package fairlead.yarn.placement;

import static fairlead.yarn.placement.SchedulerFixture.newRequest;
import static fairlead.yarn.placement.SchedulerFixture.request;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import fairlead.yarn.HintsFixtures;
import fairlead.yarn.Plugin;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * In most tests the scheduler offers a node with many vcores first to an application in queue a, which asks mostly for memory, while
 * one in queue b asks mostly for vcores.
 */
@Timeout(60)
class PlacementTest {
  private static final String QUEUE_A = "'path': 'root.a', 'target': 0.5";
  private static final String QUEUE_B = "'path': 'root.b', 'target': 0.5";

  private SchedulerFixture cluster;
  private MockNM node;
  private MockAM memoryApp;
  private MockAM vcoreApp;

  private void start(String... settings) throws Exception {
    cluster = new SchedulerFixture(settings);
    node = cluster.addNode(16, 64);
    cluster.addNode(64, 16);
    memoryApp = cluster.startApplication("a");
    vcoreApp = cluster.startApplication("b");
    request(memoryApp, newRequest(1, "*", 4, 1, 50));
    request(vcoreApp, newRequest(1, "*", 1, 4, 50));
    cluster.setHints("", QUEUE_A, QUEUE_B);
  }

  @AfterEach
  void stop() {
    cluster.close();
    assertFalse(Plugin.INSTANCE.isDisabled());
  }

  private void assertNextContainerGoesTo(MockAM master) {
    int before = cluster.countTasks(master);
    cluster.survey(0);
    cluster.heartbeat(node);
    assertEquals(before + 1, cluster.countTasks(master));
  }

  @Test
  void givesTheNodeToTheBestFit() throws Exception {
    start();
    assertEquals(Decision.BETTER_REQUEST, cluster.decide(memoryApp, node, 0));
    assertNextContainerGoesTo(vcoreApp);
  }

  @Test
  void isStockWithoutHints() throws Exception {
    start();
    HintsFixtures.setHints(null);
    request(vcoreApp, newRequest(1, "*", 1, 4, 0));
    request(memoryApp, newRequest(1, "*", 12, 1, 2));
    cluster.heartbeat(node);
    cluster.heartbeat(node);
    assertNotNull(cluster.getNode(node).getReservedContainer());
  }

  @Test
  void holdsBackAReservationOnlyUntilMaxWait() throws Exception {
    start();
    request(vcoreApp, newRequest(1, "*", 1, 4, 0));
    request(memoryApp, newRequest(1, "*", 12, 1, 50));
    assertNextContainerGoesTo(memoryApp);
    cluster.survey(0);
    cluster.heartbeat(node);
    assertNull(cluster.getNode(node).getReservedContainer());
    cluster.survey(101);
    assertEquals(Decision.TIMEOUT, cluster.decide(memoryApp, node, 101));
  }

  @Test
  void keepsANodeOnlyForRequestWait() throws Exception {
    start();
    assertEquals(Decision.BETTER_REQUEST, cluster.decide(memoryApp, node, 0));
    assertEquals(Decision.TIMEOUT, cluster.decide(memoryApp, node, 3.5));
  }

  @Test
  void ignoresAStaleSurvey() throws Exception {
    start();
    assertEquals(Decision.UNHINTED, cluster.decide(memoryApp, node, 21));
  }

  @Test
  void acceptsAQueueThatTheHintsDoNotList() throws Exception {
    start();
    cluster.setHints("", QUEUE_B);
    assertEquals(Decision.UNHINTED, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverDelaysAnApplicationMaster() throws Exception {
    start();
    // Hadoop 3.3 gives an AM's own request the stock allocator, so this attempt is made to wait for its AM again.
    cluster.getRMAttempt(memoryApp).setMasterContainer(null);
    assertEquals(Decision.APPLICATION_MASTER, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverDelaysANamedHostOrDelayScheduling() throws Exception {
    start();
    request(memoryApp, newRequest(1, "127.0.0.3", 4, 1, 50), newRequest(1, "/default-rack", 4, 1, 50));
    assertEquals(Decision.LOCALITY, cluster.decide(memoryApp, node, 0));
    cluster.getAttempt(memoryApp).getSchedulerKeys().forEach(key -> {
      for (int i = 0; i < 10; i++) {
        cluster.getAttempt(memoryApp).addSchedulingOpportunity(key);
      }
    });
    assertEquals(Decision.BETTER_REQUEST, cluster.decide(memoryApp, node, 0));
    request(memoryApp, newRequest(1, node.getNodeId().getHost(), 4, 1, 1));
    assertEquals(Decision.LOCALITY, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverDelaysStrictLocality() throws Exception {
    start();
    ResourceRequest strict = newRequest(1, "*", 4, 1, 50);
    strict.setRelaxLocality(false);
    request(memoryApp, strict);
    assertEquals(Decision.LOCALITY, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverDelaysAQueueBelowItsGuaranteeUnderPreemption() throws Exception {
    start(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "true");
    assertEquals(Decision.PREEMPTION, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverDelaysAQueueWithIntraQueuePreemption() throws Exception {
    start(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "true", "root.a.capacity", "1", "root.b.capacity", "99",
        "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", "true");
    assertEquals(Decision.PREEMPTION, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void leavesARequestWithoutHeadroomToTheScheduler() throws Exception {
    start("root.a.capacity", "5", "root.a.maximum-capacity", "5", "root.b.capacity", "95");
    request(memoryApp, newRequest(1, "*", 20, 1, 1));
    assertEquals(Decision.AT_MAXIMUM, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverYieldsToALowerApplicationPriority() throws Exception {
    start();
    startLaterApplication(50);
    request(memoryApp, newRequest(1, "*", 4, 1, 50));
    cluster.survey(0);
    assertEquals(Decision.BETTER_REQUEST, cluster.decide(memoryApp, node, 0));
    cluster.getAttempt(memoryApp).setPriority(Priority.newInstance(1));
    assertEquals(Decision.ACCEPT, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void forgetsAnUnhealthyNode() throws Exception {
    start();
    cluster.decide(memoryApp, node, 0);
    cluster.survey(0);
    assertEquals(1, cluster.getSurveyor().getPartition("").getSurvey(System.nanoTime()).nodes.size());
    cluster.markUnhealthy(node);
    cluster.survey(0);
    assertEquals(0, cluster.getSurveyor().getPartition("").getSurvey(System.nanoTime()).nodes.size());
  }

  @Test
  void neverYieldsToARequestAtItsMaximumCapacity() throws Exception {
    start("root.a.capacity", "95", "root.b.capacity", "5", "root.b.maximum-capacity", "5");
    assertEquals(Decision.ACCEPT, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void neverYieldsToARequestAtItsUserLimit() throws Exception {
    start("root.b.user-limit-factor", "0.05");
    cluster.setHints("", "'path': 'root.a', 'target': 0.01", QUEUE_B);
    assertNextContainerGoesTo(vcoreApp);
    assertEquals(Decision.ACCEPT, cluster.decide(memoryApp, node, 0));
  }

  @Test
  void keepsTheOrderOfAnApplicationsPriorities() throws Exception {
    start("root.a.capacity", "90", "root.b.capacity", "10");
    request(memoryApp, newRequest(2, "*", 1, 4, 50));
    assertNextContainerGoesTo(vcoreApp);
    assertEquals(0, cluster.countTasks(memoryApp));
  }

  @Test
  void followsTargetsRatherThanCapacities() throws Exception {
    start();
    request(memoryApp, newRequest(1, "*", 1, 4, 50));
    cluster.setHints("", "'path': 'root.a', 'target': 0.2", "'path': 'root.b', 'target': 0.8");
    for (int i = 0; i < 10; i++) {
      cluster.survey(0);
      cluster.heartbeat(node);
    }
    assertEquals(2, cluster.countTasks(memoryApp));
    assertEquals(8, cluster.countTasks(vcoreApp));
  }

  private MockAM startLaterApplication(int containerCount) throws Exception {
    request(vcoreApp, newRequest(1, "*", 1, 4, 0));
    request(memoryApp, newRequest(1, "*", 4, 1, 0));
    MockAM later = cluster.startApplication("a");
    request(memoryApp, newRequest(1, "*", 1, 4, 50));
    request(later, newRequest(1, "*", 1, 4, containerCount));
    return later;
  }

  @Test
  void servesTheShortestJobFirstOnlyOnRequest() throws Exception {
    start();
    MockAM shortApp = startLaterApplication(5);
    assertNextContainerGoesTo(memoryApp);
    cluster.setHints("", QUEUE_A + ", 'shortest_first': true");
    assertNextContainerGoesTo(shortApp);
  }

  @Test
  void keepsTheHintedOrderInAQueueAtItsMaximumCapacity() throws Exception {
    start("root.a.capacity", "8", "root.a.maximum-capacity", "8", "root.b.capacity", "92");
    MockAM shortApp = startLaterApplication(5);
    assertNextContainerGoesTo(memoryApp);
    cluster.setHints("", QUEUE_A + ", 'shortest_first': true");
    cluster.releaseTask(memoryApp);
    cluster.heartbeat(node);
    assertEquals(1, cluster.countTasks(shortApp));
  }

  @Test
  void servesAListedApplicationFirstUntilAnEarlierOneIsOverdue() throws Exception {
    start();
    MockAM urgentApp = startLaterApplication(50);
    cluster.setHints(", 'applications': ['" + urgentApp.getApplicationAttemptId().getApplicationId() + "']", QUEUE_A);
    assertNextContainerGoesTo(urgentApp);
    PartitionState partition = cluster.getSurveyor().getPartition("");
    for (int i = 0; i < 14; i++) {
      partition.recordAllocation(urgentApp.getApplicationAttemptId(), cluster.getNode(node).getTotalResource(), cluster.getNode(node),
          System.nanoTime());
    }
    cluster.survey(0);
    assertNextContainerGoesTo(memoryApp);
  }

  @Test
  void standsAsideWhileNodesStayIdleBesidePendingRequests() throws Exception {
    start();
    assertEquals(Decision.BETTER_REQUEST, cluster.decide(memoryApp, node, 0));
    cluster.survey(0);
    cluster.survey(6);
    assertEquals(Decision.RATE_LIMITED, cluster.decide(memoryApp, node, 6));
  }

  @Test
  void boundsRefusalsOnTheEventThread() throws Exception {
    start();
    while (cluster.getSurveyor().hasRefusalBudget()) {
      cluster.getSurveyor().chargeRefusal();
    }
    FutureTask<Decision> decision = new FutureTask<>(() -> cluster.decide(memoryApp, node, 0));
    new Thread(decision, "SchedulerEventDispatcher:Event Processor").start();
    assertEquals(Decision.RATE_LIMITED, decision.get());
  }
}
