package yarnclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	liveStates = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
	// anywhere is the location of the row that totals a request. Host and rack rows repeat part of it.
	anywhere = "*"
	// YARN's reports use these in place of an absent and an empty label.
	labelNotSet  = "<Not set>"
	labelDefault = "<DEFAULT_PARTITION>"
)

// Apps lists the live applications of the given queues, ordered by id. One in a queue that was created
// after those were read is left out.
func (c *Client) Apps(ctx context.Context, queues []Queue) ([]App, error) {
	// Usage by partition is most of a reply, and adds nothing unless some queue holds GPUs or the like.
	omitted := "timeouts,resourceInfo"
	if slices.ContainsFunc(queues, func(q Queue) bool {
		return slices.ContainsFunc(q.Partitions, func(p QueueUsage) bool { return len(p.Used.Other) > 0 })
	}) {
		omitted = "timeouts"
	}
	var apps []App
	err := c.get(ctx, "/apps", url.Values{"states": {liveStates}, "deSelects": {omitted}}, func(body io.Reader) (err error) {
		apps, err = decodeApps(body, queues)
		return err
	})
	return apps, err
}

type wireApp struct {
	ID          string        `json:"id"`
	User        string        `json:"user"`
	Queue       string        `json:"queue"`
	State       string        `json:"state"`
	Diagnostics string        `json:"diagnostics"`
	Started     int64         `json:"startedTime"`
	Unmanaged   bool          `json:"unmanagedApplication"`
	Label       *string       `json:"appNodeLabelExpression"`
	MasterLabel string        `json:"amNodeLabelExpression"`
	MemoryMB    int64         `json:"allocatedMB"`
	VCores      int64         `json:"allocatedVCores"`
	Containers  int           `json:"runningContainers"`
	Requests    []wireRequest `json:"resourceRequests"`
	Priority    int           `json:"priority"`
	Tags        string        `json:"applicationTags"`
	Name        string        `json:"name"`
	Progress    wireFloat     `json:"progress"`
	Launched    int64         `json:"launchTime"`
	Finished    int64         `json:"finishedTime"`
	Usages      struct {
		List []struct {
			Used wireResources `json:"used"`
		} `json:"resourceUsagesByPartition"`
	} `json:"resourceInfo"`
}

type wireRequest struct {
	Priority  scalarOrObject `json:"priority"`
	ID        int64          `json:"allocationRequestId"`
	Location  string         `json:"resourceName"`
	Size      wireResources  `json:"capability"`
	Count     int            `json:"numContainers"`
	Relax     bool           `json:"relaxLocality"`
	Partition string         `json:"nodeLabelExpression"`
}

// scalarOrObject keeps a priority as written: some versions send 1, and others {"priority":1}.
type scalarOrObject string

func (s *scalarOrObject) UnmarshalJSON(data []byte) error {
	*s = scalarOrObject(data)
	return nil
}

func decodeApps(body io.Reader, queues []Queue) ([]App, error) {
	var apps []*App
	paths, shared, live := leafPaths(queues), names{}, strings.Split(liveStates, ",")
	err := readList(body, "apps", "app", func(wire *wireApp) error {
		if wire.ID == "" || wire.State == "" {
			return errors.New("an application has no id or state")
		}
		if path, ok := paths[wire.Queue]; ok && slices.Contains(live, wire.State) {
			apps = append(apps, new(wire.app(path, shared)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(apps, func(a, b *App) int { return cmp.Or(len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID)) })
	return gather(apps), nil
}

// leafPaths maps each name that a submitter may use to a full path. Before 3.4, an application's queue is
// reported as typed. A short name that several leaves share goes to one that has work.
func leafPaths(queues []Queue) map[string]string {
	paths := make(map[string]string, 3*len(queues))
	for _, queue := range queues {
		short := queue.Path[strings.LastIndexByte(queue.Path, '.')+1:]
		busy := slices.ContainsFunc(queue.Partitions, func(p QueueUsage) bool { return !p.Used.IsZero() || !p.Pending.IsZero() })
		if queue.Leaf && (busy || paths[short] == "") {
			paths[short] = queue.Path
		}
	}
	for _, queue := range queues {
		if queue.Leaf {
			paths[queue.Path] = queue.Path
			if relative := strings.TrimPrefix(queue.Path, "root."); strings.Contains(relative, ".") {
				paths[relative] = cmp.Or(paths[relative], queue.Path)
			}
		}
	}
	return paths
}

func (w *wireApp) app(queue string, shared names) App {
	app := App{
		ID: strings.Clone(w.ID), User: shared.share(w.User), Queue: queue,
		Waiting: w.State != "RUNNING", Unmanaged: w.Unmanaged,
		// The start time is among the fields that a caller without view rights does not get.
		Hidden:      w.Started == 0,
		MasterLabel: shared.share(partitionName(w.MasterLabel)),
		// An application between attempts reports -1 of everything.
		Used:       Resources{MemoryMB: max(w.MemoryMB, 0), VCores: max(w.VCores, 0)},
		Containers: max(w.Containers, 0),
		Requests:   requests(w.Requests, shared),
		Priority:   w.Priority, Tagged: w.tagged(),
	}
	if !app.Hidden {
		app.Started = time.UnixMilli(w.Started).UTC()
	}
	app.MasterLimited = app.Waiting && (strings.Contains(w.Diagnostics, "AM resource limit exceeded") ||
		strings.Contains(w.Diagnostics, "exceeds maximum AM resource"))
	app.RunningLimited = app.Waiting && strings.Contains(w.Diagnostics, "maximum limit of runnable applications")
	if w.Label != nil && *w.Label != labelNotSet {
		app.Label = new(shared.share(partitionName(*w.Label)))
	}
	for i := range w.Usages.List {
		app.Used = app.Used.Plus(Resources{Other: w.Usages.List[i].Used.resources().Other})
	}
	return app
}

// requests keeps the rows that total a request, and merges those that differ only in priority or id.
func requests(rows []wireRequest, shared names) []Request {
	type key struct {
		priority scalarOrObject
		id       int64
	}
	var local map[key]bool
	for i := range rows {
		if row := &rows[i]; row.Location != anywhere && row.Location != "" && row.Count > 0 {
			if local == nil {
				local = map[key]bool{}
			}
			local[key{row.Priority, row.ID}] = true
		}
	}
	var merged []Request
	for i := range rows {
		// A request with placement constraints has no location.
		if row := &rows[i]; (row.Location == anywhere || row.Location == "") && row.Count > 0 {
			merged = mergeRequest(merged, Request{
				Size: row.Size.resources(), Count: row.Count, Partition: shared.share(partitionName(row.Partition)),
				Local: local[key{row.Priority, row.ID}], Strict: row.Location == anywhere && !row.Relax,
			})
		}
	}
	return merged
}

// mergeWindow keeps merging linear for an application with very many sizes.
const mergeWindow = 16

func mergeRequest(merged []Request, next Request) []Request {
	for i := max(len(merged)-mergeWindow, 0); i < len(merged); i++ {
		if r := &merged[i]; r.Size.Equal(next.Size) && r.Partition == next.Partition && r.Local == next.Local && r.Strict == next.Strict {
			r.Count += next.Count
			return merged
		}
	}
	return append(merged, next)
}

func partitionName(label string) string {
	if label == labelNotSet || label == labelDefault {
		return DefaultPartition
	}
	return strings.TrimSpace(label)
}
