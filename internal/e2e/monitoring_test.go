package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-resty/resty/v2"
)

const monitoring = "../../deploy/monitoring/"

// Every Grafana panel, and every series that an alert reads, must find data in a real Prometheus that scrapes the demo.
func TestMonitoringMatchesTheMetrics(t *testing.T) {
	skipIfShort(t)
	tool(t, monitoring, "promtool", "check", "rules", "alerts.yaml")
	tool(t, monitoring, "promtool", "test", "rules", "alerts_test.yaml")

	dir, demo := t.TempDir(), launch(t, "demo", "--listen", "0", "--log-level", "info").address()
	config := filepath.Join(dir, "prometheus.yaml")
	noError(t, os.WriteFile(config, fmt.Appendf(nil,
		"scrape_configs: [{job_name: fairlead, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", demo), 0o600))
	prometheus := launchCommand(t, exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", filepath.Join(dir, "data"),
		"--web.listen-address", "127.0.0.1:0")).find(`"Listening on".* address=(\S+)\s`)

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	noError(t, json.Unmarshal(sure(os.ReadFile(monitoring+"grafana.json"))(t), &dashboard))
	queries := regexp.MustCompile(`fairlead_\w+|up\{.*\}`).FindAllString(string(sure(os.ReadFile(monitoring+"alerts.yaml"))(t)), -1)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.NewReplacer("$instance", demo, "$__rate_interval", "1m").Replace(target.Expr))
		}
	}
	for _, query := range queries {
		eventually(t, patience, func() error {
			var answer struct{ Data struct{ Result []any } }
			reply, err := resty.New().R().SetResult(&answer).Get("http://" + prometheus + "/api/v1/query?query=" + url.QueryEscape(query))
			if err == nil && len(answer.Data.Result) == 0 {
				err = fmt.Errorf("%s finds nothing: %s", query, reply)
			}
			return err
		})
	}
}
