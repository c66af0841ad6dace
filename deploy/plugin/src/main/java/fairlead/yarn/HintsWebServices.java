package fairlead.yarn;

import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import javax.ws.rs.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;

/** The ResourceManager's REST API plus {@link HintsResource}, for Hadoop 3.5, which does not give external classes to Jersey. */
@Singleton
@Path(RMWSConsts.RM_WEB_SERVICE_PATH)
public class HintsWebServices extends RMWebServices {
  private final HintsResource hintsResource;

  @Inject
  public HintsWebServices(@Named("rm") ResourceManager resourceManager, @Named("conf") Configuration conf) {
    super(resourceManager, conf);
    hintsResource = new HintsResource(resourceManager);
  }

  @Path("fairlead")
  public HintsResource getHintsResource() {
    return hintsResource;
  }
}
