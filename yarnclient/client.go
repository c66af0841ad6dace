package yarnclient

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"
)

const (
	defaultTimeout      = 2 * time.Minute
	defaultFailoverWait = 30 * time.Second
	maxAttempts         = 3
	readBuffer          = 128 << 10
	standbyGreeting     = "This is standby RM"
)

// Options configures a Client. Only Endpoints is required.
type Options struct {
	// Endpoints lists the ResourceManagers of one cluster, in any form that ParseEndpoint accepts.
	Endpoints []string
	// Transport adds TLS and authentication. It is given requests for Endpoints only: no redirect is followed.
	Transport http.RoundTripper
	// Timeout bounds one request with its whole reply.
	Timeout time.Duration
	// FailoverWait bounds the wait for a standby to become active.
	FailoverWait time.Duration
	// LocalConf stands in for the ResourceManager's configuration when that is not served.
	LocalConf map[string]string
}

// Client talks to whichever ResourceManager of a cluster is active. It is safe for concurrent use.
type Client struct {
	rest         *resty.Client
	endpoints    []Endpoint
	failoverWait time.Duration
	localConf    map[string]string

	active    atomic.Pointer[Endpoint]
	clusterID atomic.Int64
	conf      atomic.Pointer[cachedConf]
}

// New checks the options. It makes no request.
func New(options Options) (*Client, error) {
	if len(options.Endpoints) == 0 {
		return nil, errors.New("no ResourceManager is given; pass --rm URL or set HADOOP_CONF_DIR")
	}
	c := &Client{failoverWait: cmp.Or(options.FailoverWait, defaultFailoverWait), localConf: options.LocalConf}
	for _, address := range options.Endpoints {
		endpoint, err := ParseEndpoint(address)
		if err != nil {
			return nil, err
		}
		c.endpoints = append(c.endpoints, endpoint)
	}
	slices.Sort(c.endpoints)
	c.endpoints = slices.Compact(c.endpoints)
	c.rest = resty.NewWithClient(&http.Client{
		Transport:     options.Transport,
		Timeout:       cmp.Or(options.Timeout, defaultTimeout),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}).SetDoNotParseResponse(true).SetHeaders(map[string]string{
		"Accept":        "application/json",
		"User-Agent":    "fairlead",
		"X-XSRF-Header": "fairlead",
	})
	return c, nil
}

// Endpoints lists the cluster's ResourceManagers in sorted order, which makes a stable name for it.
func (c *Client) Endpoints() []Endpoint { return slices.Clone(c.endpoints) }

// call is one request and the handling of its reply.
type call struct {
	method, path string
	// atRoot makes path relative to the web server instead of the cluster API.
	atRoot      bool
	query       url.Values
	body        []byte
	contentType string
	// accept replaces the default of JSON.
	accept            string
	changesTheCluster bool
	// decode may run again after a failover, so it must start afresh each time.
	decode func(io.Reader) error
}

func (c *Client) get(ctx context.Context, path string, query url.Values, decode func(io.Reader) error) error {
	return c.do(ctx, call{method: http.MethodGet, path: path, query: query, decode: decode})
}

// do sends a call to the active ResourceManager, and again after a failover if it cannot have had an effect.
func (c *Client) do(ctx context.Context, request call) error {
	if request.changesTheCluster {
		c.active.Store(nil) // Asking first is cheap, and a write to a dead host could not be repeated.
	}
	for attempt := 1; ; attempt++ {
		endpoint, err := c.locate(ctx)
		if err != nil {
			return err
		}
		err = c.send(ctx, endpoint, request)
		standby := errors.Is(err, errStandby)
		if !standby && !errors.Is(err, ErrUnreachable) {
			return err
		}
		c.active.Store(nil)
		if standby && len(c.endpoints) == 1 {
			return fmt.Errorf("%w; pass every ResourceManager with --rm, or set HADOOP_CONF_DIR", err)
		}
		if len(c.endpoints) == 1 || attempt == maxAttempts || ctx.Err() != nil {
			return err
		}
	}
}

// send makes one attempt at one ResourceManager.
func (c *Client) send(ctx context.Context, endpoint Endpoint, request call) error {
	address := string(endpoint) + request.path
	if request.atRoot {
		address = endpoint.root() + request.path
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	outgoing := c.rest.R().SetContext(ctx).SetQueryParamsFromValues(request.query)
	if request.accept != "" {
		outgoing.SetHeader("Accept", request.accept)
	}
	if request.body != nil {
		outgoing.SetHeader("Content-Type", request.contentType).SetBody(request.body)
	}
	response, err := outgoing.Execute(request.method, address)
	if err != nil {
		return request.unanswered(address, err, connected.Load())
	}
	defer response.RawBody().Close()

	body := &watchedReader{Reader: response.RawBody()}
	err = request.receive(address, response.RawResponse, bufio.NewReaderSize(body, readBuffer))
	if err != nil && body.failure != nil {
		return request.unanswered(address, body.failure, true)
	}
	return err
}

func (r call) receive(address string, response *http.Response, body *bufio.Reader) error {
	if greeting, _ := body.Peek(len(standbyGreeting)); string(greeting) == standbyGreeting ||
		response.StatusCode == http.StatusTemporaryRedirect {
		return fmt.Errorf("%s %w", response.Request.URL.Host, errStandby)
	}
	if response.StatusCode/100 != 2 {
		refusal := newStatusError(r.method, address, response, body)
		if response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusGatewayTimeout {
			return r.unanswered(address, fmt.Errorf("a gateway answered %d: %s", refusal.Status, refusal.Message), true)
		}
		return refusal
	}
	decode := r.decode
	if decode == nil {
		decode = acknowledgement
	}
	if err := decode(body); err != nil {
		return fmt.Errorf("%s %s: %w", r.method, address, err)
	}
	return nil
}

// watchedReader tells a broken connection from a malformed reply, which decoders report alike.
type watchedReader struct {
	io.Reader
	failure error
}

func (w *watchedReader) Read(buffer []byte) (int, error) {
	n, err := w.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}
