// Papers reruns the experiments of the papers behind fairlead's policies, and writes docs/papers.md with its plots.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/chart"
	"fairlead/queues"
)

//go:embed page.md.tmpl
var pageSource string

// section is what one paper's experiments give the page.
type section struct {
	Claims []claim
	// Tables holds rows of cells, headings first.
	Tables map[string][][]string
	Charts map[string]chart.Chart
}

type claim struct{ Claim, Result, Verdict string }

func newSection() section {
	return section{Tables: map[string][][]string{}, Charts: map[string]chart.Chart{}}
}

func (s *section) judge(text string, holds bool, format string, args ...any) {
	verdict := "**does not reproduce**"
	if holds {
		verdict = "reproduces"
	}
	s.Claims = append(s.Claims, claim{text, fmt.Sprintf(format, args...), verdict})
}

func (s *section) row(table string, cells ...string) {
	s.Tables[table] = append(s.Tables[table], cells)
}

// bareCluster has nodes and queues, and leaves all scheduling to the caller.
func bareCluster(nodes []simulator.NodeGroup, users int) (*simulator.Cluster, []string, error) {
	paths, list := make([]string, users), make([]simulator.Weighted, users)
	for i := range list {
		paths[i] = fmt.Sprint("root.u", i)
		list[i] = simulator.Weighted{Path: paths[i], Weight: 1}
	}
	cluster, err := simulator.New(simulator.Config{Nodes: nodes, Settings: simulator.Elastic(queues.Capacity, list...)})
	return cluster, paths, err
}

func random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func main() {
	traces := flag.String("traces", "", "folder with alibaba-gpu2023-pods.csv, alibaba-gpu2023-nodes.csv and google2011-machine-shapes.csv")
	docs := flag.String("docs", "docs", "folder to write to")
	flag.Parse()
	if err := reproduce(*traces, *docs); err != nil {
		fmt.Fprintln(os.Stderr, "papers:", err)
		os.Exit(1)
	}
}

func reproduce(traces, docs string) error {
	shapes, err := readShapes(traces)
	if err != nil {
		return fmt.Errorf("%w; docs/papers.md says which traces are needed", err)
	}
	var page struct {
		Fog, PF, Residual section
		Learned, Forecast section
		MultiLevel        section
		Machine           string
	}
	var group errgroup.Group
	group.Go(func() (err error) { page.Fog, err = fogSection(shapes); return err })
	group.Go(func() (err error) { page.PF, err = completionSection(); return err })
	group.Go(func() error { page.MultiLevel = multiLevelSection(multiLevelRuns); return nil })
	if err := group.Wait(); err != nil {
		return err
	}
	// This one is timed, so it runs alone.
	if page.Residual, err = residualSection(); err != nil {
		return err
	}
	if page.Learned, err = learnedSection(context.Background(), traces); err != nil {
		return err
	}
	if page.Forecast, err = forecastSection(context.Background()); err != nil {
		return err
	}
	page.Machine = fmt.Sprintf("%d cores, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	layout, err := template.New("page").Option("missingkey=error").Funcs(template.FuncMap{"table": markdownTable}).Parse(pageSource)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := errors.Join(layout.Execute(&text, page), drawCharts(filepath.Join(docs, "papers"), page.Fog, page.PF, page.Residual)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(docs, "papers.md"), text.Bytes(), 0o644) //nolint:gosec // A page of the manual.
}

func drawCharts(folder string, sections ...section) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for _, s := range sections {
		for name, c := range s.Charts {
			svg, err := c.SVG()
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, name+".svg"), svg, 0o644) //nolint:gosec // A plot in the manual.
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func markdownTable(rows [][]string) string {
	var lines []string
	for i, row := range rows {
		if lines = append(lines, "| "+strings.Join(row, " | ")+" |"); i == 0 {
			lines = append(lines, "|---"+strings.Repeat("|--:", len(row)-1)+"|")
		}
	}
	return strings.Join(lines, "\n")
}
