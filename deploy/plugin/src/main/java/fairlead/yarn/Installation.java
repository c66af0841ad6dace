package fairlead.yarn;

import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Checks that the ResourceManager's settings make the scheduler call the allocator. */
final class Installation {
  static final String ALLOCATOR_CLASS = "fairlead.yarn.placement.HintedAllocator";
  static final String ALLOCATOR_KEY = "yarn.scheduler.app-placement-allocator.class";
  /** True from Hadoop 3.4 (YARN-11026). Testing for the method also covers a vendor's backport. */
  private static final boolean READS_ALLOCATOR_KEY = Arrays.stream(AppSchedulingInfo.class.getMethods())
      .anyMatch(method -> method.getName().equals("getDefaultResourceRequestAppPlacementType"));

  private Installation() {
  }

  /** Returns why the scheduler will not call the allocator, or null if it will. */
  static String findMisconfiguration(RMContext context) {
    return findMisconfiguration(context.getScheduler().getClass(), context.getYarnConfiguration(), READS_ALLOCATOR_KEY);
  }

  static String findMisconfiguration(Class<?> schedulerClass, Configuration conf, boolean readsAllocatorKey) {
    if (!CapacityScheduler.class.isAssignableFrom(schedulerClass)) {
      return "the scheduler is " + schedulerClass.getSimpleName() + ", and only CapacityScheduler calls the plug-in";
    }
    if (readsAllocatorKey) {
      // Hadoop does not trim this value.
      return ALLOCATOR_CLASS.equals(conf.get(ALLOCATOR_KEY)) ? null : ALLOCATOR_KEY + " is not " + ALLOCATOR_CLASS;
    }
    String key = YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;
    String selector = AllocatorSelector.class.getName();
    return conf.getTrimmedStringCollection(key).contains(selector) ? null : key + " does not list " + selector;
  }
}
