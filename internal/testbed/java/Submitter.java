package fairlead.testbed;

import java.security.PrivilegedExceptionAction;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;

/** Submits applications, and connects unmanaged masters to the scheduler. */
final class Submitter {
  private static final long POLL_MILLIS = 10;
  private static final int MAX_POLLS = 2000;

  private final Configuration conf;
  private final Map<String, ApplicationClientProtocol> clients = new HashMap<>();

  Submitter(Configuration conf) {
    this.conf = conf;
  }

  ApplicationId submitUnmanaged(Wire.AppSpec app) throws Exception {
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationName("synthetic load");
    context.setApplicationTags(app.tags);
    context.setUnmanagedAM(true);
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    return submit(context, app.queue, app.user);
  }

  ApplicationId submitJob(Wire.JobSpec job) throws Exception {
    ContainerLaunchContext master = Records.newRecord(ContainerLaunchContext.class);
    master.setCommands(Collections.singletonList(job.command));
    master.setEnvironment(job.environment);
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationName("distributed shell");
    context.setResource(job.master.toResource());
    context.setAMContainerSpec(master);
    return submit(context, job.queue, job.user);
  }

  private ApplicationId submit(ApplicationSubmissionContext context, String queue, String user)
      throws Exception {
    ApplicationClientProtocol client = clientOf(user);
    ApplicationId id =
        client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    context.setApplicationId(id);
    context.setQueue(queue);
    context.setMaxAppAttempts(1);
    client.submitApplication(SubmitApplicationRequest.newInstance(context));
    return id;
  }

  /** Waits until the application is accepted, and fails with the reason if it is rejected. */
  ApplicationMasterProtocol connect(ApplicationId id, String user) throws Exception {
    UserGroupInformation master = UserGroupInformation.createRemoteUser(id.toString());
    master.addToken(ConverterUtils.convertFromYarn(awaitToken(id, user), (Text) null));
    return proxy(master, ApplicationMasterProtocol.class);
  }

  private Token awaitToken(ApplicationId id, String user) throws Exception {
    GetApplicationReportRequest request = GetApplicationReportRequest.newInstance(id);
    for (int polls = 0; polls < MAX_POLLS; polls++) {
      ApplicationReport report = clientOf(user).getApplicationReport(request).getApplicationReport();
      if (report.getAMRMToken() != null) {
        return report.getAMRMToken();
      }
      if (report.getFinalApplicationStatus() != FinalApplicationStatus.UNDEFINED) {
        throw new YarnException(report.getDiagnostics());
      }
      Thread.sleep(POLL_MILLIS);
    }
    throw new YarnException(id + " got no token for its master");
  }

  private ApplicationClientProtocol clientOf(String user) throws Exception {
    if (!clients.containsKey(user)) {
      // The master's token goes only to a caller whose full name is the owner's short name,
      // which a Kerberos principal's never is.
      UserGroupInformation caller =
          UserGroupInformation.isSecurityEnabled()
              ? UserGroupInformation.createProxyUser(user, UserGroupInformation.getLoginUser())
              : UserGroupInformation.createRemoteUser(user);
      clients.put(user, proxy(caller, ApplicationClientProtocol.class));
    }
    return clients.get(user);
  }

  private <T> T proxy(UserGroupInformation caller, Class<T> protocol) throws Exception {
    return caller.doAs(
        (PrivilegedExceptionAction<T>) () -> ClientRMProxy.createRMProxy(conf, protocol));
  }
}
