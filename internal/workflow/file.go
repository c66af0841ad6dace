package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"fairlead/internal/strict"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	fileVersion = 1
	maxJobs     = 2000
	maxOptions  = 32
	// maxTime keeps the sum of every job's time far from overflow.
	maxTime = 30 * 24 * time.Hour
	// maxKey is what YARN's 100 characters for a tag leave after "fairlead.job=".
	maxKey = 87

	mebibyte         = 1 << 20
	defaultBandwidth = 100 * mebibyte
	defaultMemory    = 1024 * mebibyte
)

var (
	namePattern  = regexp.MustCompile(`^[a-z0-9_.-]+$`)
	bytesPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([kmgtp])(?:i?b?)(?:/s)?$`)
)

type file struct {
	Version    int                `yaml:"version"`
	Name       string             `yaml:"name"`
	Deadline   time.Duration      `yaml:"deadline"`
	Stringency float64            `yaml:"stringency"`
	Bandwidth  byteCount          `yaml:"bandwidth"`
	Users      []string           `yaml:"users"`
	Queues     []string           `yaml:"queues"`
	Jobs       map[string]fileJob `yaml:"jobs"`
}

type fileJob struct {
	After    []string                 `yaml:"after"`
	Runtime  time.Duration            `yaml:"runtime"`
	Runtimes map[string]time.Duration `yaml:"runtimes"`
	Queues   []string                 `yaml:"queues"`
	Input    byteCount                `yaml:"input"`
	VCores   int64                    `yaml:"vcores"`
	Memory   byteCount                `yaml:"memory"`
	Deadline time.Duration            `yaml:"deadline"`
	Reserve  *time.Duration           `yaml:"reserve"`
}

// byteCount is written with a unit. As in Hadoop, GB and GiB are both 2^30 bytes.
type byteCount float64

func (b *byteCount) UnmarshalYAML(node *yaml.Node) error {
	if match := bytesPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(node.Value))); match != nil {
		number, err := strconv.ParseFloat(match[1], 64)
		number *= float64(int64(1024) << (10 * strings.Index("kmgtp", match[2])))
		if err == nil && number < 1<<60 {
			*b = byteCount(number)
			return nil
		}
	}
	return fmt.Errorf("%q is not a size such as 512MiB or 1.5TiB", node.Value)
}

// Load reads a workflow file.
func Load(path string) (*Workflow, error) {
	data, err := strict.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse decodes and checks a file's content. Names are lower-cased, as YARN does to the tags that carry them.
func Parse(path string, data []byte) (*Workflow, error) {
	f := file{
		Version: fileVersion, Stringency: 1, Bandwidth: defaultBandwidth,
		Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
	}
	d, err := strict.Decode(path, data, &f)
	if err != nil {
		return nil, err
	}
	f.Name = strings.ToLower(f.Name)
	d.Check(f.Version == fileVersion, "version", "this fairlead reads version %d", fileVersion)
	d.Check(namePattern.MatchString(f.Name), "name", "%q cannot stand in a tag; give a name of letters, digits, _, . and -", f.Name)
	d.Check(f.Stringency > 0 && f.Stringency <= 1, "stringency", "must be above 0 and at most 1")
	d.Check(f.Bandwidth > 0, "bandwidth", "must be above 0")
	checkDeadline(d, "deadline", f.Deadline)
	d.Check(len(f.Jobs) > 0, "jobs", "a workflow needs at least one job")
	d.Check(len(f.Jobs) <= maxJobs, "jobs", "there are more than the limit of %d", maxJobs)
	if d.Faulty("jobs") {
		return nil, d.Err()
	}
	jobs := f.jobs(d)
	if err := d.Err(); err != nil {
		return nil, err
	}
	sorted, cycle := sortJobs(jobs)
	if cycle != nil {
		d.Check(false, "jobs", "these wait for each other in a cycle: %s", strings.Join(cycle, " after "))
		return nil, d.Err()
	}
	return &Workflow{Name: f.Name, Deadline: f.Deadline, Stringency: f.Stringency, Users: f.Users, Jobs: sorted}, nil
}

func checkDeadline(d *strict.Decoder, key string, deadline time.Duration) {
	d.Check(!d.Given(key) || deadline > 0 && deadline <= maxTime, key, "must be above 0 and at most 30 days (720h)")
}

// jobs keeps the file's order.
func (f *file) jobs(d *strict.Decoder) []Job {
	names := slices.SortedFunc(maps.Keys(f.Jobs), func(a, b string) int {
		return cmp.Or(d.Line("jobs."+a)-d.Line("jobs."+b), strings.Compare(a, b))
	})
	index := make(map[string]int, len(names))
	for i, written := range names {
		name, key := strings.ToLower(written), "jobs."+written
		first, taken := index[name]
		d.Check(!taken, key, "is the same name as %q, since YARN lower-cases tags", names[first])
		d.Check(namePattern.MatchString(name), key, "cannot stand in a tag; use letters, digits, _, . and -")
		d.Check(len(f.Name)+1+len(name) <= maxKey, key, "with the workflow's name, this is over the %d characters that fit in a tag", maxKey)
		index[name] = i
	}
	jobs := make([]Job, len(names))
	for i, name := range names {
		jobs[i] = f.job(d, name)
		for n, before := range f.Jobs[name].After {
			at, known := index[strings.ToLower(before)]
			d.Check(known, fmt.Sprintf("jobs.%s.after[%d]", name, n), "there is no job %q", before)
			jobs[i].After = append(jobs[i].After, at)
		}
		slices.Sort(jobs[i].After)
		jobs[i].After = slices.Compact(jobs[i].After)
	}
	return jobs
}

func (f *file) job(d *strict.Decoder, name string) Job {
	written, key := f.Jobs[name], "jobs."+name
	transfer := float64(written.Input / max(f.Bandwidth, 1))
	d.Check(transfer <= maxTime.Seconds(), key+".input", "would take over 30 days at the workflow's bandwidth")
	d.Check(written.VCores >= 0 && written.VCores < 1<<31, key+".vcores", "must be from 1 to %d", 1<<31-1)
	checkDeadline(d, key+".deadline", written.Deadline)
	job := Job{
		Name: strings.ToLower(name), Options: f.options(d, key, written), Deadline: written.Deadline,
		Transfer: time.Duration(transfer * float64(time.Second)).Round(time.Millisecond),
		Size:     yarnclient.Resources{VCores: max(written.VCores, 1), MemoryMB: max(int64(cmp.Or(written.Memory, defaultMemory)/mebibyte), 1)},
	}
	if written.Reserve != nil {
		job.Reserved, job.ReservedAt = true, *written.Reserve
		d.Check(job.ReservedAt <= maxTime, key+".reserve", "must be at most 30 days (720h)")
	}
	return job
}

func (f *file) options(d *strict.Decoder, key string, job fileJob) []Option {
	listed := job.Queues
	if len(listed) == 0 {
		listed = f.Queues
	}
	d.Check(len(listed) > 0, key, "needs queues, here or at the top of the file")
	d.Check(len(listed) <= maxOptions, key, "may use more than the limit of %d queues", maxOptions)
	var options []Option
	position := func(queue string) int {
		return slices.IndexFunc(options, func(o Option) bool { return o.Queue == fullPath(queue) })
	}
	for _, queue := range listed[:min(len(listed), maxOptions)] {
		if position(queue) < 0 {
			options = append(options, Option{Queue: fullPath(queue), Runtime: job.Runtime})
		}
	}
	for _, queue := range slices.Sorted(maps.Keys(job.Runtimes)) {
		if i := position(queue); i >= 0 {
			options[i].Runtime = job.Runtimes[queue]
		} else {
			d.Check(false, key+".runtimes."+queue, "is not among the job's queues")
		}
	}
	for _, option := range options {
		d.Check(option.Runtime > 0 || d.Faulty(key+".runtime"), key, "needs a runtime, such as 20m")
		d.Check(option.Runtime <= maxTime, key, "has a runtime of over 30 days")
	}
	return options
}

func fullPath(queue string) string {
	return queues.RootPath + "." + strings.TrimPrefix(queue, queues.RootPath+".")
}

// sortJobs puts each job after those that it waits for, or returns the names along a cycle.
func sortJobs(jobs []Job) (sorted []Job, cycle []string) {
	const unseen, open = 0, -1
	place := make([]int, len(jobs)) // one more than the index in sorted
	var path []string
	var visit func(i int) bool
	visit = func(i int) bool {
		job := jobs[i]
		if place[i] == open {
			cycle = append(cycle, path[slices.Index(path, job.Name):]...)
			cycle = append(cycle, job.Name)
		}
		if place[i] != unseen {
			return cycle == nil
		}
		place[i], path, job.After = open, append(path, job.Name), nil
		for _, before := range jobs[i].After {
			if !visit(before) {
				return false
			}
			job.After = append(job.After, place[before]-1)
		}
		sorted, path = append(sorted, job), path[:len(path)-1]
		place[i] = len(sorted)
		return true
	}
	for i := range jobs {
		if !visit(i) {
			return nil, cycle
		}
	}
	return sorted, nil
}
