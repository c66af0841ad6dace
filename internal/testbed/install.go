package testbed

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

//go:embed java
var javaSources embed.FS

const (
	copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
	pollPeriod       = 100 * time.Millisecond
)

// Install fetches a Hadoop version and compiles the load generator against it,
// unless the user's cache has them already. It returns their class path.
func Install(ctx context.Context, version string, progress io.Writer) ([]string, error) {
	return newHadoopBundle(version).install(ctx, progress)
}

func newHadoopBundle(version string) bundle {
	args := []string{"-Dhadoop.version=" + version}
	if shellVersion(version) == version {
		args = append(args, "-Pshell")
	}
	return bundle{title: "Hadoop " + version, cache: "hadoop-" + version, sources: "java", mavenArgs: args}
}

// bundle is an embedded folder with a pom.xml, and perhaps Java sources that need its jars.
type bundle struct {
	title, cache, sources string
	mavenArgs, javacArgs  []string
	// moreSources matches Java files that are compiled together with those in sources.
	moreSources []string
}

// install returns the class path of a bundle, with its jars last.
func (b bundle) install(ctx context.Context, progress io.Writer) ([]string, error) {
	if err := needProgram("java", "a JDK, version 17"); err != nil {
		return nil, err
	}
	home, err := cacheDir(b.cache)
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(home, "lock"))
	if _, err := lock.TryLockContext(ctx, pollPeriod); err != nil {
		return nil, fmt.Errorf("lock %s: %w", home, err)
	}
	defer lock.Close()

	jars, err := buildOnce(home, "jars", []string{b.sources + "/pom.xml"}, func(sources []string, out string) error {
		fmt.Fprintf(progress, "fetching %s with Maven\n", b.title)
		args := []string{"--batch-mode", "--quiet", "--file", sources[0], copyDependencies,
			"-Dmaven.artifact.threads=16", "-DincludeScope=runtime", "-DoutputDirectory=" + out}
		return runTool(ctx, "Apache Maven", "mvn", append(args, b.mavenArgs...)...)
	})
	if err != nil {
		return nil, fmt.Errorf("fetch %s: %w", b.title, err)
	}
	allJars := filepath.Join(jars, "*")
	classes, err := buildOnce(home, "classes", append([]string{b.sources + "/*.java"}, b.moreSources...), func(sources []string, out string) error {
		if len(sources) == 0 {
			return os.Mkdir(out, 0o750)
		}
		return runTool(ctx, "a JDK, version 17", "javac", slices.Concat(b.javacArgs, []string{"-proc:none", "-cp", allJars, "-d", out}, sources)...)
	})
	if err != nil {
		return nil, fmt.Errorf("compile against %s: %w", b.title, err)
	}
	return []string{classes, allJars}, nil
}

// shellVersion is the Hadoop whose jars the jobs run on. Like any application that
// brings its own client libraries, one release of the shell serves all of Hadoop 3.
func shellVersion(hadoop string) string {
	if strings.HasPrefix(hadoop, "2.") {
		return hadoop
	}
	return DefaultVersion
}

// buildOnce returns a folder named after the embedded files that match patterns,
// and builds it if it is absent. An interrupted build leaves no such folder.
func buildOnce(home, kind string, patterns []string, build func(sources []string, out string) error) (string, error) {
	work, err := os.MkdirTemp(home, "building-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	sources, digest, err := unpack(patterns, work)
	if err != nil {
		return "", err
	}
	target := filepath.Join(home, fmt.Sprintf("%s-%.6x", kind, digest))
	if _, err := os.Stat(target); err == nil {
		return target, nil
	}
	out := filepath.Join(work, "out")
	if err := build(sources, out); err != nil {
		return "", err
	}
	return target, os.Rename(out, target)
}

func unpack(patterns []string, dir string) (paths []string, digest []byte, err error) {
	var names []string
	for _, pattern := range patterns {
		matches, err := fs.Glob(javaSources, pattern)
		if err != nil {
			return nil, nil, err
		}
		names = append(names, matches...)
	}
	hash := sha256.New()
	for _, name := range names {
		text, err := javaSources.ReadFile(name)
		if err != nil {
			return nil, nil, err
		}
		hash.Write(text)
		path := filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, nil, err
		}
		paths = append(paths, path)
	}
	return paths, hash.Sum(nil), nil
}

func cacheDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "fairlead", name)
	return dir, os.MkdirAll(dir, 0o750)
}

func needProgram(name, providedBy string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%s is not on the PATH: install %s", name, providedBy)
	}
	return nil
}

// runTool runs a program to its end. A failure carries the program's output.
func runTool(ctx context.Context, providedBy, name string, args ...string) error {
	if err := needProgram(name, providedBy); err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, lastLines(string(output)))
	}
	return nil
}
