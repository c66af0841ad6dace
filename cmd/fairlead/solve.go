package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"fairlead/internal/console"
	"fairlead/internal/learn"
	"fairlead/internal/problem"
	"fairlead/internal/report"
	"fairlead/policy"
)

func (a *app) solveCommand() *cobra.Command {
	var compare bool
	var resource string
	cmd := &cobra.Command{
		Use:   "solve FILE",
		Short: "Work out fair shares for a problem file, with no cluster",
		Long: `Divide the nodes in a problem file among its queues. FILE is JSON or YAML, or - for standard input:

  nodes:
    - {name: big, count: 10, capacity: {vcores: 32, memory: 128}}
  queues:
    - {name: etl, weight: 2, task: {vcores: 1, memory: 8}, max_tasks: 100}
    - {name: ml.train, task: {vcores: 4, memory: 4}}

The policies are drfh, pf, drf, drf-per-node, maxmin, residual, asset and adrf, which needs fairlead learn.`,
		Example: `  fairlead solve cluster.yaml
  fairlead solve cluster.yaml --policy pf --output json
  fairlead solve cluster.yaml --policy maxmin --resource memory
  fairlead solve cluster.yaml --compare`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.readProblem(cmd, args[0])
			if err != nil {
				return err
			}
			p.Resource = cmp.Or(resource, p.Resource)
			if compare {
				return a.compare(cmd, p)
			}
			return a.solve(cmd, p)
		},
	}
	cmd.Flags().BoolVar(&compare, "compare", false, "put all policies side by side")
	cmd.Flags().StringVar(&resource, "resource", "", "`NAME` of the resource that maxmin shares (default: the scarcest)")
	return cmd
}

// readProblem lets --policy override the file's.
func (a *app) readProblem(cmd *cobra.Command, path string) (p policy.Problem, err error) {
	if path == "-" {
		p, err = problem.Read(cmd.InOrStdin())
	} else {
		p, err = problem.Load(path)
	}
	if err == nil && a.policy != "" {
		p.Policy, err = policy.ParseName(a.policy)
	}
	if err != nil || p.Policy != policy.ADRF {
		return p, err
	}
	cfg, err := a.loadConfig()
	if err == nil {
		p.Estimator, err = learn.Load(a.modelPath(cfg))
	}
	return p, err
}

func (a *app) solve(cmd *cobra.Command, p policy.Problem) error {
	start := time.Now()
	result, err := policy.Solve(p)
	if err != nil {
		return err
	}
	solution := report.NewSolution(p, result, time.Since(start))
	return a.print(cmd, solution, solution.Print)
}

// compare prints every policy's answer to a problem, side by side.
func (a *app) compare(cmd *cobra.Command, p policy.Problem) error {
	c, err := policy.Compare(p)
	if err != nil {
		return err
	}
	return a.print(cmd, c, func(out *console.Printer) { report.Report{Printer: out, All: true}.Comparison(c) })
}
