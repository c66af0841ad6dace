package fairlead.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import fairlead.yarn.placement.HintedAllocator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.junit.jupiter.api.Test;

class InstallationTest {
  private static final String PROCESSORS_KEY = YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;

  private final Configuration conf = new Configuration(false);

  @Test
  void namesTheAllocatorClass() {
    assertEquals(HintedAllocator.class.getName(), Installation.ALLOCATOR_CLASS);
  }

  @Test
  void requiresTheAllocatorKeyWhereHadoopReadsIt() {
    conf.set(PROCESSORS_KEY, AllocatorSelector.class.getName());
    assertTrue(Installation.findMisconfiguration(CapacityScheduler.class, conf, true).contains(Installation.ALLOCATOR_KEY));
    conf.set(Installation.ALLOCATOR_KEY, Installation.ALLOCATOR_CLASS);
    assertNull(Installation.findMisconfiguration(CapacityScheduler.class, conf, true));
    assertTrue(Installation.findMisconfiguration(FairScheduler.class, conf, true).contains("FairScheduler"));
  }

  @Test
  void requiresTheProcessorElsewhere() {
    conf.set(Installation.ALLOCATOR_KEY, Installation.ALLOCATOR_CLASS);
    assertTrue(Installation.findMisconfiguration(CapacityScheduler.class, conf, false).contains(PROCESSORS_KEY));
    conf.set(PROCESSORS_KEY, "example.Processor, " + AllocatorSelector.class.getName());
    assertNull(Installation.findMisconfiguration(CapacityScheduler.class, conf, false));
  }
}
