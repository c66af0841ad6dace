package fairlead.testbed;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/** Hadoop's ResourceManager, except that it queues AM containers instead of launching them. */
final class EmbeddedResourceManager extends ResourceManager {
  private final Queue<Container> launchedMasters = new ConcurrentLinkedQueue<>();
  private final AtomicLong nodeUpdateCount = new AtomicLong();

  /** Clears the static state of any previous ResourceManager, and rereads the XML files. */
  static EmbeddedResourceManager startFromClasspath() {
    Configuration conf = new YarnConfiguration();
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, true); // Stores the web port in conf.
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
    EmbeddedResourceManager started = new EmbeddedResourceManager();
    started.init(conf);
    EventHandler<SchedulerEvent> counter = started::countNodeUpdate;
    started.getRMContext().getDispatcher().register(SchedulerEventType.class, counter);
    started.start();
    return started;
  }

  String getWebUrl() {
    return WebAppUtils.getRMWebAppURLWithScheme(getConfig());
  }

  /** Returns the next AM container to start, or null. */
  Container pollLaunchedMaster() {
    return launchedMasters.poll();
  }

  /** A heartbeat causes no NODE_UPDATE while the scheduler has not handled the node's last one. */
  long getNodeUpdateCount() {
    return nodeUpdateCount.get();
  }

  private void countNodeUpdate(SchedulerEvent event) {
    if (event.getType() == SchedulerEventType.NODE_UPDATE) {
      nodeUpdateCount.incrementAndGet();
    }
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(getRMContext()) {
      @Override
      public synchronized void handle(AMLauncherEvent event) {
        if (event.getType() == AMLauncherEventType.LAUNCH) {
          RMAppAttemptEvent launched =
              new RMAppAttemptEvent(
                  event.getAppAttempt().getAppAttemptId(), RMAppAttemptEventType.LAUNCHED);
          context.getDispatcher().getEventHandler().handle(launched);
          launchedMasters.add(event.getAppAttempt().getMasterContainer());
        }
      }
    };
  }
}
