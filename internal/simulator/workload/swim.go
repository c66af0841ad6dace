package workload

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// SWIM gives only the bytes that each job moved. These turn bytes into tasks.
const (
	mapBytes       = 128 << 20
	reduceBytes    = 1 << 30
	bytesPerSecond = 8 << 20
	taskOverhead   = 5 * time.Second
)

func swimColumns() []string {
	return []string{"job", "submit time", "gap", "input bytes", "shuffle bytes", "output bytes"}
}

// isSWIM reports whether one of the first lines is a name followed by five numbers.
func isSWIM(data []byte) bool {
	found := errors.New("found")
	return errors.Is(eachRow(input{bytes.NewReader(head(data)), data}, func(cells []string) error {
		if isSWIMRow(cells) {
			return found
		}
		return nil
	}), found)
}

func isSWIMRow(cells []string) bool {
	return len(cells) >= 6 && !strings.ContainsAny(cells[0], ":[{") && !slices.ContainsFunc(cells[1:6], isText)
}

func isText(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil
}

func (s *Scenario) readSWIM(in input) error {
	var trace jobList
	err := eachRow(in, func(cells []string) error {
		if len(trace.jobs) == 0 && !slices.ContainsFunc(cells[1:], func(cell string) bool { return !isText(cell) }) {
			return nil // A title or a header.
		}
		r := row{cells: cells, columns: swimColumns()}
		if len(cells) < len(r.columns) {
			return fmt.Errorf("%d columns, where SWIM has these: %s", len(cells), strings.Join(r.columns, ", "))
		}
		input, shuffle, output := r.number("input bytes"), r.number("shuffle bytes"), r.number("output bytes")
		job := simulator.Job{Queue: swimQueue(input + shuffle + output), Submit: r.seconds("submit time"), Master: simulator.Size(1, 2)}
		if shuffle == 0 {
			job.Tasks = []simulator.Tasks{swimTasks(0, simulator.Size(1, 2), input+output, mapBytes)}
		} else {
			job.Tasks = []simulator.Tasks{swimTasks(0, simulator.Size(1, 2), input, mapBytes), swimTasks(1, simulator.Size(1, 6), shuffle+output, reduceBytes)}
		}
		return cmp.Or(r.err, trace.add(job, 1))
	})
	if err != nil {
		return err
	}
	s.setTrace(&trace)
	s.assumef("A job has a map (1 vcore, 2 GiB) per 128 MiB read and a reduce (1 vcore, 6 GiB) per GiB shuffled and written; without a shuffle, maps do the writing.")
	s.assumef("A task takes 5 s plus its bytes at 8 MiB/s, give or take a quarter. Jobs that move under 1 GiB go to the queue small, under 100 GiB to medium, the rest to large.")
	s.fallbackNodes = func() { s.sizeCluster(simulator.Size(16, 64), meanLoad) }
	return nil
}

func swimQueue(bytes float64) string {
	switch {
	case bytes < 1<<30:
		return "root.small"
	case bytes < 100<<30:
		return "root.medium"
	}
	return "root.large"
}

func swimTasks(stage int, size yarnclient.Resources, bytes, perTask float64) simulator.Tasks {
	count := max(1, math.Ceil(bytes/perTask))
	length := taskOverhead + time.Duration(bytes/count/bytesPerSecond*float64(time.Second))
	return simulator.Tasks{Stage: stage, Size: size, Count: int(count), Shortest: length * 3 / 4, Longest: length * 5 / 4}
}
