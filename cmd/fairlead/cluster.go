package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"fairlead/config"
	"fairlead/internal/connect"
	"fairlead/internal/controller"
	"fairlead/internal/folder"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/internal/state"
	"fairlead/internal/store"
	"fairlead/policy"
)

// loadConfig reads --config, if given, and lays the common flags over it.
func (a *app) loadConfig() (cfg *config.Config, err error) {
	cfg = config.Default()
	if a.configFile != "" {
		if cfg, err = config.Load(a.configFile); err != nil {
			return nil, err
		}
	}
	if len(a.rms) > 0 {
		cfg.Connection.RM = splitAddresses(a.rms)
	}
	if a.hadoopConfGiven || cfg.Connection.HadoopConf == "" {
		cfg.Connection.HadoopConf = a.hadoopConf
	}
	if a.stateDir != "" {
		cfg.State = a.stateDir
	}
	if a.policy != "" {
		cfg.Policy, err = policy.ParseName(a.policy)
	}
	return cfg, err
}

// splitAddresses leaves whole an address with a password, so that it is refused without a part of that being shown.
func splitAddresses(lists []string) (addresses []string) {
	for _, list := range lists {
		if strings.Contains(list, "@") {
			addresses = append(addresses, list)
		} else {
			addresses = append(addresses, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
		}
	}
	return addresses
}

// cluster is the clients of the cluster that the flags name. Making them needs no network.
type cluster struct {
	*connect.Cluster
	config   *config.Config
	store    *store.Store
	observer *snapshot.Observer
}

// withCluster closes the clients once use returns.
func (a *app) withCluster(use func(*cluster) error) error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	clients, err := connect.Open(cfg.Connection)
	if err != nil {
		return err
	}
	defer a.close(clients)
	settings := store.New(clients, cfg.Scheduler)
	return use(&cluster{Cluster: clients, config: cfg, store: settings, observer: snapshot.NewObserver(clients.RM, settings, time.Now)})
}

// close only logs a failure, which cannot change the result of work that is done.
func (a *app) close(closer io.Closer) {
	if err := closer.Close(); err != nil {
		a.log.Warn("closing", "error", err)
	}
}

func (c *cluster) folder() (folder.Folder, error) { return state.Locate(c.config.State, c.Cluster) }

func (c *cluster) openState() (*state.Session, error) { return c.openStateWith(state.Open) }

func (c *cluster) openStateWith(open func(folder.Folder, int) (*state.Session, error)) (*state.Session, error) {
	dir, err := c.folder()
	if err != nil {
		return nil, err
	}
	session, err := open(dir, c.config.JournalMiB<<20)
	if errors.Is(err, folder.ErrLocked) {
		err = fmt.Errorf("%w; stop that one first (SIGTERM releases the cluster, SIGUSR1 leaves it steered)", err)
	}
	return session, err
}

// recall reads what the cluster's writer remembers, so that a dry run decides as the writer would.
func (a *app) recall(c *cluster) (memory planner.Memory) {
	dir, err := c.folder()
	if err == nil {
		memory, err = state.Recall(dir)
	}
	if err != nil {
		a.log.Warn("planning without the state folder's memory", "error", err)
	}
	return memory
}

func (c *cluster) authority(command string, session *state.Session, takeOver bool) controller.Authority {
	writer := controller.ClusterWriter{RM: c.RM, Settings: c.store}
	return controller.Authority{Writer: writer, Plugin: c.RM, State: session, Command: command, TakeOver: takeOver}
}

// writer returns a controller for a command that makes its change and exits.
func (a *app) writer(c *cluster, authority controller.Authority) *controller.Controller {
	ctl := controller.New(controller.Deps{Observer: c.observer, Config: c.config, Log: a.log})
	ctl.Steer(authority)
	return ctl
}
