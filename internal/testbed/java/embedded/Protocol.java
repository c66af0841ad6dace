package fairlead.testbed;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The JSON lines exchanged with embedded.go. All times are in nanoseconds. */
final class Protocol {
  private Protocol() {
  }

  static final class Command {
    String op;
    List<NodeSpec> nodes;
    List<JobSpec> jobs;
  }

  static final class Reply {
    String error;
    String id;
    Reading reading;
  }

  static final class NodeSpec {
    String id;
    Wire.Size size;
  }

  static final class JobSpec {
    String queue;
    String user;
    long submit;
    Wire.Size master;
    boolean releases;
    List<TaskSpec> tasks;
  }

  static final class TaskSpec {
    int stage;
    long delay;
    Wire.Size size;
    int count;
    int parallel;
    int backlog;
    long[] durations;
    int[][] hosts = {};
  }

  static final class Reading {
    long elapsed;
    long maxLag;
    long cpuTime;
    long nodeUpdates;
    List<JobState> jobs = new ArrayList<>();
    Map<String, Map<String, Double>> resourceSeconds = new HashMap<>();
  }

  static final class JobState {
    long ended;
    int grants;
    int kills;
    int locatedTasks;
    int nodeLocalTasks;
  }
}
