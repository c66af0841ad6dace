package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fairlead/internal/hints"
	"fairlead/internal/testbed"
)

const packagedJar = "/usr/share/fairlead/fairlead-yarn.jar"

func onlyFile(t *testing.T, pattern string) string {
	t.Helper()
	files := sure(filepath.Glob(pattern))(t)
	if len(files) != 1 {
		t.Fatalf("%s matches %q", pattern, files)
	}
	return files[0]
}

// installDeb returns the root under which the package's files now are. It changes the machine only where told it may.
func installDeb(t *testing.T, deb string) (root string) {
	t.Helper()
	if os.Getenv("FAIRLEAD_INSTALL_DEB") == "" {
		root = t.TempDir()
		tool(t, root, "dpkg-deb", "--extract", deb, root)
		return root
	}
	tool(t, "/", "dpkg", "--install", deb)
	t.Cleanup(func() { noError(t, exec.Command("dpkg", "--purge", "fairlead").Run()) })
	tool(t, "/", "id", "fairlead")
	tool(t, "/", "systemd-analyze", "verify", "--man=no", "fairlead.service", "fairlead-release.service")
	tool(t, "/", "systemd-analyze", "security", "--offline=yes", "--threshold=20", "fairlead.service")
	return "/"
}

// What is installed is the last commit, as a user's clone would have it.
func TestInstalled(t *testing.T) {
	skipIfShort(t)
	dir := t.TempDir()
	tool(t, dir, "git", "clone", "--quiet", "file://"+sure(filepath.Abs("../.."))(t), "source")
	source, dist := filepath.Join(dir, "source"), filepath.Join(dir, "dist")
	tool(t, source, "make", "dist", "DIST="+dist, "ARCHES="+runtime.GOARCH)
	fromGit := filepath.Join(dir, "fairlead")
	noError(t, os.Rename(filepath.Join(source, "bin/fairlead"), fromGit))
	noError(t, os.RemoveAll(source))

	root := installDeb(t, onlyFile(t, dist+"/*.deb"))
	fromDeb := filepath.Join(root, "usr/bin/fairlead")
	executable := sure(elf.Open(fromDeb))(t)
	defer executable.Close()
	if libraries := sure(executable.ImportedLibraries())(t); len(libraries) > 0 {
		t.Errorf("the binary is not static: it needs %q", libraries)
	}
	tool(t, dir, fromDeb, "config", "check", filepath.Join(root, "etc/fairlead/fairlead.yaml"))
	if files := tool(t, dir, "rpm", "--query", "--list", "--package", onlyFile(t, dist+"/*.rpm")); !strings.Contains(files, "/usr/bin/fairlead\n") ||
		!strings.Contains(files, "fairlead-release.service\n") || !strings.Contains(files, packagedJar+"\n") {
		t.Errorf("the rpm holds:\n%s", files)
	}

	t.Setenv("FAIRLEAD_PLUGIN", filepath.Join(root, packagedJar))
	options := testbed.Mini()
	options.Version, options.Plugin = testbed.DefaultVersion, true
	cluster := startCluster(t, options)
	status := pluginResource{url: cluster.URL}.getStatus(t)
	if version := tool(t, dir, fromDeb, "version"); status.State != hints.NoHints || !strings.HasPrefix(version, "fairlead "+status.Build+" ") {
		t.Errorf("the packaged jar reports %+v, and the binary %s", status, version)
	}
	for _, binary := range []string{fromDeb, fromGit} {
		if output := tool(t, dir, binary, "demo"); !strings.Contains(output, "STEERED") {
			t.Errorf("%s demo printed:\n%s", binary, output)
		}
		if output := tool(t, dir, binary, "plan", "--rm", cluster.URL, "--state", t.TempDir()); !strings.Contains(output, "ENTITLEMENT") {
			t.Errorf("%s plan printed:\n%s", binary, output)
		}
	}
}
