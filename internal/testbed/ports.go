package testbed

import (
	"context"
	"net"
	"strconv"
)

const (
	loopback = "127.0.0.1"
	// firstPort is below the range that kernels hand out, so that no other
	// program is given a daemon's port while that daemon is down.
	firstPort = 21000
	lastPort  = 32000
)

// ports gives each name a free port of its own, the same one every time.
type ports struct {
	byName map[string]int
	last   int
}

func newPorts() *ports { return &ports{byName: map[string]int{}, last: firstPort} }

func (p *ports) of(name string) string {
	if p.byName[name] == 0 {
		for p.last++; p.last < lastPort && !portFree(p.last); {
			p.last++
		}
		p.byName[name] = p.last
	}
	return strconv.Itoa(p.byName[name])
}

func portFree(port int) bool {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}

func listening(address string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		return err == nil && conn.Close() == nil
	}
}
