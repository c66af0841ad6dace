package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fairlead/internal/strict"
	"fairlead/policy"
)

const maxCount = 1_000_000_000_000

// file is the format. The max tags repeat MaxShapes, MaxQueues and MaxResources.
type file struct {
	Version  int         `yaml:"version"`
	Policy   string      `yaml:"policy" max:"1024"`
	Resource string      `yaml:"resource" max:"1024"`
	Nodes    []fileShape `yaml:"nodes" strict:"required" max:"20000"`
	Queues   []fileQueue `yaml:"queues" strict:"required" max:"100000"`
}

type fileShape struct {
	Name     string  `yaml:"name" max:"1024"`
	Count    *int    `yaml:"count" strict:"nonnull"`
	Capacity amounts `yaml:"capacity" strict:"required" max:"16"`
}

type fileQueue struct {
	Name     string   `yaml:"name" strict:"required" max:"1024"`
	Task     amounts  `yaml:"task" max:"16"`
	Weight   *float64 `yaml:"weight"`
	MinTasks float64  `yaml:"min_tasks"`
	MaxTasks *float64 `yaml:"max_tasks"`
	MaxShare *float64 `yaml:"max_share"`
	Policy   string   `yaml:"policy" max:"1024"`
}

// amounts is a node's capacity or a task, by resource name. It is nil if absent.
type amounts map[string]float64

// location is one entry of a list in the file. Its key is formatted only for a fault.
type location struct {
	decoder *strict.Decoder
	list    string
	index   int
}

func (l location) failf(field, format string, args ...any) {
	l.decoder.Check(false, fmt.Sprintf("%s[%d]%s", l.list, l.index, field), format, args...)
}

// resourceIndex treats resource names that differ only in letter case as one, spelt as first seen.
type resourceIndex struct {
	names []string
	// bySpelling is an index into names.
	bySpelling map[string]int
}

func (f *file) toProblem(d *strict.Decoder) policy.Problem {
	d.Check(f.Version == 1, "version", "is %d, and this fairlead reads version 1", f.Version)
	d.Check(len(f.Nodes) > 0, "nodes", "expected a list of at least one entry")
	d.Check(len(f.Queues) > 0, "queues", "expected a list of at least one entry")
	d.Check(len(f.Nodes)*len(f.Queues) <= MaxPairs, "queues", "%d queues times %d node shapes is over the limit of %d", len(f.Queues), len(f.Nodes), MaxPairs)
	resources := f.indexResources(d)
	if d.Err() != nil {
		return policy.Problem{}
	}
	name, err := parsePolicy(f.Policy)
	d.Check(err == nil, "policy", "%v", err)
	p := policy.Problem{
		Policy: name, Resource: strings.TrimSpace(f.Resource), Resources: resources.names,
		Shapes: make([]policy.Shape, len(f.Nodes)), Queues: make([]policy.Queue, len(f.Queues)),
	}
	if i := resources.find(p.Resource); i >= 0 {
		p.Resource = p.Resources[i]
	}
	named := map[string]bool{}
	for i, written := range f.Nodes {
		at := location{d, "nodes", i}
		if p.Shapes[i] = written.toShape(at, resources); named[p.Shapes[i].Name] {
			at.failf(".name", "%q is the name of an earlier shape", p.Shapes[i].Name)
		}
		named[p.Shapes[i].Name] = true
	}
	for i, written := range f.Queues {
		p.Queues[i] = written.toQueue(location{d, "queues", i}, resources)
	}
	checkParents(d, p.Queues)
	return p
}

func (r resourceIndex) find(spelling string) int {
	return slices.IndexFunc(r.names, func(name string) bool { return strings.EqualFold(name, spelling) })
}

// indexResources puts the names in alphabetical order.
func (f *file) indexResources(d *strict.Decoder) resourceIndex {
	r := resourceIndex{bySpelling: map[string]int{}}
	add := func(at location, field string, written amounts) {
		var unseen []string
		for spelling := range written {
			if _, seen := r.bySpelling[spelling]; !seen {
				unseen = append(unseen, spelling)
			}
		}
		slices.Sort(unseen)
		for _, spelling := range unseen {
			if r.find(spelling) < 0 {
				if len(r.names) == MaxResources {
					at.failf(field+spelling, "over the limit of %d resources", MaxResources)
					continue
				}
				r.names = append(r.names, spelling)
			}
			r.bySpelling[spelling] = 0
		}
	}
	for i, shape := range f.Nodes {
		add(location{d, "nodes", i}, ".capacity.", shape.Capacity)
	}
	for i, queue := range f.Queues {
		add(location{d, "queues", i}, ".task.", queue.Task)
	}
	slices.Sort(r.names)
	for spelling := range r.bySpelling {
		r.bySpelling[spelling] = r.find(spelling)
	}
	return r
}

func (a amounts) toVector(at location, field string, resources resourceIndex) []float64 {
	if a == nil {
		return nil
	}
	vector := make([]float64, len(resources.names))
	var given [MaxResources]bool
	for spelling, amount := range a {
		i := resources.bySpelling[spelling]
		if given[i] {
			at.failf(field, "%q is given twice", strings.ToLower(spelling))
		} else if amount < 0 {
			at.failf(field+"."+spelling, "%v is negative", amount)
		}
		vector[i], given[i] = amount, true
	}
	return vector
}

func (s fileShape) toShape(at location, resources resourceIndex) policy.Shape {
	shape := policy.Shape{Name: strings.TrimSpace(s.Name), Count: *cmp.Or(s.Count, new(1)), Capacity: s.Capacity.toVector(at, ".capacity", resources)}
	if shape.Count < 0 || shape.Count > maxCount {
		at.failf(".count", "is %d; it must be from 0 to %d", shape.Count, maxCount)
	}
	if shape.Name == "" {
		shape.Name = "shape" + strconv.Itoa(at.index)
	}
	return shape
}

func (q fileQueue) toQueue(at location, resources resourceIndex) policy.Queue {
	getAmount := func(field string, given *float64, fallback float64) float64 {
		if given == nil {
			return fallback
		}
		if *given < 0 {
			at.failf(field, "%v is negative", *given)
		}
		return *given
	}
	name, err := parsePolicy(q.Policy)
	queue := policy.Queue{
		Name: strings.TrimSpace(q.Name), Policy: name, Task: q.Task.toVector(at, ".task", resources),
		Weight: getAmount(".weight", q.Weight, 1), MinTasks: getAmount(".min_tasks", &q.MinTasks, 0),
		MaxTasks: getAmount(".max_tasks", q.MaxTasks, policy.Unbounded), MaxShare: getAmount(".max_share", q.MaxShare, 0),
	}
	switch {
	case err != nil:
		at.failf(".policy", "%v", err)
	case q.Task == nil && (q.MinTasks > 0 || q.MaxTasks != nil):
		at.failf("", "min_tasks and max_tasks need a task; limit a parent with max_share")
	case q.Task != nil && !slices.ContainsFunc(queue.Task, func(amount float64) bool { return amount != 0 }):
		at.failf(".task", "must need some resource; for a queue with no demand, set max_tasks to 0")
	case q.Task != nil && name != "":
		at.failf(".policy", "only a parent has a policy, for sharing among its children")
	case q.MaxShare != nil && (queue.MaxShare == 0 || queue.MaxShare > 1):
		at.failf(".max_share", "expected a fraction of the cluster above 0 and at most 1")
	}
	return queue
}

func parsePolicy(text string) (policy.Name, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	return policy.ParseName(text)
}

// checkParents catches a forgotten task, or a parent whose name is spelt otherwise in its
// children's. Either would pass for a parent with nothing below it.
func checkParents(d *strict.Decoder, queues []policy.Queue) {
	names := make([]string, len(queues))
	for i, q := range queues {
		names[i] = q.Name
	}
	slices.Sort(names)
	for i, q := range queues {
		if q.Task != nil || q.Name == "" {
			continue
		}
		if at, _ := slices.BinarySearch(names, q.Name+"."); at == len(names) || !strings.HasPrefix(names[at], q.Name+".") {
			location{d, "queues", i}.failf(".task", "missing, and no queue's name starts with %q to make this a parent", q.Name+".")
		}
	}
}
