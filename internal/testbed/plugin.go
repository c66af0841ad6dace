package testbed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"fairlead/deploy/plugin"
	"fairlead/internal/hints"
)

const pluginJarName = "fairlead-yarn.jar"

// BuildPlugin returns the path of the plug-in's jar. It runs Maven unless the user's cache has a
// jar of the same source. The environment variable FAIRLEAD_PLUGIN names a jar to use instead.
func BuildPlugin(ctx context.Context, progress io.Writer) (string, error) {
	if jar := os.Getenv("FAIRLEAD_PLUGIN"); jar != "" {
		return filepath.Abs(jar)
	}
	digest, err := hashFiles(plugin.Source)
	if err != nil {
		return "", err
	}
	directory, err := cacheDir(fmt.Sprintf("plugin/%.6x", digest))
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(directory, "lock"))
	if _, err := lock.TryLockContext(ctx, pollPeriod); err != nil {
		return "", fmt.Errorf("lock %s: %w", directory, err)
	}
	defer lock.Close()
	jar := filepath.Join(directory, pluginJarName)
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}

	fmt.Fprintln(progress, "building the plug-in with Maven")
	project, err := os.MkdirTemp(directory, "building-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(project)
	if err := os.CopyFS(project, plugin.Source); err != nil {
		return "", err
	}
	if err := runTool(ctx, "Apache Maven", "mvn", "--batch-mode", "--quiet", "--file", project, "-Dmaven.test.skip", "package"); err != nil {
		return "", fmt.Errorf("build the plug-in: %w", err)
	}
	return jar, os.Rename(filepath.Join(project, "target", pluginJarName), jar)
}

func hashFiles(files fs.FS) ([]byte, error) {
	hash := sha256.New()
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		fmt.Fprintf(hash, "%s %d\n%s", path, len(content), content)
		return err
	})
	return hash.Sum(nil), err
}

// withPlugin returns the options with the plug-in's jar and settings added, if Plugin is set.
// The caller's own settings and class path take precedence.
func (o Options) withPlugin(ctx context.Context) (Options, error) {
	if !o.Plugin {
		return o, nil
	}
	settings, err := hints.InstallSettings(o.Version)
	if err != nil {
		return o, err
	}
	jar, err := BuildPlugin(ctx, o.Progress)
	if err != nil {
		return o, err
	}
	o.YarnSite = Properties(settings.YarnSite).with(o.YarnSite)
	o.CapacityScheduler = Properties(settings.CapacityScheduler).with(o.CapacityScheduler)
	o.RMClasspath = append(slices.Clone(o.RMClasspath), jar)
	return o, nil
}
