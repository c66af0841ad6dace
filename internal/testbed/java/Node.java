package fairlead.testbed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** A NodeManager that runs nothing: it registers, heartbeats and remembers its containers. */
final class Node {
  private static final int HTTP_PORT = 8042;

  /** The containers that masters hold here, which a restarted ResourceManager must be told of. */
  final Map<ContainerId, Container> containers = new ConcurrentHashMap<>();

  /** Containers that have exited, which the next heartbeat reports. */
  final List<ContainerId> exited = new ArrayList<>();

  private final ResourceTracker tracker;
  private final NodeId id;
  private final Resource size;

  // The ResourceManager takes a container for lost once a node that has named it stops doing so.
  // Naming only those it recovered keeps every other heartbeat small.
  private final Set<ContainerId> recovered = ConcurrentHashMap.newKeySet();

  private boolean registered;
  private boolean gone;
  private int responseId;
  private MasterKey containerKey;
  private MasterKey nodeKey;

  Node(ResourceTracker tracker, NodeId id, Resource size) {
    this.tracker = tracker;
    this.id = id;
    this.size = size;
  }

  synchronized void register() throws IOException, YarnException {
    List<NMContainerStatus> running = new ArrayList<>();
    recovered.clear();
    for (Container c : containers.values()) {
      recovered.add(c.getId());
      running.add(
          NMContainerStatus.newInstance(
              c.getId(), 0, ContainerState.RUNNING, c.getResource(), "", 0, c.getPriority(), 0));
    }
    RegisterNodeManagerResponse response =
        tracker.registerNodeManager(
            RegisterNodeManagerRequest.newInstance(
                id, HTTP_PORT, size, YarnVersionInfo.getVersion(), running,
                Collections.<ApplicationId>emptyList()));
    if (response.getNodeAction() == NodeAction.SHUTDOWN) {
      throw new YarnException(response.getDiagnosticsMessage());
    }
    containerKey = response.getContainerTokenMasterKey();
    nodeKey = response.getNMTokenMasterKey();
    responseId = 0;
    registered = true;
  }

  synchronized void heartbeat() throws IOException, YarnException {
    if (gone) {
      return;
    }
    if (!registered) {
      register();
    }
    NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
    request.setNodeStatus(status());
    request.setLastKnownContainerTokenMasterKey(containerKey);
    request.setLastKnownNMTokenMasterKey(nodeKey);
    NodeHeartbeatResponse response = tracker.nodeHeartbeat(request);
    responseId = response.getResponseId();
    registered = response.getNodeAction() != NodeAction.RESYNC;
    gone = response.getNodeAction() == NodeAction.SHUTDOWN;
  }

  synchronized void unregister() throws IOException, YarnException {
    gone = true;
    tracker.unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(id));
  }

  private NodeStatus status() {
    recovered.retainAll(containers.keySet());
    List<ContainerStatus> running = new ArrayList<>();
    for (ContainerId container : recovered) {
      running.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", 0));
    }
    for (ContainerId container : exited) {
      running.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", 0));
    }
    exited.clear();
    NodeHealthStatus health = NodeHealthStatus.newInstance(true, "", System.currentTimeMillis());
    // Without a utilization, the ResourceManager's /nodes fails.
    ResourceUtilization idle = ResourceUtilization.newInstance(0, 0, 0);
    return NodeStatus.newInstance(
        id, responseId, running, Collections.<ApplicationId>emptyList(), health, idle, idle,
        Collections.<Container>emptyList());
  }
}
