package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"fairlead/config"
)

// The limits of a workflow file.
const (
	maxJobs    = 2000
	maxOptions = 32
)

// files measures the commands that need no cluster.
func (b *bench) files() error {
	problem, model := filepath.Join(b.dir, "problem.yaml"), filepath.Join(b.dir, "model.json")
	if err := os.WriteFile(problem, problemFile(10_000), 0o600); err != nil {
		return err
	}
	const small, day = "docs/examples/two-shapes.yaml", "docs/examples/working-day.yaml"
	rows := [][]string{
		{"version", "version"},
		{"solve two-shapes.yaml", "solve", small},
		{"solve, 10,000 queues", "solve", problem},
		{"solve --compare, 10,000 queues", "solve", problem, "--compare"},
		{"simulate two-shapes.yaml", "simulate", small, "--seeds", "1"},
		{"simulate working-day.yaml, stock", "simulate", day, "--seeds", "1", "--policy", "none"},
		{"simulate working-day.yaml, steered", "simulate", day, "--seeds", "1", "--policy", "drfh"},
		{"learn working-day.yaml --records 2000", "learn", day, "--records", "2000", "--model", model},
		{"learn working-day.yaml", "learn", day, "--model", model},
	}
	if corpus := os.Getenv("FAIRLEAD_CORPUS"); corpus != "" {
		pods, swim := corpus+"/traces/alibaba-gpu2023-pods.csv", corpus+"/traces/swim-fb2009.tsv"
		rows = append(rows,
			[]string{"simulate Alibaba --load 2 --interval 5m, steered", "simulate", pods, "--load", "2", "--interval", "5m", "--seeds", "1", "--policy", "drfh"},
			[]string{"simulate SWIM --load 10, stock Fair", "simulate", swim, "--load", "10", "--seeds", "1", "--policy", "none", "--scheduler", "fair"})
	} else {
		fmt.Fprintln(os.Stderr, "FAIRLEAD_CORPUS is not set, so no public trace is simulated")
	}
	for _, row := range rows {
		if err := b.repeat("files", row[0], func() (sample, error) { return b.once(row[1:]...) }); err != nil {
			return err
		}
	}
	return nil
}

func problemFile(queues int) []byte {
	rng, text := rand.New(rand.NewPCG(1, 2)), bytes.NewBufferString("nodes:\n")
	for range shapes {
		fmt.Fprintf(text, "  - {count: 1258, capacity: {vcores: %d, memory: %d}}\n", 16*(1+rng.IntN(6)), 64*(1+rng.IntN(8)))
	}
	text.WriteString("queues:\n")
	for i := range queues {
		fmt.Fprintf(text, "  - {name: %s, weight: %d, task: {vcores: %d, memory: %d}}\n",
			strings.TrimPrefix(queuePath(i), "root."), 1+rng.IntN(4), 1+rng.IntN(8), 1+rng.IntN(32))
	}
	return text.Bytes()
}

// workflowFile makes each job wait for two earlier ones.
func workflowFile(jobs, queues int) []byte {
	rng, text := rand.New(rand.NewPCG(1, 2)), bytes.NewBufferString("name: bench\ndeadline: 24h\nqueues:\n")
	for i := range queues {
		fmt.Fprintf(text, "  - %s\n", queuePath(i))
	}
	text.WriteString("jobs:\n  j0: {runtime: 1m}\n  j1: {runtime: 1m}\n")
	for i := 2; i < jobs; i++ {
		first := rng.IntN(i - 1)
		fmt.Fprintf(text, "  j%d: {after: [j%d, j%d], runtime: %dm, vcores: 8, memory: 16GiB}\n", i, first, first+1+rng.IntN(i-1-first), 1+rng.IntN(20))
	}
	return text.Bytes()
}

// fillJournal writes both files of a journal of the default size, and returns the number of changes.
func fillJournal(from, to string) (id int, err error) {
	text, err := os.ReadFile(filepath.Join(from, "journal.jsonl"))
	if err != nil {
		return 0, err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return 0, err
	}
	intentAndOutcome := bytes.Join(bytes.SplitAfterN(text, []byte("\n"), 3)[:2], nil)
	for _, name := range []string{"journal.1.jsonl", "journal.jsonl"} {
		var file []byte
		for len(file)+len(intentAndOutcome) < config.Default().JournalMiB<<20/2 {
			id++
			file = append(file, bytes.ReplaceAll(intentAndOutcome, []byte(`"id":1,`), fmt.Appendf(nil, `"id":%d,`, id))...)
		}
		if err := os.WriteFile(filepath.Join(to, name), file, 0o600); err != nil {
			return 0, err
		}
	}
	return id, nil
}
