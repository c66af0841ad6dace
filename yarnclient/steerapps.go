package yarnclient

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
)

// TagPrefix starts each application tag that is meant for fairlead.
const TagPrefix = "fairlead."

// Tagged is what is kept of an application that has such tags.
type Tagged struct {
	// Tags leaves out those with another prefix.
	Tags []string `json:"tags"`
	Name string   `json:"name,omitempty"`
	// Launched is when the master started, where the version says so.
	Launched time.Time `json:"launched,omitzero"`
	// Progress is the application's own claim, from 0 to 1.
	Progress float64 `json:"progress,omitempty"`
}

// FinishedApp is a tagged application that succeeded. Its Launched is never zero.
type FinishedApp struct {
	Tagged
	User     string    `json:"user"`
	Queue    string    `json:"queue"`
	Finished time.Time `json:"finished"`
}

// AppState is the part of an application that fairlead can change. Queue is named as the version reports it.
type AppState struct {
	State    string `json:"state"`
	Queue    string `json:"queue"`
	Priority int    `json:"priority"`
}

// Live is false once the application has ended, or when the ResourceManager has forgotten it.
func (s AppState) Live() bool { return slices.Contains(strings.Split(liveStates, ","), s.State) }

// In reports whether the application is in the queue with a full path.
func (s AppState) In(path string) bool { return strings.HasSuffix("."+path, "."+s.Queue) }

func (w *wireApp) tagged() *Tagged {
	var tags []string
	for tag := range strings.SplitSeq(w.Tags, ",") {
		// Tags keep their case where yarn.resourcemanager.application-tag-based-placement.force-lowercase is off.
		if tag = strings.TrimSpace(tag); len(tag) > len(TagPrefix) && strings.EqualFold(tag[:len(TagPrefix)], TagPrefix) {
			tags = append(tags, strings.Clone(strings.ToLower(tag)))
		}
	}
	if tags == nil {
		return nil
	}
	slices.Sort(tags)
	tagged := &Tagged{Tags: tags, Name: strings.Clone(w.Name), Progress: min(max(w.Progress.finiteOr(0)/100, 0), 1)}
	if w.Launched > 0 {
		tagged.Launched = time.UnixMilli(w.Launched).UTC()
	}
	return tagged
}

// FinishedApps lists the tagged applications that have succeeded after a time, oldest first, as far back as the
// ResourceManager remembers. It also returns the time to ask from next.
func (c *Client) FinishedApps(ctx context.Context, queues []Queue, after time.Time) (apps []FinishedApp, next time.Time, err error) {
	query := url.Values{"states": {"FINISHED"}, "finalStatus": {"SUCCEEDED"}, "deSelects": {"resourceRequests,timeouts,resourceInfo"}}
	if !after.IsZero() {
		query.Set("finishedTimeBegin", strconv.FormatInt(after.UnixMilli()+1, 10))
	}
	paths := leafPaths(queues)
	err = c.get(ctx, "/apps", query, func(body io.Reader) error {
		apps, next = nil, after
		return readList(body, "apps", "app", func(wire *wireApp) error {
			finished, tagged := time.UnixMilli(wire.Finished).UTC(), wire.tagged()
			if finished.After(next) {
				next = finished
			}
			if tagged != nil && wire.Started > 0 && wire.Finished > 0 && paths[wire.Queue] != "" {
				if tagged.Launched.IsZero() {
					tagged.Launched = time.UnixMilli(wire.Started).UTC()
				}
				apps = append(apps, FinishedApp{Tagged: *tagged, User: strings.Clone(wire.User), Queue: paths[wire.Queue], Finished: finished})
			}
			return nil
		})
	})
	if err != nil {
		return nil, after, err
	}
	slices.SortStableFunc(apps, func(a, b FinishedApp) int { return a.Finished.Compare(b.Finished) })
	return apps, next, nil
}

// AppState reads one application. It is the zero value for one that the ResourceManager does not know.
func (c *Client) AppState(ctx context.Context, id string) (state AppState, err error) {
	err = c.get(ctx, "/apps/"+url.PathEscape(id), nil, func(body io.Reader) (err error) {
		state, err = readValue[AppState](body, "app", false)
		return err
	})
	if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Status == http.StatusNotFound {
		return AppState{}, nil
	}
	return state, err
}

// maxRefreshedApps bounds the requests of one RefreshTaggedApps.
const maxRefreshedApps = 200

// RefreshTaggedApps reads singly, oldest first, the applications that fairlead may change: the tagged ones that wait
// or have a priority. With yarn.apps.cache.enable, the list from Apps can predate a change; one application's reply
// is never cached. The result shares the memory of apps.
func (c *Client) RefreshTaggedApps(ctx context.Context, queues []Queue, apps []App) ([]App, error) {
	paths, live, requestCount := leafPaths(queues), apps[:0], 0
	for _, app := range apps {
		if app.Tagged != nil && (app.Waiting || app.Priority != 0) && requestCount < maxRefreshedApps {
			requestCount++
			state, err := c.AppState(ctx, app.ID)
			if err != nil {
				return nil, err
			}
			if !state.Live() {
				continue
			}
			app.Queue, app.Priority, app.Waiting = cmp.Or(paths[state.Queue], app.Queue), state.Priority, state.State != "RUNNING"
		}
		live = append(live, app)
	}
	return live, nil
}

// SetPriority asks for a priority. The ResourceManager lowers one above its maximum without saying so.
func (c *Client) SetPriority(ctx context.Context, id string, priority int) error {
	return c.putApp(ctx, id, "priority", priority)
}

// MoveApp moves an application. The ResourceManager checks the caller's access to the queue, not the submitter's.
func (c *Client) MoveApp(ctx context.Context, id, queue string) error {
	return c.putApp(ctx, id, "queue", queue)
}

func (c *Client) putApp(ctx context.Context, id, property string, value any) error {
	body, err := json.Marshal(map[string]any{property: value})
	if err != nil {
		return err
	}
	return c.do(ctx, call{
		method: http.MethodPut, path: "/apps/" + url.PathEscape(id) + "/" + property,
		body: body, contentType: "application/json", changesTheCluster: true,
	})
}

// MaySubmit asks whether a user may submit to a queue. Only the ResourceManager knows the user's groups, and what
// an authorizer such as Ranger would say. It answers only an administrator of that queue.
func (c *Client) MaySubmit(ctx context.Context, user, queue string) (bool, error) {
	for _, right := range []string{"SUBMIT_APPLICATIONS", "ADMINISTER_QUEUE"} {
		var reply struct {
			XMLName xml.Name `xml:"rmQueueAclInfo"`
			Allowed bool     `xml:"allowed"`
		}
		err := c.do(ctx, call{
			method: http.MethodGet, path: "/queues/" + url.PathEscape(queue) + "/access", query: url.Values{"user": {user}, "queue-acl-type": {right}},
			accept: "application/xml", // Hadoop 3.5.0 has no JSON writer for this reply, and answers 503.
			decode: func(body io.Reader) error { return xml.NewDecoder(io.LimitReader(body, maxValue)).Decode(&reply) },
		})
		if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.Status == http.StatusForbidden {
			refusal.Advice = fmt.Sprintf("a move needs fairlead's user in acl_administer_queue (Fair Scheduler: aclAdministerApps) of %s or an ancestor", queue)
		}
		if err != nil || reply.Allowed {
			return err == nil, err
		}
	}
	return false, nil
}
