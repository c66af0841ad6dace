package fairlead.testbed;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;

/** The JSON lines exchanged with load.go. */
final class Wire {
  private Wire() {}

  static final class Command {
    String op;
    String id;
    Size size;
    AppSpec app;
    JobSpec job;
  }

  static final class Reply {
    String error;
    String id;
    double seconds;
    long heartbeats;
    List<AppUsage> apps;
  }

  static final class Size {
    int vcores;
    long memoryMB;
    Map<String, Long> custom;

    Resource toResource() {
      Resource resource = Resource.newInstance(memoryMB, vcores);
      if (custom != null) {
        custom.forEach(resource::setResourceValue);
      }
      return resource;
    }
  }

  static final class AppSpec {
    String queue;
    String user;
    List<TaskSpec> tasks;
    long minTaskNanos;
    long maxTaskNanos;
    long seed;
    Set<String> tags = new HashSet<>();
  }

  static final class JobSpec {
    String queue;
    String user;
    Size master;
    String command;
    Map<String, String> environment;
  }

  static final class TaskSpec {
    Size size;
    int maxRunning;
    int total;
    long[] lengthNanos = {};
  }

  static final class AppUsage {
    String id;
    String queue;
    String state;
    double elapsedSeconds;
    int running;
    int pending;
    int finished;
    int lost;
    double containerSeconds;
    Map<String, Double> resourceSeconds = new HashMap<>();
    Map<String, Long> demand = new HashMap<>();
  }
}
