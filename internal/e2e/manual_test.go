package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/testbed"
)

// shownCommands returns the words of each line in a page's sh blocks.
func shownCommands(t *testing.T, page string) (commands [][]string) {
	t.Helper()
	text := strings.ReplaceAll(string(sure(os.ReadFile(page))(t)), "\\\n", " ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(block[1]) {
			line, _, _ = strings.Cut(line, "# ")
			if words := strings.Fields(strings.NewReplacer("go run ./cmd/", "", "bin/", "").Replace(line)); len(words) > 0 {
				commands = append(commands, words)
			}
		}
	}
	return commands
}

// Each page's fairlead commands run in order, in a copy of the docs, against a ResourceManager that needs steering.
// Its make commands are too slow for that, and must only exist.
func TestManual(t *testing.T) {
	st := newStage(t, time.Second, testbed.Options{Queues: []testbed.Queue{{Path: "etl"}, {Path: "ml"}, {Path: "adhoc", Weight: 0.3}}})
	// Reservations for the large containers of etl count against it, which weights make up for.
	st.addNodes(t, testbed.Nodes{Count: 30, Size: gib(32, 64)})
	for queue, size := range map[string]testbed.Size{"etl": gib(20, 40), "ml": gib(2, 4)} {
		sure(st.load.StartApp(t.Context(), testbed.App{Queue: queue, Tasks: []testbed.Tasks{{Size: size}}, MinTask: time.Second, MaxTask: 2 * time.Second}))(t)
	}
	root := sure(filepath.Abs("../.."))(t)
	local := strings.NewReplacer("http://localhost:8088", st.URL, "URL", st.URL, ":9464", ":0")
	for _, page := range append(sure(filepath.Glob(root+"/docs/*.md"))(t), root+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			noError(t, os.CopyFS("docs", os.DirFS(root+"/docs")))
			home := t.TempDir()
			for _, words := range shownCommands(t, page) {
				switch words[0] {
				case "make":
					tool(t, root, "make", "--dry-run", words[1])
				case "fairlead":
					follow(t, home, strings.Fields(local.Replace(strings.Join(words[1:], " "))))
				default:
					t.Errorf("no test runs %q", words)
				}
			}
			launch(t, "release", "--yes", "--rm", st.URL).exits(0, "")
		})
	}
}

// follow runs a command as a reader would: saying yes if asked, and stopping a daemon once it is at work.
func follow(t *testing.T, home string, args []string) {
	t.Helper()
	if i := slices.Index(args, "--listen"); i >= 0 {
		args[i+1] = "0"
	}
	begin := func() *instance {
		cmd := testbed.Fairlead(t.Context(), os.Getenv(binaryVariable), home, args...)
		cmd.Stdin = strings.NewReader("yes\n")
		return launchCommand(t, cmd)
	}
	switch {
	case args[0] == "apply":
		firstChange(t, begin).exits(0, "Applied as change")
	case args[0] == "run":
		in := begin()
		in.says("verdict=")
		in.stop(syscall.SIGTERM)
	case slices.Contains(args, "--listen"):
		in := begin()
		in.says("Ctrl-C stops")
		in.stop(syscall.SIGTERM)
	default:
		begin().exits(0, "")
	}
}
