package config

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"fairlead/internal/connect"
	"fairlead/internal/console"
	"fairlead/internal/planner"
)

//go:embed starter.yaml.tmpl
var starterTemplate string

// Starter returns a commented fairlead.yaml for a cluster, which changes no default until it is edited.
func Starter(connection connect.Options, state string, queues []planner.QueuePlan) (string, error) {
	// A pasted URL may end in a login token, which is never sent and must not be saved.
	connection.RM = slices.Clone(connection.RM)
	for i, address := range connection.RM {
		if end := strings.IndexAny(address, "?#"); end >= 0 {
			connection.RM[i] = address[:end]
		}
	}
	var given strings.Builder
	encoder := yaml.NewEncoder(&given)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Connection connect.Options `yaml:"connection"`
		State      string          `yaml:"state,omitempty"`
	}{connection, state})
	if err != nil {
		return "", err
	}
	var leaves []planner.QueuePlan
	for _, q := range queues {
		if q.Partition == "" {
			leaves = append(leaves, q)
		}
	}
	layout, err := template.New("").Funcs(template.FuncMap{"quote": strconv.Quote, "percent": console.Percent}).Parse(starterTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = layout.Execute(&text, map[string]any{"Given": given.String(), "HasState": state != "", "Queues": leaves, "Default": Default()})
	return text.String(), err
}
