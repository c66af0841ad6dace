package report

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/console"
	"fairlead/policy"
)

// Solution is one policy's answer to a problem, by name where the solver has indexes.
type Solution struct {
	Policy       policy.Name                   `json:"policy"`
	Resource     string                        `json:"resource,omitempty"`
	SolveSeconds float64                       `json:"solve_seconds"`
	Queues       []solvedQueue                 `json:"queues"`
	Capacity     map[string]float64            `json:"capacity"`
	Use          map[string]float64            `json:"use"`
	Prices       map[string]map[string]float64 `json:"prices,omitempty"`
	Learned      *policy.Check                 `json:"learned,omitempty"`

	problem policy.Problem
}

type solvedQueue struct {
	policy.QueueSummary
	Use       map[string]float64 `json:"use"`
	Placement map[string]float64 `json:"placement"`
	Note      string             `json:"note,omitempty"`
}

// NewSolution names the parts of a result that took so long to find.
func NewSolution(p policy.Problem, result *policy.Allocation, took time.Duration) Solution {
	s := Solution{Policy: result.Policy, Resource: result.Resource, SolveSeconds: took.Seconds(), Learned: result.Learned, problem: p}
	s.Capacity, s.Use = byResource(p, result.Capacity), byResource(p, result.Use)
	for i, q := range result.Queues {
		row := solvedQueue{Use: byResource(p, q.Use), Placement: map[string]float64{}, Note: shareNote(p.Queues[i], q)}
		row.Name, row.Tasks, row.DominantShare = q.Name, q.Tasks, q.DominantShare
		for shape, tasks := range q.TasksByShape {
			if tasks > 0 {
				row.Placement[p.Shapes[shape].Name] = tasks
			}
		}
		s.Queues = append(s.Queues, row)
	}
	s.Prices = map[string]map[string]float64{}
	for shape, prices := range result.Prices {
		s.Prices[p.Shapes[shape].Name] = byResource(p, prices)
	}
	return s
}

// Print writes the shares, and any prices.
func (s Solution) Print(out *console.Printer) {
	printShares(out, s.problem, s)
	printPrices(out, s.problem, s.Prices)
	if s.Learned != nil {
		out.Blank()
		out.Linef("%s", s.Learned)
	}
}

func byResource(p policy.Problem, amounts []float64) map[string]float64 {
	named := make(map[string]float64, len(amounts))
	for r, amount := range amounts {
		named[p.Resources[r]] = amount
	}
	return named
}

// shareNote says what, other than the policy, decided a queue's share.
func shareNote(q policy.Queue, got policy.Share) string {
	const near = 1e-6
	switch {
	case got.Unfit:
		return "its task fits no node"
	case q.MaxShare > 0 && got.DominantShare > q.MaxShare*(1-near):
		return "at its ceiling"
	case q.Task == nil:
		return ""
	case q.MaxTasks == 0:
		return "no demand"
	case got.Tasks > q.MaxTasks*(1-near):
		return "demand met"
	case got.Tasks < q.MinTasks*(1-near):
		return "below its minimum: the minimums do not all fit"
	case got.Tasks < q.MinTasks*(1+near):
		return "at its minimum"
	}
	return ""
}

func printShares(out *console.Printer, p policy.Problem, s Solution) {
	if s.Resource == "" {
		out.Styledf(console.Strong, "Policy %s", s.Policy)
	} else {
		out.Styledf(console.Strong, "Policy %s (maxmin shares %s)", s.Policy, s.Resource)
	}
	out.Blank()
	headings := append([]string{"QUEUE", ">TASKS", ">SHARE"}, resourceHeadings(p)...)
	table := console.NewTable(append(headings, "NOTE")...)
	for _, q := range s.Queues {
		cells := []string{q.Name, formatAmount(q.Tasks), console.Percent(q.DominantShare)}
		for _, name := range p.Resources {
			cells = append(cells, formatAmount(q.Use[name]))
		}
		table.Row(append(cells, q.Note)...)
	}
	inUse := []string{"(in use)", "", ""}
	for _, name := range p.Resources {
		inUse = append(inUse, console.Percent(s.Use[name]/cmp.Or(s.Capacity[name], 1)))
	}
	table.StyledRow(console.Strong, inUse...)
	out.Table(table)
}

func printPrices(out *console.Printer, p policy.Problem, prices map[string]map[string]float64) {
	if len(prices) == 0 {
		return
	}
	out.Headingf("Price of one unit, where the whole cluster is worth 1")
	table := console.NewTable(append([]string{"SHAPE"}, resourceHeadings(p)...)...)
	for _, shape := range p.Shapes {
		cells := []string{shape.Name}
		for _, resource := range p.Resources {
			cells = append(cells, strconv.FormatFloat(prices[shape.Name][resource], 'g', 4, 64))
		}
		table.Row(cells...)
	}
	out.Table(table)
}

func resourceHeadings(p policy.Problem) []string {
	headings := make([]string, len(p.Resources))
	for r, name := range p.Resources {
		headings[r] = ">" + strings.ToUpper(name)
	}
	return headings
}

// formatAmount shows two decimals, unless that would pass a small amount off as nothing.
func formatAmount(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return strconv.FormatFloat(amount, 'g', 2, 64)
	}
	return strconv.FormatFloat(amount, 'f', 2, 64)
}
