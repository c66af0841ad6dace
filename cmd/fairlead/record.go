package main

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"fairlead/internal/controller"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/snapshot"
)

// recorder keeps what the daemon observes for simulate. A recording that cannot be written never stops the steering.
type recorder struct {
	controller.Observer
	file *recording.Writer
	log  hclog.Logger
}

func (r recorder) Observe(ctx context.Context) (*snapshot.Snapshot, error) {
	snap, err := r.Observer.Observe(ctx)
	if err == nil {
		if err := r.file.Add(snap); err != nil {
			r.log.Warn("this cycle was not recorded", "error", err)
		}
	}
	return snap, err
}
