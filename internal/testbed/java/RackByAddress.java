package fairlead.testbed;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.net.DNSToSwitchMapping;

/** Puts the host 127.R.x.y in rack R, so synthetic nodes need neither DNS nor a topology file. */
public final class RackByAddress implements DNSToSwitchMapping {
  @Override
  public List<String> resolve(List<String> hosts) {
    return hosts.stream().map(RackByAddress::rack).collect(Collectors.toList());
  }

  static String rack(String host) {
    String[] octets = host.split("\\.");
    return "/rack-" + (octets.length == 4 ? octets[1] : "0");
  }

  @Override
  public void reloadCachedMappings() {}

  @Override
  public void reloadCachedMappings(List<String> hosts) {}
}
