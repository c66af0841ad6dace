package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"
)

const (
	clusterPath = "/ws/v1/cluster"
	// DefaultUser makes every call, and owns applications that name no user.
	DefaultUser = "tester"
)

// API is a bare client of a ResourceManager. It shares no code with the
// product, so that tests can use it to check what the product did.
type API struct {
	url    string
	client *resty.Client
}

// NewAPI returns a client of the ResourceManager at url, which need not be the testbed's.
func NewAPI(url string) *API {
	client := resty.New().SetBaseURL(url).SetTimeout(30*time.Second).SetCookieJar(nil).
		SetHeader("Accept", "application/json").SetQueryParam("user.name", DefaultUser)
	return &API{url: url, client: client}
}

// Get decodes the JSON at a path below /ws/v1/cluster, such as "/scheduler".
func (a *API) Get(ctx context.Context, path string, reply any) error {
	return a.Send(ctx, http.MethodGet, path, nil, reply)
}

// Send makes a call below /ws/v1/cluster. The body, if any, is sent as JSON;
// a string is taken to be JSON already. reply may be nil.
func (a *API) Send(ctx context.Context, method, path string, body, reply any) error {
	return a.call(a.request(ctx, body), method, clusterPath+path, reply)
}

func (a *API) request(ctx context.Context, body any) *resty.Request {
	return a.client.R().SetContext(ctx).SetHeader("Content-Type", "application/json").SetBody(body)
}

func (a *API) call(request *resty.Request, method, path string, reply any) error {
	response, err := request.Execute(method, path)
	switch {
	case err != nil:
		return err
	case !response.IsSuccess():
		return fmt.Errorf("%s %s: %s: %.1000s", method, path, response.Status(), response.Body())
	case reply == nil:
		return nil
	}
	if err := json.Unmarshal(response.Body(), reply); err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

// setting returns one of the ResourceManager's own settings.
func (a *API) setting(ctx context.Context, name string) (string, error) {
	var reply struct{ Property struct{ Value string } }
	err := a.call(a.request(ctx, nil), http.MethodGet, "/conf?name="+name, &reply)
	return reply.Property.Value, err
}

// SchedulerConf returns every setting in a mutable store, by its full name.
func (a *API) SchedulerConf(ctx context.Context) (Properties, error) {
	var reply struct {
		Property []struct{ Name, Value string }
	}
	if err := a.Get(ctx, "/scheduler-conf", &reply); err != nil {
		return nil, err
	}
	settings := Properties{}
	for _, property := range reply.Property {
		settings[property.Name] = property.Value
	}
	return settings, nil
}

// NodeLabels returns the label of each running node, by node id; "" for none.
func (a *API) NodeLabels(ctx context.Context) (map[string]string, error) {
	var reply struct {
		Nodes struct {
			Node []struct {
				ID         string
				NodeLabels []string
			}
		}
	}
	if err := a.Get(ctx, "/nodes?states=RUNNING", &reply); err != nil {
		return nil, err
	}
	labels := map[string]string{}
	for _, node := range reply.Nodes.Node {
		labels[node.ID] = strings.Join(node.NodeLabels, ",")
	}
	return labels, nil
}

func (a *API) hasNodeOnPort(port string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		nodes, _ := a.NodeLabels(ctx) // No answer is no node.
		for id := range nodes {
			if strings.HasSuffix(id, ":"+port) {
				return true
			}
		}
		return false
	}
}

// haState is ACTIVE or STANDBY, or empty until the ResourceManager has started.
func (a *API) haState(ctx context.Context) string {
	var reply struct {
		ClusterInfo struct{ State, HAState string }
	}
	info := &reply.ClusterInfo
	if a.Get(ctx, "/info", &reply) != nil || info.State != "STARTED" || !slices.Contains([]string{"ACTIVE", "STANDBY"}, info.HAState) {
		return ""
	}
	return info.HAState
}

// hasLiveDataNodes asks a NameNode whether it can take writes, and has this many DataNodes.
func (a *API) hasLiveDataNodes(count int) func(context.Context) bool {
	return func(ctx context.Context) bool {
		var reply struct {
			Beans []struct {
				CapacityTotal    int64
				NumLiveDataNodes int
			}
		}
		err := a.call(a.request(ctx, nil), http.MethodGet, "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState", &reply)
		return err == nil && len(reply.Beans) == 1 && reply.Beans[0].CapacityTotal > 0 && reply.Beans[0].NumLiveDataNodes >= count
	}
}
