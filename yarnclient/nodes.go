package yarnclient

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
)

// Nodes lists, by id, the nodes that are registered and those that have left but still carry a label.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	var nodes []Node
	err := c.get(ctx, "/nodes", nil, func(body io.Reader) (err error) {
		nodes, err = decodeNodes(body)
		return err
	})
	return nodes, err
}

type wireNode struct {
	ID        string         `json:"id"`
	Rack      string         `json:"rack"`
	State     string         `json:"state"`
	Labels    []string       `json:"nodeLabels"`
	Total     *wireResources `json:"totalResource"`
	Used      *wireResources `json:"usedResource"`
	Available *wireResources `json:"availableResource"`
	// Versions without resource types have only these.
	UsedMB          int64 `json:"usedMemoryMB"`
	AvailableMB     int64 `json:"availMemoryMB"`
	UsedVCores      int64 `json:"usedVirtualCores"`
	AvailableVCores int64 `json:"availableVirtualCores"`
}

func decodeNodes(body io.Reader) ([]Node, error) {
	var nodes []*Node
	shared := names{}
	err := readList(body, "nodes", "node", func(wire *wireNode) error {
		if wire.ID == "" || wire.State == "" {
			return errors.New("a node has no id or state")
		}
		if node := wire.node(shared); node.Label != DefaultPartition || !departed(node.State) {
			nodes = append(nodes, &node)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A node that is coming back can be listed both as active and as departed.
	slices.SortFunc(nodes, func(a, b *Node) int {
		if order := strings.Compare(a.ID, b.ID); order != 0 || departed(a.State) == departed(b.State) {
			return order
		}
		if departed(a.State) {
			return 1
		}
		return -1
	})
	return gather(slices.CompactFunc(nodes, func(a, b *Node) bool { return a.ID == b.ID })), nil
}

func departed(state string) bool {
	return state == "LOST" || state == "SHUTDOWN" || state == "DECOMMISSIONED" || state == "REBOOTED"
}

func (w *wireNode) node(shared names) Node {
	node := Node{ID: strings.Clone(w.ID), Rack: shared.share(w.Rack), State: shared.share(w.State)}
	if len(w.Labels) > 0 {
		node.Label = shared.share(w.Labels[0])
	}
	node.Used = Resources{MemoryMB: w.UsedMB, VCores: w.UsedVCores}
	available := Resources{MemoryMB: w.AvailableMB, VCores: w.AvailableVCores}
	if w.Used != nil && w.Available != nil {
		node.Used, available = w.Used.resources(), w.Available.resources()
	}
	// Under the memory-only calculator the available vcores go negative, so the sum still holds.
	node.Total = node.Used.Plus(available)
	if w.Total != nil {
		node.Total = w.Total.resources()
	}
	return node
}
