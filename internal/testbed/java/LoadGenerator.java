package fairlead.testbed;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;

/**
 * Synthetic nodes and applications that speak YARN's own protocols to a real ResourceManager. It
 * reads one JSON command a line from stdin, and answers each with one line on stdout.
 */
public final class LoadGenerator {
  private interface Heartbeat {
    void send() throws IOException, YarnException;
  }

  private final Configuration conf = new YarnConfiguration();
  private final long periodMillis = conf.getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 0);
  private final ResourceTracker tracker = ServerRMProxy.createRMProxy(conf, ResourceTracker.class);
  private final Submitter submitter = new Submitter(conf);
  private final Map<NodeId, Node> nodes = new ConcurrentHashMap<>();
  private final Map<String, Master> masters = new LinkedHashMap<>();
  private final ScheduledExecutorService nodeTimer = Executors.newScheduledThreadPool(2);
  private final ScheduledExecutorService masterTimer = Executors.newScheduledThreadPool(2);
  private final Random phases = new Random(1);
  private final LongAdder nodeHeartbeats = new LongAdder();
  private final long startTime = System.nanoTime();

  private LoadGenerator() throws IOException {}

  public static void main(String[] args) throws IOException {
    if (UserGroupInformation.isSecurityEnabled()) {
      Configuration site = new Configuration();
      UserGroupInformation.loginUserFromKeytab(
          site.get("testbed.principal"), site.get("testbed.keytab"));
    }
    LoadGenerator generator = new LoadGenerator();
    Gson gson = new Gson();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Wire.Reply reply = new Wire.Reply();
      try {
        generator.execute(gson.fromJson(line, Wire.Command.class), reply);
      } catch (Exception e) {
        e.printStackTrace();
        reply.error = e.toString();
      }
      System.out.println(gson.toJson(reply));
    }
    System.exit(0);
  }

  private void execute(Wire.Command command, Wire.Reply reply) throws Exception {
    switch (command.op) {
      case "add-node":
        addNode(NodeId.fromString(command.id), command);
        break;
      case "remove-node":
        find(nodes, NodeId.fromString(command.id)).unregister();
        break;
      case "start-app":
        reply.id = startApp(command.app);
        break;
      case "submit-job":
        reply.id = submitter.submitJob(command.job).toString();
        break;
      case "stop-app":
        find(masters, command.id).finish(FinalApplicationStatus.SUCCEEDED);
        break;
      case "usage":
        reply.seconds = (System.nanoTime() - startTime) / 1e9;
        reply.heartbeats = nodeHeartbeats.sum();
        reply.apps = masters.values().stream().map(Master::usage).collect(Collectors.toList());
        break;
      default:
        throw new IllegalArgumentException("unknown command " + command.op);
    }
  }

  private void addNode(NodeId id, Wire.Command command) throws IOException, YarnException {
    Node node = new Node(tracker, id, command.size.toResource());
    node.register();
    nodes.put(id, node);
    repeat(
        nodeTimer,
        () -> {
          node.heartbeat();
          nodeHeartbeats.increment();
        });
  }

  private String startApp(Wire.AppSpec spec) throws Exception {
    ApplicationId id = submitter.submitUnmanaged(spec);
    Master master = new Master(id.toString(), spec, submitter.connect(id, spec.user), nodes);
    masters.put(id.toString(), master);
    master.heartbeat();
    repeat(masterTimer, master::heartbeat);
    return id.toString();
  }

  /** Sends a heartbeat every period, out of step with the others as on a real cluster. */
  private void repeat(ScheduledExecutorService timer, Heartbeat heartbeat) {
    Runnable logged =
        () -> {
          try {
            heartbeat.send();
          } catch (IOException | YarnException | RuntimeException e) {
            System.err.println("heartbeat failed: " + e);
          }
        };
    long phase = phases.nextInt((int) periodMillis);
    timer.scheduleWithFixedDelay(logged, phase, periodMillis, TimeUnit.MILLISECONDS);
  }

  private static <K, V> V find(Map<K, V> known, K id) {
    if (!known.containsKey(id)) {
      throw new IllegalArgumentException("unknown id " + id);
    }
    return known.get(id);
  }
}
