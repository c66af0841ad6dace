package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"fairlead/config/hadoop"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	// refreshTimeout ends a yarn command that would retry an absent ResourceManager for a quarter of an hour.
	refreshTimeout = 45 * time.Second
	// maxVariableDepth is Hadoop's own bound on variables that mention variables.
	maxVariableDepth = 20
)

// capacityFile is capacity-scheduler.xml, which the scheduler reads when a command tells it to.
type capacityFile struct {
	site    map[string]string
	command []string
	confDir string
}

// capacitySettings picks the scheduler's keys from values. The ResourceManager's own configuration fills
// in the keys that values lacks, and variables that lookup does not know.
func capacitySettings(values, site map[string]string, lookup func(name string) string) queues.Settings {
	s := queues.Settings{}
	for name, value := range site {
		if key, ok := strings.CutPrefix(name, queues.CapacityPrefix); ok && value != "" {
			s[key] = value
		}
	}
	for name, value := range values {
		if key, ok := strings.CutPrefix(name, queues.CapacityPrefix); ok && value != "" {
			s[key] = value
		}
	}
	for depth, known := 0, -1; depth < maxVariableDepth && known < len(s); depth++ {
		known = len(s)
		for _, name := range s.Variables() {
			if value := cmp.Or(lookup(name), site[name]); value != "" && !strings.HasPrefix(name, queues.CapacityPrefix) {
				s["${"+name+"}"] = value
			}
		}
	}
	return s
}

func (c capacityFile) settingsOf(config *hadoop.Config) queues.Settings {
	values := map[string]string{}
	for _, definition := range config.Properties {
		inForce, _ := config.Property(definition.Name)
		values[definition.Name] = inForce.Value
	}
	return capacitySettings(values, c.site, func(name string) string {
		if value := config.Expand("${" + name + "}"); value != "${"+name+"}" {
			return value
		}
		return ""
	})
}

func (c capacityFile) parse(path string, raw []byte) (queues.Settings, error) {
	config, err := hadoop.Parse(path, raw)
	if err != nil {
		return nil, err
	}
	return c.settingsOf(config), nil
}

func (c capacityFile) infer(reported []yarnclient.ReportedQueue) queues.Settings {
	return inferCapacity(reported, c.site)
}

func (capacityFile) checkRunning(s queues.Settings, version string, reported []yarnclient.ReportedQueue) error {
	return checkCapacityRunning(s, version, reported, everything)
}

func (capacityFile) loadDelay() time.Duration { return 0 }

func (c capacityFile) arguments() []string {
	if len(c.command) > 0 {
		return c.command
	}
	return []string{"yarn", "rmadmin", "-refreshQueues"}
}

func (c capacityFile) obstacle() string {
	if _, err := exec.LookPath(c.arguments()[0]); err != nil {
		return fmt.Sprintf("the command that refreshes the queues cannot run (%v); put it on the PATH, "+
			"or set scheduler.refresh_command in fairlead.yaml to a list of arguments", err)
	}
	return ""
}

func (c capacityFile) load(ctx context.Context, rm *yarnclient.Client, b batch) error {
	if err := c.reload(ctx); err != nil {
		return err
	}
	reported, err := rm.ReportedQueues(ctx)
	if err == nil {
		err = checkCapacityRunning(b.after, b.version, reported, touched(b.all))
	}
	if err != nil {
		return fmt.Errorf("the refresh command succeeded, but the change did not read back (is this the file, and the "+
			"ResourceManager, that it refreshes?): %w", err)
	}
	return nil
}

func (c capacityFile) reload(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	arguments := c.arguments()
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
	command.WaitDelay = time.Second
	if c.confDir != "" {
		command.Env = append(os.Environ(), "HADOOP_CONF_DIR="+c.confDir)
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the refresh command %s failed: %w: %s", arguments[0], cmp.Or(ctx.Err(), err), gist(string(output)))
	}
	return nil
}

// gist is the last line of a command's output, without the stack frames that bury a Java program's message.
func gist(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "\t")
	})
	if len(lines) == 0 {
		return "it printed nothing"
	}
	return fmt.Sprintf("%.1000s", lines[len(lines)-1])
}
