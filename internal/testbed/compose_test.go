package testbed

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated files of deploy/compose")

// TestComposeFiles keeps deploy/compose the same cluster as Mini.
func TestComposeFiles(t *testing.T) {
	const dir = "../../deploy/compose/generated"
	files := composeFiles(Mini().withDefaults())
	if *update {
		if err := writeFiles(dir, files); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range files {
		path := filepath.Join(dir, name)
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s is stale; run make compose-files:\n%s", path, diff)
		}
	}
}

// composeFiles adds to the shared settings only what follows from running in containers.
func composeFiles(o Options) map[string]string {
	const hdfs = "hdfs://namenode:8020"
	classpath := "/opt/hadoop/etc/hadoop"
	for _, part := range []string{"common", "hdfs", "yarn"} {
		classpath += fmt.Sprintf(",/opt/hadoop/share/hadoop/%s/*,/opt/hadoop/share/hadoop/%[1]s/lib/*", part)
	}
	files := map[string]string{"nodemanagers.yaml": composeNodeManagers(o.NodeManagers)}
	for name, settings := range map[string]Properties{
		"core-site.xml":          {"fs.defaultFS": hdfs},
		"hdfs-site.xml":          sharedHDFSSite(),
		"capacity-scheduler.xml": o.capacitySite(),
		"yarn-site.xml": o.sharedYarnSite().with(Properties{
			rmPrefix + "hostname":                "resourcemanager",
			rmPrefix + "bind-host":               "0.0.0.0",
			rmPrefix + "fs.state-store.uri":      "file:///tmp/rm-state",
			"yarn.node-labels.fs-store.root-dir": hdfs + "/node-labels",
			"yarn.application.classpath":         classpath,
		}),
	} {
		files[name] = strings.Replace(settings.XML(), "\n", "\n<!-- "+generatedNotice+" -->\n", 1)
	}
	return files
}

const generatedNotice = `Written by "make compose-files" from internal/testbed. Do not edit.`

func composeNodeManagers(sizes []Size) string {
	var text strings.Builder
	text.WriteString("# " + generatedNotice + "\nservices:\n")
	for i, size := range sizes {
		fmt.Fprintf(&text, `  nodemanager%d:
    extends: {file: ../hadoop.yaml, service: hadoop}
    hostname: nodemanager%[1]d
    command: [yarn, nodemanager, %s]
    depends_on:
      resourcemanager: {condition: service_healthy}
`, i+1, strings.Join(size.declaration().flags(), ", "))
	}
	return text.String()
}
