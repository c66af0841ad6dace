package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"fairlead/internal/must"
	"fairlead/queues"
)

const awkwardCapacity = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Équipe données -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
	<property><name>share</name><value>20</value></property>
	<property><name>yarn.scheduler.capacity.root.queues</name><value>a,b,c,d,e,f</value></property>
	<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>99</value></property>
	<property>
		<name>
			yarn.scheduler.capacity.root.a.capacity
		</name>
		<value>20.0<!-- was 99 --></value><!-- the last one wins -->
	</property>
	<property name='yarn.scheduler.capacity.root.b.capacity' value='2&#48;'/>
	<property><name>yarn.scheduler.capacity.root.c.capacity</name><value><![CDATA[20]]></value><final>true</final></property>
	<property><name>yarn.scheduler.capacity.root.d.capacity</name><value>${share}</value></property>
	<property><name>yarn.scheduler.capacity.root.e.capacity</name><value>
		10
	</value></property>
	<property><name>yarn.scheduler.capacity.root.e.accessible-node-labels</name><value> </value></property>
	<property><name>yarn.scheduler.capacity.root.a.user-limit-factor</name><value/></property>
	<xi:include href="team.xml"/>
	<!-- the end --></configuration>`

const includedCapacity = `<configuration>
  <property><name>yarn.scheduler.capacity.root.f.capacity</name><value>10</value></property>
</configuration>`

const awkwardFair = `<?xml version="1.0" encoding="UTF-8"?>
<allocations >
	<!-- Équipe données -->
	<pool name='a' ><weight> 2.0 <!-- was 3 --></weight><unknown x="1"/></pool>
	<queue name="b" />
	<queue name="c"><weight>1</weight><weight><![CDATA[4]]></weight></queue>
	<queue name="d"></queue>
	<queue
		name="e" type="parent"/>
	<queue name="f"><queue name="x"><maxAMShare>&#48;.3</maxAMShare></queue></queue>
</allocations>`

// encodings saves UTF-8 text in the ways that editors do.
func encodings() map[string]func(string) []byte {
	return map[string]func(string) []byte{
		"plain":        func(text string) []byte { return []byte(text) },
		"BOM and CRLF": func(text string) []byte { return []byte("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")) },
		"Latin-1": func(text string) (raw []byte) {
			for _, r := range strings.Replace(text, "UTF-8", "ISO-8859-1", 1) {
				raw = append(raw, byte(r))
			}
			return raw
		},
		"UTF-16": func(text string) (raw []byte) {
			for _, unit := range utf16.Encode([]rune("\ufeff" + strings.Replace(text, "UTF-8", "UTF-16", 1))) {
				raw = append(raw, byte(unit), byte(unit>>8))
			}
			return raw
		},
	}
}

type fataler interface{ Fatalf(string, ...any) }

// steerFile edits a file on disk, and checks that it then holds the overlay and nothing else new.
func steerFile(t fataler, f format, scheduler queues.Scheduler, path string, o queues.Overlay) {
	raw := must.Get(os.ReadFile(path))
	live := must.Get(f.parse(path, raw))
	changes := must.Get(queues.Reconcile(scheduler, live, o, "me"))
	for _, r := range must.Get(f.edit(path, raw, changes)) {
		must.Get(0, os.WriteFile(r.path, r.after, 0o600))
	}
	raw = must.Get(os.ReadFile(path))
	if diff := cmp.Diff(live.With(changes), must.Get(f.parse(path, raw))); diff != "" {
		t.Fatalf("%s\n%s", diff, raw)
	}
}

func drawOverlay(t *rapid.T, paths []string, values map[string][]string) queues.Overlay {
	o := queues.Overlay{}
	for _, path := range paths {
		for _, property := range []string{"capacity", "user-limit-factor", "accessible-node-labels", "weight", "maxRunningApps"} {
			if values[property] != nil && rapid.Bool().Draw(t, "set") {
				o.Set(path, property, rapid.SampledFrom(values[property]).Draw(t, property))
			}
		}
	}
	return o
}

func TestReleaseIsByteForByte(t *testing.T) {
	dir := t.TempDir()
	path, included := filepath.Join(dir, "scheduler.xml"), filepath.Join(dir, "team.xml")
	paths := []string{"root.a", "root.b", "root.c", "root.d", "root.e", "root.f"}
	fairValues := map[string][]string{"weight": {"0.5", "2", "4"}, "maxRunningApps": {"3", "8"}}
	for name, test := range map[string]struct {
		format    format
		scheduler queues.Scheduler
		text      string
		paths     []string
		values    map[string][]string
	}{
		"capacity": {capacityFile{}, queues.Capacity, awkwardCapacity, paths, map[string][]string{
			"capacity": {"5", "12.5", "20"}, "user-limit-factor": {"2", "7"}, "accessible-node-labels": {"", "x", `<'&">`},
		}},
		"fair":              {fairFile{}, queues.Fair, awkwardFair, append(paths, "root.f.x", "root.e.new", "root.new.deep"), fairValues},
		"fair with no body": {fairFile{}, queues.Fair, "<allocations/>", paths[:2], fairValues},
		"fair under root":   {fairFile{}, queues.Fair, `<allocations><queue name="root"/></allocations>`, paths[:2], fairValues},
	} {
		for encoding, encode := range encodings() {
			t.Run(name+"/"+encoding, rapid.MakeCheck(func(t *rapid.T) {
				must.Get(0, os.WriteFile(path, encode(test.text), 0o600))
				must.Get(0, os.WriteFile(included, []byte(includedCapacity), 0o600))
				for range rapid.IntRange(1, 3).Draw(t, "rounds") {
					steerFile(t, test.format, test.scheduler, path, drawOverlay(t, test.paths, test.values))
				}
				steerFile(t, test.format, test.scheduler, path, nil)
				got := string(must.Get(os.ReadFile(path))) + string(must.Get(os.ReadFile(included)))
				if diff := cmp.Diff(string(encode(test.text))+includedCapacity, got); diff != "" {
					t.Fatal(diff)
				}
			}))
		}
	}
}

func TestVersion1FilesAreReleased(t *testing.T) {
	for name, f := range map[queues.Scheduler]format{queues.Capacity: capacityFile{}, queues.Fair: fairFile{}} {
		path := filepath.Join(t.TempDir(), "scheduler.xml")
		must.Get(0, os.WriteFile(path, must.Get(os.ReadFile("testdata/"+string(name)+"-steered-v1.xml")), 0o600))
		steerFile(t, f, name, path, nil)
		if diff := cmp.Diff(string(must.Get(os.ReadFile("testdata/"+string(name)+".xml"))), string(must.Get(os.ReadFile(path)))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAQueueFilledInWhileSteeredStays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fair.xml")
	must.Get(0, os.WriteFile(path, []byte("<allocations>\n</allocations>"), 0o600))
	steerFile(t, fairFile{}, queues.Fair, path, queues.Overlay{"root.ann": {"weight": "2"}})
	must.Get(0, os.WriteFile(path, []byte(strings.Replace(string(must.Get(os.ReadFile(path))), ">2<", ">5<", 1)), 0o600))
	raw := must.Get(os.ReadFile(path))
	release := must.Get(queues.Reconcile(queues.Fair, must.Get(fairFile{}.parse(path, raw)), nil, ""))
	want := "<allocations>\n  <queue name=\"ann\">\n    <weight>5</weight>\n  </queue>\n</allocations>"
	if diff := cmp.Diff(want, string(must.Get(fairFile{}.edit(path, raw, release))[0].after)); diff != "" {
		t.Error(diff)
	}
}

// roundTrip steers every queue of a valid file and releases it. It reports whether the file was valid.
func roundTrip(t *testing.T, raw []byte) bool {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scheduler.xml")
	must.Get(0, os.WriteFile(path, raw, 0o600))
	scheduler, settings, err := ReadFile(path)
	if err != nil {
		return false
	}
	tree, err := queues.NewTree(scheduler, settings, queues.Cluster{})
	if err != nil {
		return false
	}
	o := queues.Overlay{}
	for _, parent := range tree.All() {
		fractions := map[string]float64{}
		for i, child := range parent.Children {
			fractions[child.Path] = float64(i + 1)
		}
		if tree.Divide(o, parent, "", fractions) != nil {
			return false
		}
	}
	f := map[queues.Scheduler]format{queues.Capacity: capacityFile{}, queues.Fair: fairFile{}}[scheduler]
	if _, err := f.edit(path, raw, must.Get(queues.Reconcile(scheduler, settings, o, "me"))); err != nil {
		return false
	}
	steerFile(t, f, scheduler, path, o)
	steerFile(t, f, scheduler, path, nil)
	if diff := cmp.Diff(string(raw), string(must.Get(os.ReadFile(path)))); diff != "" {
		t.Error(diff)
	}
	return true
}

func TestCorpusFilesSurviveSteering(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is unset")
	}
	steered := 0
	for _, file := range must.Get(filepath.Glob(filepath.Join(corpus, "*", "*.xml"))) {
		if roundTrip(t, must.Get(os.ReadFile(file))) {
			steered++
		}
	}
	if t.Logf("%d files steered and released", steered); steered == 0 {
		t.Error("no file was valid")
	}
}

func FuzzSchedulerFile(f *testing.F) {
	f.Add([]byte(awkwardFair))
	f.Add([]byte(strings.NewReplacer(`<xi:include href="team.xml"/>`, "", "\t10\n", "\t20\n").Replace(awkwardCapacity)))
	f.Fuzz(func(t *testing.T, raw []byte) {
		// Includes would read other files, and text that looks like fairlead's own is rightly removed on release.
		if text := string(raw); !strings.Contains(text, "include") && !strings.Contains(text, "fairlead") {
			roundTrip(t, raw)
		}
	})
}
