package fairlead.yarn;

import java.io.IOException;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;

/**
 * Selects the plug-in's allocator on Hadoop 3.3, where only an application's scheduling variable can. It acts when an AM
 * registers, which precedes the AM's first request and happens again after a ResourceManager restart or failover.
 */
public final class AllocatorSelector implements ApplicationMasterServiceProcessor {
  private ApplicationMasterServiceContext context;
  private ApplicationMasterServiceProcessor next;

  @Override
  public void init(ApplicationMasterServiceContext amsContext, ApplicationMasterServiceProcessor nextProcessor) {
    context = amsContext;
    next = nextProcessor;
  }

  @Override
  public void registerApplicationMaster(ApplicationAttemptId attemptId, RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response) throws IOException, YarnException {
    try {
      selectAllocator(attemptId);
    } catch (Throwable error) {
      Plugin.INSTANCE.recordError(error);
    }
    next.registerApplicationMaster(attemptId, request, response);
  }

  @Override
  public void allocate(ApplicationAttemptId attemptId, AllocateRequest request, AllocateResponse response) throws YarnException {
    next.allocate(attemptId, request, response);
  }

  @Override
  public void finishApplicationMaster(ApplicationAttemptId attemptId, FinishApplicationMasterRequest request,
      FinishApplicationMasterResponse response) {
    next.finishApplicationMaster(attemptId, request, response);
  }

  private void selectAllocator(ApplicationAttemptId attemptId) {
    ResourceScheduler scheduler = ((RMContext) context).getScheduler();
    if (!(scheduler instanceof CapacityScheduler)) {
      return;
    }
    SchedulerApplicationAttempt attempt = ((CapacityScheduler) scheduler).getApplicationAttempt(attemptId);
    if (attempt != null) {
      // The map is the attempt's own copy, and is never persisted. An application that names a class keeps it.
      attempt.getAppSchedulingInfo().getApplicationSchedulingEnvs()
          .putIfAbsent(ApplicationSchedulingConfig.ENV_APPLICATION_PLACEMENT_TYPE_CLASS, Installation.ALLOCATOR_CLASS);
    }
  }
}
