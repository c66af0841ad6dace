package fairlead.testbed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * An unmanaged application master. It holds each container for a task's length, then releases it.
 *
 * <p>The object's monitor orders calls to the ResourceManager. {@code books} guards the counts and
 * is never held during a call, so usage can be read while the ResourceManager is down.
 */
final class Master {
  private static final String RUNNING = "RUNNING";

  private final String id;
  private final Wire.AppSpec spec;
  private final ApplicationMasterProtocol scheduler;
  private final Map<NodeId, Node> nodes;
  private final Random random;
  private final long startTime = System.nanoTime();
  private final List<ContainerId> toRelease = new ArrayList<>();
  private boolean registered;
  private int responseId;

  private final Object books = new Object();
  private final List<Tasks> shapes = new ArrayList<>();
  private final Map<ContainerId, Container> held = new HashMap<>();
  private volatile String state = RUNNING;
  private long endTime;

  Master(String id, Wire.AppSpec spec, ApplicationMasterProtocol scheduler, Map<NodeId, Node> nodes) {
    this.id = id;
    this.spec = spec;
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.random = new Random(spec.seed);
    for (Wire.TaskSpec task : spec.tasks) {
      shapes.add(new Tasks(task, shapes.size()));
    }
  }

  synchronized void heartbeat() throws IOException, YarnException {
    if (!state.equals(RUNNING)) {
      return;
    }
    try {
      if (!registered) {
        scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
        registered = true;
        responseId = 0;
      }
      AllocateResponse response = scheduler.allocate(nextRequest());
      responseId = response.getResponseId();
      toRelease.clear();
      accept(response);
    } catch (ApplicationMasterNotRegisteredException restarted) {
      registered = false;
      resendAll();
    } catch (ApplicationAttemptNotFoundException | InvalidToken killed) {
      close("KILLED");
    } catch (InvalidResourceRequestException refused) {
      // Real masters do not catch this, so it fails the application.
      finish(FinalApplicationStatus.FAILED);
      throw refused;
    } catch (IOException | YarnException unsent) {
      resendAll();
      throw unsent;
    }
    if (shapes.stream().allMatch(Tasks::done)) {
      finish(FinalApplicationStatus.SUCCEEDED);
    }
  }

  synchronized void finish(FinalApplicationStatus status) throws IOException, YarnException {
    if (state.equals(RUNNING)) {
      scheduler.finishApplicationMaster(FinishApplicationMasterRequest.newInstance(status, "", ""));
      close(status.name());
    }
  }

  Wire.AppUsage usage() {
    Wire.AppUsage usage = new Wire.AppUsage();
    synchronized (books) {
      boolean live = state.equals(RUNNING);
      usage.id = id;
      usage.queue = spec.queue;
      usage.state = state;
      usage.elapsedSeconds = ((live ? System.nanoTime() : endTime) - startTime) / 1e9;
      shapes.forEach(tasks -> tasks.addTo(usage, live));
    }
    return usage;
  }

  private AllocateRequest nextRequest() {
    List<ResourceRequest> asks = new ArrayList<>();
    synchronized (books) {
      long now = System.nanoTime();
      for (Tasks tasks : shapes) {
        for (ContainerId container : tasks.dueAt(now)) {
          end(container, true);
          toRelease.add(container);
        }
        tasks.takeRequest().ifPresent(asks::add);
      }
    }
    return AllocateRequest.newInstance(responseId, 0, asks, new ArrayList<>(toRelease), null);
  }

  private void accept(AllocateResponse response) {
    synchronized (books) {
      response.getAllocatedContainers().forEach(this::start);
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        end(status.getContainerId(), false);
      }
    }
  }

  private void start(Container container) {
    Tasks tasks = tasksOf(container);
    if (tasks.wanted() == 0) {
      // A grant can cross a request on the wire, which leaves one container too many.
      toRelease.add(container.getId());
      tasks.resend();
      return;
    }
    long spread = spec.maxTaskNanos - spec.minTaskNanos;
    long length = tasks.nextLength(spec.minTaskNanos + (long) (random.nextDouble() * spread));
    tasks.start(container.getId(), System.nanoTime() + length);
    held.put(container.getId(), container);
    Node node = nodes.get(container.getNodeId());
    if (node != null) {
      node.containers.put(container.getId(), container);
    }
  }

  private void end(ContainerId containerId, boolean succeeded) {
    Container container = held.remove(containerId);
    if (container != null) {
      tasksOf(container).end(containerId, succeeded);
      leaveNode(container);
    }
  }

  private void close(String finalState) {
    synchronized (books) {
      shapes.forEach(Tasks::abandon);
      held.values().forEach(this::leaveNode);
      held.clear();
      endTime = System.nanoTime();
      state = finalState;
    }
  }

  private void leaveNode(Container container) {
    Node node = nodes.get(container.getNodeId());
    if (node != null) {
      node.containers.remove(container.getId());
    }
  }

  private void resendAll() {
    synchronized (books) {
      shapes.forEach(Tasks::resend);
    }
  }

  private Tasks tasksOf(Container container) {
    return shapes.get(container.getPriority().getPriority());
  }
}
