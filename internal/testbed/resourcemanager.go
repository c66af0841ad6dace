package testbed

import (
	"context"
	"errors"
	"slices"
)

type resourceManager struct {
	id      string
	api     *API
	process *process
}

func (rm *resourceManager) running() bool { return rm.process != nil && rm.process.running() }

func (c *Cluster) rmIDs() []string {
	if c.options.HA {
		return []string{"rm1", "rm2"}
	}
	return []string{"rm"}
}

// RefreshCommand is the argument list of "yarn rmadmin -refreshQueues" for this cluster.
func (c *Cluster) RefreshCommand() []string { return c.RMAdminCommand("-refreshQueues") }

// RMAdminCommand is the argument list of "yarn rmadmin" with args for this cluster.
func (c *Cluster) RMAdminCommand(args ...string) []string {
	return c.java("org.apache.hadoop.yarn.client.cli.RMAdminCLI", args...)
}

// KillRM ends the active ResourceManager with SIGKILL. With HA, the other takes over.
func (c *Cluster) KillRM(ctx context.Context) error {
	active, err := c.awaitActive(ctx)
	if err != nil {
		return err
	}
	active.process.kill()
	return nil
}

// RestartRM starts the killed ResourceManager again at the same address, killing
// the active one first if all are running. Applications are recovered. It returns
// once one is active, which is before nodes and masters are back.
func (c *Cluster) RestartRM(ctx context.Context) error {
	if !slices.ContainsFunc(c.managers, func(rm *resourceManager) bool { return !rm.running() }) {
		if err := c.KillRM(ctx); err != nil {
			return err
		}
	}
	if err := c.startResourceManagers(ctx); err != nil {
		return err
	}
	_, err := c.awaitActive(ctx)
	return err
}

// startResourceManagers starts those that are not running. It takes them one at
// a time, because two would race to fill an empty store.
func (c *Cluster) startResourceManagers(ctx context.Context) (err error) {
	for _, rm := range c.managers {
		if rm.running() {
			continue
		}
		argv := c.javaOn(slices.Concat(c.options.RMClasspath, c.classpath), "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager")
		if c.options.HA {
			argv = append(argv, "-D"+rmPrefix+"ha.id="+rm.id)
		}
		if rm.process, err = c.spawn(rm.id, argv, nil); err != nil {
			return err
		}
		if err := rm.process.await(ctx, func(ctx context.Context) bool { return rm.api.haState(ctx) != "" }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) awaitActive(ctx context.Context) (*resourceManager, error) {
	live := slices.IndexFunc(c.managers, (*resourceManager).running)
	if live < 0 {
		return nil, errors.New("no ResourceManager is running\n" + c.LogTail())
	}
	active := -1
	err := c.managers[live].process.await(ctx, func(ctx context.Context) bool {
		active = slices.IndexFunc(c.managers, func(rm *resourceManager) bool { return rm.api.haState(ctx) == "ACTIVE" })
		return active >= 0
	})
	if err != nil {
		return nil, err
	}
	return c.managers[active], nil
}
