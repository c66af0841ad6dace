package testbed

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// BuildFairlead compiles the product into dir and returns the binary's path.
// The working directory must be inside the module.
func BuildFairlead(dir string) (string, error) {
	binary := filepath.Join(dir, "fairlead")
	return binary, runTool(context.Background(), "Go", "go", "build", "-o", binary, "fairlead/cmd/fairlead")
}

// Fairlead prepares a run of the binary that keeps its default state under home,
// and cannot find whatever real cluster the developer's shell is set up for.
func Fairlead(ctx context.Context, binary, home string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = bareEnvironment(home)
	return cmd
}

func bareEnvironment(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_STATE_HOME=" + home}
}

// Steer has "fairlead run --apply" steer the cluster while measure runs, and then kills
// it. Its log is logs/fairlead.log, and Dir is its home. It is an error if it exits early.
func (c *Cluster) Steer(binary string, args []string, measure func() error) error {
	argv := append([]string{binary, "run", "--apply", "--hadoop-conf", c.ConfDir}, args...)
	daemon, err := c.spawn("fairlead", argv, func(cmd *exec.Cmd) { cmd.Env = bareEnvironment(c.Dir) })
	if err != nil {
		return err
	}
	defer daemon.kill()
	err = measure()
	if !daemon.running() {
		return errors.New("fairlead exited\n" + tail(daemon.log))
	}
	return err
}
