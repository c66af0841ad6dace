package study

import (
	"fairlead/config"
	"fairlead/internal/simulator"
)

// Steer has the daemon's loop steer a cluster that the caller advances. The function that it returns gives the
// writes so far, and the error that stopped the loop, if any.
func Steer(cluster *simulator.Cluster, daemon *config.Config) func() (writes int, err error) {
	p := &pilot{cluster: cluster, config: daemon, start: cluster.Snapshot().Time.Add(-cluster.Now())}
	p.begin()
	return func() (int, error) { return p.writes, p.err }
}
