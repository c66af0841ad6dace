package fairlead.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import javax.servlet.http.HttpServletRequest;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HintsResourceTest {
  private final Configuration conf = new Configuration(false);

  @BeforeEach
  void allowEveryUser() {
    conf.set(CommonConfigurationKeys.HADOOP_SECURITY_GROUP_MAPPING, NullGroupsMapping.class.getName());
    UserGroupInformation.setConfiguration(conf);
    setAdminAcl("*");
  }

  @AfterEach
  void resetStaticState() {
    UserGroupInformation.reset();
    YarnAuthorizationProvider.destroy();
  }

  @Test
  void refusesAnUnauthenticatedRequest() {
    assertEquals("the request is not authenticated", HintsResource.checkAdministrator(mock(HttpServletRequest.class), conf));
  }

  @Test
  void refusesTheStaticUserOnlyOnASecureCluster() {
    assertNull(checkUser("dr.who"));
    conf.set(CommonConfigurationKeys.HADOOP_SECURITY_AUTHENTICATION, "kerberos");
    UserGroupInformation.setConfiguration(conf);
    assertEquals("the static user dr.who cannot change hints on a secure cluster", checkUser("dr.who"));
    assertNull(checkUser("operator"));
  }

  @Test
  void followsARefreshedAdminAcl() {
    assertNull(checkUser("guest"));
    setAdminAcl("operator");
    assertEquals("user guest is not in yarn.admin.acl", checkUser("guest"));
    assertNull(checkUser("operator"));
  }

  private void setAdminAcl(String acl) {
    YarnAuthorizationProvider.getInstance(conf).setAdmins(new AccessControlList(acl), UserGroupInformation.createRemoteUser("yarn"));
  }

  private String checkUser(String user) {
    HttpServletRequest request = mock(HttpServletRequest.class);
    when(request.getUserPrincipal()).thenReturn(() -> user);
    return HintsResource.checkAdministrator(request, conf);
  }
}
