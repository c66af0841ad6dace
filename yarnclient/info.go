package yarnclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Info identifies the active ResourceManager.
func (c *Client) Info(ctx context.Context) (Info, error) {
	c.active.Store(nil) // Asking every host passes over one that has hung, without waiting for it.
	var info Info
	if err := c.do(ctx, infoCall(&info)); err != nil {
		if ctx.Err() == nil {
			err = withAdvice(err)
		}
		return Info{}, err
	}
	c.clusterID.Store(info.ID)
	return info, nil
}

// withAdvice says what to check when the first request of all fails.
func withAdvice(err error) error {
	const address = "its web address, which is yarn.resourcemanager.webapp.address and usually has port 8088"
	refusal, refused := errors.AsType[*StatusError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError)):
		return fmt.Errorf("%w; try http:// in place of https://", err)
	case errors.Is(err, ErrUnreachable) && !untrusted:
		return fmt.Errorf("%w; check that the ResourceManager is running, and that this is %s", err, address)
	case errors.Is(err, errNotJSON) || refused && refusal.Status == http.StatusNotFound:
		return fmt.Errorf("%w; something other than the ResourceManager's API answered, so give %s", err, address)
	}
	return err
}

func infoCall(info *Info) call {
	return call{method: http.MethodGet, path: "/info", decode: func(body io.Reader) error {
		wire, err := readValue[struct {
			ID        int64  `json:"id"`
			StartedOn int64  `json:"startedOn"`
			HAState   string `json:"haState"`
			Version   string `json:"resourceManagerVersion"`
		}](body, "clusterInfo", false)
		switch {
		case err != nil:
			return err
		case wire.HAState == "STANDBY":
			return fmt.Errorf("this ResourceManager %w", errStandby)
		case wire.HAState == "INITIALIZING":
			return fmt.Errorf("this ResourceManager %w", errStarting)
		case wire.HAState != "ACTIVE" && wire.HAState != "":
			return fmt.Errorf("this ResourceManager is not active: its state is %.40q", wire.HAState)
		case wire.ID == 0:
			return errors.New("the reply has no cluster id")
		}
		*info = Info{ID: wire.ID, Version: wire.Version, StartedOn: time.UnixMilli(wire.StartedOn).UTC()}
		return nil
	}}
}

type cachedConf struct {
	clusterID int64
	values    map[string]string
	err       error
}

// Conf returns the ResourceManager's own configuration, which holds no queue settings. It is read again once
// Info has seen a restart or failover. The map is shared and may hold secrets: do not change, log or store it.
func (c *Client) Conf(ctx context.Context) (map[string]string, error) {
	if c.clusterID.Load() == 0 {
		if _, err := c.Info(ctx); err != nil {
			return nil, err
		}
	}
	fresh := &cachedConf{clusterID: c.clusterID.Load()}
	if cached := c.conf.Load(); cached != nil && cached.clusterID == fresh.clusterID {
		return cached.values, cached.err
	}
	err := c.do(ctx, call{method: http.MethodGet, path: "/conf", atRoot: true, decode: func(body io.Reader) error {
		properties, err := readValue[[]struct{ Key, Value string }](body, "properties", false)
		fresh.values = make(map[string]string, len(properties))
		for _, property := range properties {
			fresh.values[property.Key] = property.Value
		}
		return err
	}})
	// A gateway may have no route to /conf, and a ResourceManager may keep it for administrators.
	refusal, refused := errors.AsType[*StatusError](err)
	if (refused && refusal.Status < http.StatusInternalServerError) || errors.Is(err, errNotJSON) {
		if fresh.values = c.localConf; fresh.values == nil {
			fresh.err = fmt.Errorf("%w at /conf; pass --hadoop-conf with a copy of its yarn-site.xml", ErrNoConf)
		}
	} else if err != nil {
		return nil, err
	}
	c.conf.Store(fresh)
	return fresh.values, fresh.err
}
