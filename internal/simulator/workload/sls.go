package workload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/limit"
	"fairlead/internal/simulator"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// The sizes that Hadoop's Scheduler Load Simulator uses where a trace gives none.
func slsContainer() yarnclient.Resources { return simulator.Size(1, 1) }
func slsNode() yarnclient.Resources      { return simulator.Size(10, 10) }

// eachObject decodes JSON objects that follow one another, as Hadoop writes them, or that form one array.
func eachObject[T any](in input, maxValues int, visit func(T) error) error {
	text := limit.JSON{MaxBytes: maxFileSize, MaxRecordBytes: maxObjectSize, MaxValues: maxValues, MaxItems: maxJobs}.NewReader(in)
	decoder := json.NewDecoder(text)
	if bytes.HasPrefix(bytes.TrimSpace(in.head), []byte("[")) {
		if _, err := decoder.Token(); err != nil {
			return err
		}
	}
	count := 1
	for ; decoder.More(); count++ {
		var object T
		err := decoder.Decode(&object)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the file ends in the middle of it")
		} else if err == nil {
			err = visit(object)
		}
		if err != nil {
			return fmt.Errorf("object %d: %w", count, err)
		}
	}
	rest, err := io.ReadAll(io.LimitReader(io.MultiReader(decoder.Buffered(), text), headLength))
	if rest = bytes.TrimSpace(rest); len(rest) > 0 && string(rest) != "]" {
		return fmt.Errorf("stray text %.20q after object %d", rest, count-1)
	}
	return err
}

// fields is an SLS object, in which numbers may be quoted. It keeps the first fault found in it.
type fields struct {
	values map[string]any
	err    *error
}

func (f fields) failf(format string, args ...any) {
	if *f.err == nil {
		*f.err = fmt.Errorf(format, args...)
	}
}

func (f fields) has(key string) bool { return f.values[key] != nil }

func (f fields) text(key string) string {
	if !f.has(key) {
		return ""
	}
	return fmt.Sprint(f.values[key])
}

func (f fields) number(key string, absent int64) int64 {
	if !f.has(key) {
		return absent
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(f.text(key)), 64)
	if err != nil || !(number >= 0 && number < 1<<43) {
		f.failf("%s is %.40q, which is not a number in range", key, f.text(key))
		return absent
	}
	if number != math.Trunc(number) && !strings.HasSuffix(key, ".ms") {
		f.failf("%s is %.40q; write a whole number, without thousands separators", key, f.text(key))
	}
	return int64(number)
}

func (f fields) list(key string) []fields {
	items, _ := f.values[key].([]any)
	list := make([]fields, len(items))
	for i, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			f.failf("item %d of %s is not an object", i+1, key)
		}
		list[i] = fields{values, f.err}
	}
	return list
}

// size reads the keys that name a resource after a prefix. Custom resources are known by the slash in their names.
func (f fields) size(prefix string, size yarnclient.Resources) yarnclient.Resources {
	size.MemoryMB = f.number(prefix+yarnclient.Memory, size.MemoryMB)
	size.VCores = f.number(prefix+yarnclient.VCores, size.VCores)
	for key := range f.values {
		if name, found := strings.CutPrefix(key, prefix); found && strings.Contains(name, "/") {
			if size = withAmount(size, name, f.number(key, 0)); len(size.Other) > maxResources {
				f.failf("there are more than the limit of %d custom resources", maxResources)
				break
			}
		}
	}
	return size
}

func (f fields) milliseconds(key string, amount int64) time.Duration {
	d, err := span(float64(amount), time.Millisecond)
	if err != nil {
		f.failf("%s: %w", key, err)
	}
	return d
}

func (s *Scenario) readSLS(in input) error {
	var trace jobList
	var nodes int64
	err := eachObject(in, maxSLSValues, func(values map[string]any) (err error) {
		object := fields{values, &err}
		nodes += min(object.number("num.nodes", 0), simulator.MaxNodes+1)
		if object.has("num.nodes") && !object.has("job.tasks") {
			return err
		}
		job, copies := slsJob(object, &trace), max(object.number("job.count", 1), 1)
		if err != nil {
			return err
		}
		return trace.add(job, int(min(copies, maxJobs+1)))
	})
	if err != nil {
		return err
	}
	s.setTrace(&trace)
	s.assumef("Masters and containers without a size take 1 vcore and 1 GiB. Reduces are asked for once all maps have finished. Hosts are not preferred.")
	s.slsNodes(int(nodes) + len(trace.hosts))
	return nil
}

func (s *Scenario) slsNodes(count int) {
	s.fallbackNodes = func() {
		if count == 0 {
			s.sizeCluster(slsNode(), meanLoad)
			return
		}
		s.Cluster.Nodes = []simulator.NodeGroup{{Name: "node", Count: count, Size: slsNode()}}
		s.assumef("The trace names %d nodes, and each has %s as in SLS; --nodes gives others.", count, amount.Describe(slsNode()))
	}
}

func slsJob(object fields, trace *jobList) simulator.Job {
	job := simulator.Job{
		Queue: fullPath(object.text("job.queue.name")), User: object.text("job.user"),
		Submit: time.Duration(object.number("job.start.ms", 0)) * time.Millisecond, Master: object.size("am.", slsContainer()),
	}
	if label := object.text("job.label.expression"); label != "" {
		job.Label = &label
	}
	for _, task := range object.list("job.tasks") {
		if host := task.text("container.host"); host != "" {
			trace.addHost(host)
		}
		length := task.number("container.duration.ms", task.number("duration.ms", 0))
		if length == 0 && task.has("container.start.ms") {
			length = task.number("container.end.ms", 0) - task.number("container.start.ms", 0)
		}
		if length <= 0 {
			task.failf("a task needs container.duration.ms, or a container.end.ms after its container.start.ms")
		}
		tasks := simulator.Tasks{
			Size: task.size("container.", slsContainer()), Count: int(min(max(task.number("count", 1), 1), maxTasks)),
			Delay:    task.milliseconds("container.request.delay", task.number("container.request.delay", 0)),
			Shortest: task.milliseconds("a task's duration", length),
		}
		if strings.EqualFold(task.text("container.type"), "reduce") {
			tasks.Stage = 1
		}
		job.Tasks = appendTasks(job.Tasks, tasks)
	}
	if len(job.Tasks) == 0 {
		object.failf("job.tasks lists no task")
	}
	return job
}

// appendTasks adds tasks of a fixed length to a job. Single ones of the same kind become one request, as in YARN.
func appendTasks(list []simulator.Tasks, tasks simulator.Tasks) []simulator.Tasks {
	if tasks.Count > 1 {
		return append(list, tasks)
	}
	for i := len(list) - 1; i >= max(0, len(list)-8); i-- {
		like := &list[i]
		if like.Durations != nil && like.Stage == tasks.Stage && like.Delay == tasks.Delay && like.Size.Equal(tasks.Size) {
			like.Count, like.Durations = like.Count+1, append(like.Durations, tasks.Shortest)
			return list
		}
	}
	tasks.Durations = []time.Duration{tasks.Shortest}
	return append(list, tasks)
}

// readTopology reads an SLS node file. YARN allows a node one label, so only the first is kept.
func readTopology(in input) (groups []simulator.NodeGroup, labels []yarnclient.Label, err error) {
	var nodes nodeList
	err = eachObject(in, maxSLSValues, func(values map[string]any) (err error) {
		for _, node := range (fields{values, &err}).list("nodes") {
			first, _, _ := strings.Cut(node.text("labels"), ",")
			name, options, _ := strings.Cut(strings.ReplaceAll(first, " ", ""), "(")
			if name != "" && !slices.ContainsFunc(labels, func(l yarnclient.Label) bool { return l.Name == name }) {
				labels = append(labels, yarnclient.Label{Name: name, Exclusive: !strings.EqualFold(options, "exclusive=false)")})
			}
			if len(labels) > queues.MaxPartitions {
				return fmt.Errorf("there are more than the limit of %d labels", queues.MaxPartitions)
			}
			if err := nodes.add(node.size("", slsNode()), name); err != nil {
				return err
			}
		}
		return err
	})
	return nodes.groups, labels, err
}
