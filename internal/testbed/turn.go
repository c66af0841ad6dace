package testbed

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// TakeTurn waits for the machine's turn, and keeps it until end is called. It is for
// starting one cluster after another, with Options.HasTurn, without waiting for each.
func TakeTurn(ctx context.Context, progress io.Writer) (end func(), err error) {
	dir, err := cacheDir("turns")
	if err != nil {
		return nil, err
	}
	return takeTurn(ctx, dir, progress)
}

// takeTurn waits until no other cluster runs, and returns the function that ends
// the turn. Callers are served in order of arrival: each holds a lock on a ticket
// named after that moment and waits for the earlier tickets, which the kernel
// frees even if their holders are killed.
func takeTurn(ctx context.Context, dir string, progress io.Writer) (end func(), err error) {
	ticket, earlier, err := drawTicket(ctx, dir)
	if err != nil {
		return nil, err
	}
	end = func() { discardTicket(ticket) }
	for i, path := range earlier {
		other := flock.New(path)
		if free, _ := other.TryLock(); !free {
			fmt.Fprintf(progress, "waiting for a turn: %d test cluster(s) ahead\n", len(earlier)-i)
			if _, err := other.TryLockContext(ctx, pollPeriod); err != nil {
				end()
				return nil, fmt.Errorf("wait for another test cluster to stop: %w", err)
			}
		}
		discardTicket(other)
	}
	return end, nil
}

func drawTicket(ctx context.Context, dir string) (ticket *flock.Flock, earlier []string, err error) {
	counter := flock.New(filepath.Join(dir, "counter"))
	if _, err := counter.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, nil, err
	}
	defer counter.Close()
	if earlier, err = filepath.Glob(filepath.Join(dir, "ticket-*")); err != nil {
		return nil, nil, err
	}
	ticket = flock.New(filepath.Join(dir, fmt.Sprintf("ticket-%d-%d", time.Now().UnixNano(), os.Getpid())))
	return ticket, earlier, ticket.Lock()
}

// discardTicket ignores failures: the next caller clears away an unlocked ticket.
func discardTicket(ticket *flock.Flock) {
	_ = os.Remove(ticket.Path())
	_ = ticket.Close()
}
