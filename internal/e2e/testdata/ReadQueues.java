import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.*;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.*;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.*;

/**
 * Gives scheduler files to Hadoop. Each initialises a ResourceManager, which is never started and so opens
 * no port, with one node. Arguments: the node's megabytes and cores, then pairs of "capacity" or "fair" and a
 * file. It prints "FILE refused CAUSE", or "FILE PATH GUARANTEE CEILING APPLICATIONS" for each queue, in tabs.
 */
public class ReadQueues {
  private static String file;
  private static Resource size;

  /** Serves the file under test as capacity-scheduler.xml. */
  public static class Provider extends LocalConfigurationProvider {
    @Override
    public InputStream getConfigurationInputStream(Configuration conf, String name) throws IOException, YarnException {
      return name.equals("capacity-scheduler.xml") ? new FileInputStream(file) : super.getConfigurationInputStream(conf, name);
    }
  }

  public static void main(String[] args) {
    org.apache.log4j.Logger.getRootLogger().setLevel(org.apache.log4j.Level.OFF);
    Thread.currentThread().setContextClassLoader(ReadQueues.class.getClassLoader());
    DefaultMetricsSystem.setMiniClusterMode(true);
    size = Resource.newInstance(Long.parseLong(args[0]), Integer.parseInt(args[1]));
    for (int i = 2; i < args.length; i += 2) {
      file = args[i + 1];
      try {
        read(args[i].equals("fair"));
      } catch (Throwable cause) {
        while (cause.getCause() != null) {
          cause = cause.getCause();
        }
        System.out.println(file + "\trefused\t" + cause.toString().replaceAll("\\s+", " "));
      }
    }
    System.exit(0);
  }

  private static void read(boolean fair) {
    QueueMetrics.clearQueueMetrics();
    Configuration conf = new YarnConfiguration();
    conf.set(YarnConfiguration.RM_CONFIGURATION_PROVIDER_CLASS, Provider.class.getName());
    conf.set(YarnConfiguration.RM_SCHEDULER, (fair ? FairScheduler.class : CapacityScheduler.class).getName());
    conf.set("yarn.scheduler.fair.allocation.file", file);
    conf.set("yarn.scheduler.capacity.schedule-asynchronously.enable", "false");
    ResourceManager rm = new ResourceManager();
    rm.init(conf);
    ResourceScheduler scheduler = rm.getResourceScheduler();
    scheduler.handle(new NodeAddedSchedulerEvent(
        new RMNodeImpl(NodeId.newInstance("node", 1), rm.getRMContext(), "node", 1, 2, new NodeBase("node", "/rack"), size, "")));
    if (fair) {
      print(((FairScheduler) scheduler).getQueueManager().getRootQueue(), 1, 1);
    } else {
      print(((CapacityScheduler) scheduler).getRootQueue(), 1);
    }
  }

  private static void print(CSQueue queue, double above) {
    double ceiling = Math.min(above, fraction(queue.getQueueResourceQuotas().getEffectiveMaxResource()));
    int applications = queue instanceof LeafQueue ? ((LeafQueue) queue).getMaxApplications() : -1;
    row(queue.getQueuePath(), fraction(queue.getQueueResourceQuotas().getEffectiveMinResource()), ceiling, applications);
    if (queue.getChildQueues() != null && !(queue instanceof PlanQueue)) {
      queue.getChildQueues().forEach(child -> print(child, ceiling));
    }
  }

  private static void print(FSQueue queue, double share, double above) {
    double ceiling = Math.min(above, queue.getParent() == null ? 1 : fraction(queue.getMaxShare()));
    row(queue.getName(), share, ceiling, queue instanceof FSLeafQueue ? queue.getMaxRunningApps() : -1);
    double weights = queue.getChildQueues().stream().mapToDouble(child -> Math.max(0, child.getWeight())).sum();
    for (FSQueue child : queue.getChildQueues()) {
      print(child, weights > 0 ? share * Math.max(0, child.getWeight()) / weights : 0, ceiling);
    }
  }

  private static double fraction(Resource amount) {
    return (double) amount.getMemorySize() / size.getMemorySize();
  }

  private static void row(String path, double guarantee, double ceiling, int applications) {
    System.out.println(file + "\t" + path + "\t" + guarantee + "\t" + ceiling + "\t" + applications);
  }
}
