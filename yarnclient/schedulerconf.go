package yarnclient

import (
	"cmp"
	"context"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// ConfUpdate is one change to the Capacity Scheduler's configuration, which accepts or refuses it whole.
// An empty value deletes its key.
type ConfUpdate struct {
	// Queues maps a queue's full path to properties, such as "capacity", and their new values.
	Queues map[string]map[string]string
	// Global maps full key names to their new values.
	Global map[string]string
}

// SchedulerConf reads the Capacity Scheduler's configuration under its full key names. The file store and the
// Fair Scheduler refuse this and the calls below with status 400.
func (c *Client) SchedulerConf(ctx context.Context) (map[string]string, error) {
	var values map[string]string
	err := c.get(ctx, "/scheduler-conf", nil, func(body io.Reader) (err error) {
		values, err = decodeSchedulerConf(body)
		return err
	})
	return values, err
}

func decodeSchedulerConf(body io.Reader) (map[string]string, error) {
	properties, err := readValue[list[struct{ Name, Value scalar }]](body, "property", false)
	if err != nil {
		return nil, err
	}
	values := make(map[string]string, len(properties))
	for _, property := range properties {
		values[string(property.Name)] = string(property.Value)
	}
	return values, nil
}

// GetSchedulerConfVersion returns a number that rises by one with each update that the store has persisted.
// Hadoop 2 answers 404.
func (c *Client) GetSchedulerConfVersion(ctx context.Context) (version int64, err error) {
	err = c.get(ctx, "/scheduler-conf/version", nil, func(body io.Reader) error {
		type versionInfo struct {
			ID scalar `json:"versionID"`
		}
		var reply struct {
			versionInfo
			Wrapped versionInfo `json:"configversion"` // Hadoop 3.5
		}
		if err := readWhole(body, &reply); err != nil {
			return err
		}
		version, err = strconv.ParseInt(string(cmp.Or(reply.ID, reply.Wrapped.ID)), 10, 64)
		return err
	})
	return version, err
}

// UpdateSchedulerConf applies an update. Success does not prove that it had an effect: read it back.
func (c *Client) UpdateSchedulerConf(ctx context.Context, update ConfUpdate) error {
	// Unlike the JSON form, XML has one shape in every version.
	type queue struct {
		Name   string       `xml:"queue-name"`
		Params *wireEntries `xml:"params"`
	}
	wire := struct {
		XMLName xml.Name     `xml:"sched-conf"`
		Queues  []queue      `xml:"update-queue"`
		Global  *wireEntries `xml:"global-updates"`
	}{Global: entries(update.Global)}
	for _, path := range slices.Sorted(maps.Keys(update.Queues)) {
		wire.Queues = append(wire.Queues, queue{path, entries(update.Queues[path])})
	}
	body, err := xml.Marshal(wire)
	if err != nil {
		return err
	}
	return c.do(ctx, call{method: http.MethodPut, path: "/scheduler-conf", body: body, contentType: "application/xml", changesTheCluster: true})
}

type wireEntries struct {
	List []wireEntry `xml:"entry"`
}

type wireEntry struct {
	Key string `xml:"key"`
	// Hadoop 2 deletes a key only when its value is absent, and would store an empty one.
	Value string `xml:"value,omitempty"`
}

func entries(values map[string]string) *wireEntries {
	if len(values) == 0 {
		return nil
	}
	wire := &wireEntries{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		wire.List = append(wire.List, wireEntry{key, values[key]})
	}
	return wire
}
