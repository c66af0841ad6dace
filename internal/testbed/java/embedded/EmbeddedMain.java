package fairlead.testbed;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Runs one ResourceManager after another in this JVM, with synthetic nodes and AMs. It reads one
 * JSON command a line from stdin, and answers each with one line on stdout.
 */
public final class EmbeddedMain {
  /** Heartbeats that are due in the same tick share one thread wake-up. */
  private static final long TICK_MILLIS = 20;

  /** Runs both the commands and the ticks, so the driver needs no locks. */
  private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();

  private EmbeddedResourceManager resourceManager;
  private Driver driver;
  private Future<?> ticks;

  private EmbeddedMain() {
  }

  /** Serves commands until stdin closes. */
  public static void main(String[] args) throws IOException, InterruptedException {
    EmbeddedMain server = new EmbeddedMain();
    Gson gson = new Gson();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Protocol.Command command = gson.fromJson(line, Protocol.Command.class);
      System.out.println(server.executeOnDriverThread(command, gson));
    }
    System.exit(0);
  }

  private String executeOnDriverThread(Protocol.Command command, Gson gson)
      throws InterruptedException {
    try {
      return executor.submit(() -> gson.toJson(executeCommand(command))).get();
    } catch (ExecutionException e) {
      e.printStackTrace();
      Protocol.Reply reply = new Protocol.Reply();
      reply.error = e.getCause().toString();
      return gson.toJson(reply);
    }
  }

  private Protocol.Reply executeCommand(Protocol.Command command) throws Exception {
    Protocol.Reply reply = new Protocol.Reply();
    if (ticks != null && ticks.isDone()) {
      ticks.get(); // Throws the exception that ended the ticks.
    }
    switch (command.op) {
      case "start":
        resourceManager = EmbeddedResourceManager.startFromClasspath();
        driver = new Driver(resourceManager, command.nodes);
        System.gc(); // Collects the previous ResourceManager before the measurement.
        ticks = executor.scheduleAtFixedRate(driver::runTick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
        reply.id = resourceManager.getWebUrl();
        break;
      case "submit":
        driver.scheduleJobs(command.jobs);
        break;
      case "read":
        reply.reading = driver.takeReading();
        break;
      case "stop":
        ticks.cancel(false);
        ticks = null;
        resourceManager.stop();
        break;
      default:
        throw new IllegalArgumentException("unknown command " + command.op);
    }
    return reply;
  }
}
