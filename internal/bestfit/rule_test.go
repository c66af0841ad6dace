package bestfit

import (
	"encoding/json"
	"math"
	"os"
	"testing"
)

type decisionCase struct {
	Name       string
	Expected   Decision
	Request    Request
	Node       Node
	Others     []Request `json:"requests"`
	Nodes      []Vector
	Prices     Vector
	Backlogged bool
}

func (c decisionCase) Requests() []Request          { return c.Others }
func (c decisionCase) AvailableResources() []Vector { return c.Nodes }

// The plug-in's RuleTest runs the same file.
func TestDecisionCases(t *testing.T) {
	var file struct {
		Rule      Rule
		Decisions []decisionCase
		Biases    []struct {
			Bias, Turnovers, Expected float64
			RelativeShare             float64 `json:"relative_share"`
		}
	}
	text, err := os.ReadFile("../../deploy/plugin/src/test/resources/decision-cases.json")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil || len(file.Decisions) == 0 || len(file.Biases) == 0 {
		t.Fatalf("no cases were read: %v", err)
	}
	for _, c := range file.Decisions {
		rule := file.Rule
		if rule.Backlogged = c.Backlogged; c.Prices != nil {
			rule.Prices = c.Prices
		}
		if actual := rule.Decide(&c.Request, &c.Node, c); actual != c.Expected {
			t.Errorf("%s: got %s, expected %s", c.Name, actual, c.Expected)
		}
	}
	for _, c := range file.Biases {
		if actual := file.Rule.UpdateBias(c.Bias, c.RelativeShare, c.Turnovers); math.Abs(actual-c.Expected) > 1e-9 {
			t.Errorf("%+v: got bias %g", c, actual)
		}
	}
}
