package yarnclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"fairlead/internal/hints"
)

var (
	// ErrNoPlugin means that the ResourceManager does not serve the plug-in's REST resource.
	ErrNoPlugin = errors.New("the ResourceManager has no fairlead plug-in")
	// ErrHintsOwned means that another owner's hints are in force.
	ErrHintsOwned = errors.New("another owner's hints are in force")
)

const maxStatusBytes = 1 << 20

// GetPluginStatus reads the plug-in's state and counters.
func (c *Client) GetPluginStatus(ctx context.Context) (*hints.Status, error) {
	return c.callPlugin(ctx, call{method: http.MethodGet})
}

// PutHints replaces the hints in force. With force, it also replaces another owner's.
func (c *Client) PutHints(ctx context.Context, h *hints.Hints, force bool) (*hints.Status, error) {
	body, err := json.Marshal(h)
	if err != nil {
		return nil, fmt.Errorf("encoding the hints: %w", err)
	}
	if len(body) > hints.MaxBytes {
		return nil, fmt.Errorf("the hints take %d bytes, and the plug-in's limit is %d", len(body), hints.MaxBytes)
	}
	request := call{method: http.MethodPut, body: body, contentType: "application/json"}
	if force {
		request.query = url.Values{"force": {"true"}}
	}
	return c.callPlugin(ctx, request)
}

// DeleteHints clears the hints in force, whoever owns them.
func (c *Client) DeleteHints(ctx context.Context) (*hints.Status, error) {
	return c.callPlugin(ctx, call{method: http.MethodDelete, query: url.Values{"force": {"true"}}})
}

// callPlugin leaves changesTheCluster unset: every call is idempotent, so it can be repeated after a failover.
func (c *Client) callPlugin(ctx context.Context, request call) (*hints.Status, error) {
	var status hints.Status
	request.path = strings.TrimPrefix(hints.Path, apiPath)
	request.decode = func(body io.Reader) error {
		status = hints.Status{}
		if err := json.NewDecoder(io.LimitReader(body, maxStatusBytes)).Decode(&status); err != nil {
			return fmt.Errorf("%w: %w", errNotJSON, err)
		}
		if status.Version < 1 || status.State == "" {
			return fmt.Errorf(`%w: it has no "version" or no "state"`, errNotJSON)
		}
		return nil
	}
	err := c.do(ctx, request)
	if err == nil {
		return &status, nil
	}
	refusal, refused := errors.AsType[*StatusError](err)
	if !refused {
		return nil, err
	}
	// The plug-in's refusals are a Status too.
	if json.Unmarshal([]byte(refusal.Message), &status) == nil && status.Cause != "" {
		refusal.Message = status.Cause
	}
	switch refusal.Status {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%w: %w", ErrNoPlugin, err)
	case http.StatusConflict:
		return nil, fmt.Errorf("%w: %q", ErrHintsOwned, status.Owner)
	}
	return nil, err
}
