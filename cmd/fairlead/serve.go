package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	toolkit "github.com/prometheus/exporter-toolkit/web"

	"fairlead/internal/web"
)

// serve answers HTTP until the server is closed. An address without a host is on loopback. webConfig may name a
// file with TLS settings and users.
func (a *app) serve(address, webConfig string, handler http.Handler) (*http.Server, error) {
	if err := toolkit.Validate(webConfig); err != nil {
		return nil, fmt.Errorf("--web-config: %w", err)
	}
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		handler = web.OnlyLocalNames(handler, host)
	} else if webConfig == "" {
		a.log.Warn("anyone who can reach this address can read the dashboard; --web-config adds TLS and passwords")
	}
	warnings := a.log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn})
	server := &http.Server{
		Addr: listener.Addr().String(), Handler: handler, ErrorLog: warnings,
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	if webConfig == "" {
		a.log.Info("listening", "url", "http://"+server.Addr)
	} else {
		a.log.Info("listening", "address", server.Addr, "web_config", webConfig)
	}
	go func() {
		log := slog.New(slog.NewTextHandler(warnings.Writer(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		if err := toolkit.Serve(listener, server, &toolkit.FlagConfig{WebConfigFile: &webConfig}, log); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error("serving", "error", err)
		}
	}()
	return server, nil
}
