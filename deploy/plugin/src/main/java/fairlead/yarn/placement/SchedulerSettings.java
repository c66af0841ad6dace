package fairlead.yarn.placement;

import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;

/** The settings that placement depends on. Each survey reads them again, since a refresh replaces the configuration. */
final class SchedulerSettings {
  final long heartbeatNanos;
  final boolean preemption;
  final boolean memoryOnly;
  /** The missed nodes up to which delay scheduling may keep a request from a rack that it does not name. */
  final int localityDelay;
  private final CapacitySchedulerConfiguration conf;

  SchedulerSettings(RMContext context, CapacityScheduler scheduler) {
    conf = scheduler.getConfiguration();
    heartbeatNanos = TimeUnit.MILLISECONDS.toNanos(context.getYarnConfiguration().getLong(
        YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS));
    preemption = conf.getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, YarnConfiguration.DEFAULT_RM_SCHEDULER_ENABLE_MONITORS);
    memoryOnly = scheduler.getResourceCalculator() instanceof DefaultResourceCalculator;
    localityDelay = Math.min(context.getRMNodes().size(), conf.getNodeLocalityDelay() + Math.max(0, conf.getRackLocalityAdditionalDelay()));
  }

  boolean hasFairOrdering(String queuePath) {
    String key = CapacitySchedulerConfiguration.PREFIX + queuePath + "." + CapacitySchedulerConfiguration.ORDERING_POLICY;
    return CapacitySchedulerConfiguration.FAIR_APP_ORDERING_POLICY.equals(conf.getTrimmed(key));
  }
}
