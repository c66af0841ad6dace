package workload_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"fairlead/internal/simulator/workload"
)

// repeatReader gives one text without end.
type repeatReader struct {
	text   string
	offset int
}

func (r *repeatReader) Read(buffer []byte) (n int, _ error) {
	for n < len(buffer) {
		copied := copy(buffer[n:], r.text[r.offset:])
		n, r.offset = n+copied, (r.offset+copied)%len(r.text)
	}
	return n, nil
}

func makeEndless(start, repeated string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &repeatReader{text: repeated})
}

const synthTemplate = `{"num_nodes":10,"num_jobs":%d,"workloads":[{"queue_name":"a","time_distribution":[{"time":0,"weight":1}],
	"job_classes":[{"class_weight":1,"tasks":[%s{"count":{"val":100},"time":{"val":1000,"std":300}}]}]}]}`

// An endless input can be refused only by a limit that is checked while reading.
func TestLimitsAreCheckedWhileReading(t *testing.T) {
	const slsJob = `{"job.start.ms":0,"job.count":%d,"job.queue.name":%q,"job.tasks":[{"container.duration.ms":1000}]}`
	for name, test := range map[string]struct {
		input    io.Reader
		expected string
	}{
		"SWIM rows":          {makeEndless("", "j\t1\t1\t1\t0\t1\n"), "limit of 1000000 jobs"},
		"Alibaba pods":       {makeEndless("cpu_milli,memory_mib,num_gpu,creation_time,deletion_time\n", "1,1,1,1,2\n"), "limit of 320 MiB"},
		"one row":            {makeEndless("j\t1\t1\t1\t0\t1\n\"", "\t"), "row is longer than the limit of 1 MiB"},
		"SLS copies":         {strings.NewReader(fmt.Sprintf(slsJob, 5_000_000, "a")), "limit of 1000000 jobs"},
		"SLS tasks":          {makeEndless(`{"job.tasks":[`, "{},"), "limit of 2000000 values"},
		"SLS queue depth":    {strings.NewReader(fmt.Sprintf(slsJob, 1, strings.Repeat("a.", 1000)+"a")), "limit of 1024 bytes"},
		"synthetic jobs":     {strings.NewReader(fmt.Sprintf(synthTemplate, 5_000_000, "")), "limit of 1000000 jobs"},
		"synthetic tasks":    {strings.NewReader(fmt.Sprintf(synthTemplate, 100_000, strings.Repeat("{},", 100))), "limit of 320 MiB"},
		"Rumen nesting":      {makeEndless(`{"jobID":"a","x":`, "["), "nested deeper than the limit of 100"},
		"snapshot":           {makeEndless(`{"fairlead_snapshot":1,"apps":[`, "{},"), "limit of 1000000 items"},
		"recording":          {makeEndless(`{"recording":1,"apps":[`, "{},"), "limit of 1000000 items"},
		"scenario size":      {makeEndless("jobs:\n", "  - {queue: a}\n"), "limit of 16 MiB"},
		"scenario entries":   {strings.NewReader("jobs: [" + strings.Repeat("a,", 3_000_000) + "]"), "limit of 2000000 entries"},
		"scenario's aliases": {strings.NewReader("jobs: [&a {tasks: [" + strings.Repeat("{},", 2000) + "]}" + strings.Repeat(",*a", 2000) + "]"), "limit of 2000000 entries"},
	} {
		if _, err := workload.Read("input", test.input, workload.WhatIf{}); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s: got %.300v, expected %q", name, err, test.expected)
		}
	}
}

func TestSyntheticJobsShareDurations(t *testing.T) {
	const jobCount, maxBytesPerJob = 20_000, 500
	s := read(t, fmt.Sprintf(synthTemplate, jobCount, ""), workload.WhatIf{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	jobs := s.Config(1).Jobs
	runtime.ReadMemStats(&after)
	if perJob := (after.TotalAlloc - before.TotalAlloc) / jobCount; perJob > maxBytesPerJob {
		t.Errorf("a job takes %d bytes, expected at most %d", perJob, maxBytesPerJob)
	}
	meanSeconds := 0.0
	for _, job := range jobs {
		meanSeconds += job.Tasks[0].MeanLength().Seconds() / jobCount
	}
	if meanSeconds < 0.98 || meanSeconds > 1.02 {
		t.Errorf("the mean duration is %v s, expected 1", meanSeconds)
	}
}

func TestScenarioNumbersAreUnambiguous(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(sample(t, "scenario.yaml"), from, to, 1) }
	for _, count := range []string{"10", "010", `"10"`, "'010'", "10.0", "1e1", "1_0", "0xA"} {
		if got := read(t, edit("count: 4", "count: "+count), workload.WhatIf{}).Cluster.Nodes[0].Count; got != 10 {
			t.Errorf("count %s is read as %d, expected 10", count, got)
		}
	}
	for _, test := range []struct{ from, to, expected string }{
		{"memory: 16", "memory: 1,024", `line 4: nodes[0].capacity.memory: "1,024" has a comma`},
		{"memory: 16", "memory: 12,5", `"12,5" has a comma`},
		{"memory: 16", `memory: "12,5"`, `"12,5" has a comma`},
		{"memory: 16", "memory: 16, gpu", "capacity.gpu: has no value"},
		{"count: 4", "count: 1.024", `nodes[0].count: "1.024" is not a whole number`},
		{"count: 4", "count: 1.000", `"1.000" is not a whole number`},
		{"count: 4", "count: 1,000", `"1,000" has a comma`},
		{"count: 40", "count: 0", "jobs[0]: tasks[0]: count is 0"},
		{"count: 40", "count: ", "tasks[0].count: has no value"},
		{"weight: 3", "weight: .inf", `".inf" is not a number`},
		{"\n  root.day.maximum-capacity: 60", " {root.day.maximum-capacity: 12,5}", `"12,5" has a comma`},
		{"\n  root.day.maximum-capacity: 60", " {root.queues: day,night}", "settings.night: has no value"},
		{"jobs:", "jobs: []\n---\njobs:", "a second YAML document"},
	} {
		_, err := workload.Read("input", strings.NewReader(edit(test.from, test.to)), workload.WhatIf{})
		if err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%q: got %v, expected %q", test.to, err, test.expected)
		}
	}
}
