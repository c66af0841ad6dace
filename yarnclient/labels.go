package yarnclient

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

type wireLabel struct {
	Name      scalar `json:"name"`
	Exclusive scalar `json:"exclusivity"`
}

// Labels lists the cluster's node labels by name.
func (c *Client) Labels(ctx context.Context) ([]Label, error) {
	var labels []Label
	err := c.get(ctx, "/get-node-labels", nil, func(body io.Reader) (err error) {
		labels, err = decodeLabels(body)
		return err
	})
	return labels, err
}

func decodeLabels(body io.Reader) ([]Label, error) {
	wire, err := readValue[list[wireLabel]](body, "nodeLabelInfo", true)
	if err != nil {
		return nil, err
	}
	var labels []Label
	for _, label := range wire {
		labels = append(labels, Label{Name: string(label.Name), Exclusive: label.Exclusive == "true"})
	}
	slices.SortFunc(labels, func(a, b Label) int { return strings.Compare(a.Name, b.Name) })
	return labels, nil
}

// NodeLabels maps the id of each labelled node to its label, whether or not the node is registered.
func (c *Client) NodeLabels(ctx context.Context) (map[string]string, error) {
	var labels map[string]string
	err := c.get(ctx, "/get-node-to-labels", nil, func(body io.Reader) (err error) {
		labels, err = decodeNodeLabels(body)
		return err
	})
	return labels, err
}

func decodeNodeLabels(body io.Reader) (map[string]string, error) {
	wire, err := readValue[struct {
		Entries list[struct {
			Node  string `json:"key"`
			Value struct {
				Labels list[wireLabel] `json:"nodeLabelInfo"`
			} `json:"value"`
		}] `json:"entry"`
	}](body, "nodeToLabels", true)
	if err != nil {
		return nil, err
	}
	labels := make(map[string]string, len(wire.Entries))
	for _, entry := range wire.Entries {
		// Port 0 stands for a whole host, whose nodes are listed too.
		if len(entry.Value.Labels) > 0 && !strings.HasSuffix(entry.Node, ":0") {
			labels[entry.Node] = string(entry.Value.Labels[0].Name)
		}
	}
	return labels, nil
}

// AddLabels creates labels. Their exclusivity cannot be changed afterwards.
func (c *Client) AddLabels(ctx context.Context, labels []Label) error {
	rows := make([]map[string]any, len(labels))
	for i, label := range labels {
		rows[i] = map[string]any{"name": label.Name, "exclusivity": label.Exclusive}
	}
	return c.postRows(ctx, "/add-node-labels", "nodeLabelInfo", rows)
}

// MoveNodes gives each node, by id, a label. DefaultPartition takes its label away.
func (c *Client) MoveNodes(ctx context.Context, labels map[string]string) error {
	var rows []map[string]any
	for _, node := range slices.Sorted(maps.Keys(labels)) {
		row := map[string]any{"nodeId": node}
		if label := labels[node]; label != DefaultPartition {
			row["labels"] = []string{label}
		}
		rows = append(rows, row)
	}
	return c.postRows(ctx, "/replace-node-to-labels", "nodeToLabels", rows)
}

// RemoveLabels deletes labels, and takes them off any node that has them.
func (c *Client) RemoveLabels(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return c.do(ctx, call{method: http.MethodPost, path: "/remove-node-labels", query: url.Values{"labels": names}, changesTheCluster: true})
}

func (c *Client) postRows(ctx context.Context, path, key string, rows []map[string]any) error {
	if len(rows) == 0 {
		return nil
	}
	body, err := json.Marshal(map[string]any{key: rows})
	if err != nil {
		return err
	}
	return c.do(ctx, call{method: http.MethodPost, path: path, body: body, contentType: "application/json", changesTheCluster: true})
}
