package fairlead.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AllocatorSelectorTest {
  private static final String VARIABLE = ApplicationSchedulingConfig.ENV_APPLICATION_PLACEMENT_TYPE_CLASS;
  private static final ApplicationAttemptId ATTEMPT_ID = ApplicationAttemptId.fromString("appattempt_7_0001_000001");

  private final Map<String, String> variables = new HashMap<>();
  private final RMContext context = mock(RMContext.class);

  @BeforeEach
  void stubScheduler() {
    CapacityScheduler scheduler = mock(CapacityScheduler.class, RETURNS_DEEP_STUBS);
    when(scheduler.getApplicationAttempt(ATTEMPT_ID).getAppSchedulingInfo().getApplicationSchedulingEnvs()).thenReturn(variables);
    when(context.getScheduler()).thenReturn(scheduler);
  }

  @Test
  void selectsTheAllocator() throws IOException, YarnException {
    registerApplicationMaster();
    assertEquals(Installation.ALLOCATOR_CLASS, variables.get(VARIABLE));
  }

  @Test
  void keepsTheApplicationsOwnAllocator() throws IOException, YarnException {
    variables.put(VARIABLE, "example.Allocator");
    registerApplicationMaster();
    assertEquals("example.Allocator", variables.get(VARIABLE));
  }

  @Test
  void registersDespiteAnError() throws IOException, YarnException {
    when(context.getScheduler()).thenThrow(new NoSuchMethodError("injected"));
    long initialErrorCount = Plugin.INSTANCE.getBreaker().getErrorCount();
    registerApplicationMaster();
    assertTrue(variables.isEmpty());
    assertEquals(initialErrorCount + 1, Plugin.INSTANCE.getBreaker().getErrorCount());
  }

  private void registerApplicationMaster() throws IOException, YarnException {
    ApplicationMasterServiceProcessor next = mock(ApplicationMasterServiceProcessor.class);
    AllocatorSelector selector = new AllocatorSelector();
    selector.init(context, next);
    selector.registerApplicationMaster(ATTEMPT_ID, null, null);
    verify(next).registerApplicationMaster(ATTEMPT_ID, null, null);
  }
}
