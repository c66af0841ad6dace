package fairlead.yarn;

import java.io.IOException;
import java.net.HttpURLConnection;
import javax.inject.Inject;
import javax.inject.Singleton;
import javax.servlet.http.HttpServletRequest;
import javax.ws.rs.DELETE;
import javax.ws.rs.GET;
import javax.ws.rs.PUT;
import javax.ws.rs.Path;
import javax.ws.rs.QueryParam;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.Response;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebAppUtil;

/** The plug-in's REST resource. The ResourceManager's filters give it authentication, TLS and the standby's redirect. */
@Singleton
@Path("/ws/v1/cluster/fairlead")
public final class HintsResource {
  private final ResourceManager resourceManager;
  private final HintsEndpoint endpoint;

  @Inject
  public HintsResource(ResourceManager resourceManager) {
    this.resourceManager = resourceManager;
    endpoint = new HintsEndpoint(Plugin.INSTANCE, () -> Installation.findMisconfiguration(resourceManager.getRMContext()));
  }

  @GET
  public Response getStatus() {
    return endpoint.getStatus();
  }

  @PUT
  public Response putHints(@Context HttpServletRequest request, @QueryParam("force") boolean force) throws IOException {
    String refusal = checkAdministrator(request, resourceManager.getConfig());
    if (refusal != null) {
      return endpoint.buildResponse(HttpURLConnection.HTTP_FORBIDDEN, refusal);
    }
    return endpoint.putHints(request.getInputStream(), force);
  }

  @DELETE
  public Response deleteHints(@Context HttpServletRequest request, @QueryParam("owner") String owner) {
    String refusal = checkAdministrator(request, resourceManager.getConfig());
    if (refusal != null) {
      return endpoint.buildResponse(HttpURLConnection.HTTP_FORBIDDEN, refusal);
    }
    return endpoint.deleteHints(owner);
  }

  /**
   * Returns why the caller may not write, or null. The caller is identified as for the ResourceManager's own REST writes.
   * The ACL is checked as for "yarn rmadmin": whatever yarn.acl.enable says, and following -refreshAdminAcls.
   */
  static String checkAdministrator(HttpServletRequest request, Configuration conf) {
    UserGroupInformation caller = RMWebAppUtil.getCallerUserGroupInformation(request, true);
    if (caller == null) {
      return "the request is not authenticated";
    }
    String staticUser = conf.get(CommonConfigurationKeys.HADOOP_HTTP_STATIC_USER, CommonConfigurationKeys.DEFAULT_HADOOP_HTTP_STATIC_USER);
    if (UserGroupInformation.isSecurityEnabled() && caller.getUserName().equals(staticUser)) {
      return "the static user " + staticUser + " cannot change hints on a secure cluster";
    }
    if (!YarnAuthorizationProvider.getInstance(conf).isAdmin(caller)) {
      return "user " + caller.getShortUserName() + " is not in " + YarnConfiguration.YARN_ADMIN_ACL;
    }
    return null;
  }
}
