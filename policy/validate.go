package policy

import (
	"errors"
	"fmt"
	"slices"
)

// Limits on a problem, set well above real use.
const (
	// MaxDepth is the most parts that a queue's dotted name may have.
	MaxDepth = 64
	// MaxAmount and MinAmount bound every number other than zero, so that no product overflows.
	MaxAmount = 1e30
	MinAmount = 1e-30
)

// Validate reports what Solve would refuse, other than a missing Estimator, naming the fields at fault.
func (p Problem) Validate() error {
	if err := p.checkFields(); err != nil {
		return err
	}
	_, err := buildTree(&p)
	return err
}

// faults collects the first few errors, enough to act on without flooding a terminal.
type faults []error

func (f *faults) add(format string, args ...any) {
	if len(*f) < 10 {
		*f = append(*f, fmt.Errorf(format, args...))
	}
}

func (p *Problem) checkFields() error {
	var f faults
	if err := checkPolicy(p.Policy); err != nil {
		f.add("policy: %w", err)
	}
	if p.Resource != "" && !slices.Contains(p.Resources, p.Resource) {
		f.add("resource: %q is not one of %q", p.Resource, p.Resources)
	}
	for i, shape := range p.Shapes {
		if shape.Count < 0 {
			f.add("nodes[%d].count: %d is negative", i, shape.Count)
		}
		if err := p.checkVector(shape.Capacity); err != nil {
			f.add("nodes[%d].capacity%w", i, err)
		}
	}
	for i := range p.Queues {
		if err := p.checkQueue(&p.Queues[i]); err != nil {
			f.add("queues[%d].%w (queue %q)", i, err, p.Queues[i].Name)
		}
	}
	return errors.Join(f...)
}

func (p *Problem) checkQueue(q *Queue) error {
	if q.Policy == ADRF {
		return fmt.Errorf("policy: %w", ErrNestedADRF)
	}
	if err := checkPolicy(q.Policy); err != nil {
		return fmt.Errorf("policy: %w", err)
	}
	if err := checkAmount(q.Weight); err != nil {
		return fmt.Errorf("weight: %w", err)
	}
	if err := checkAmount(q.MaxShare); err != nil {
		return fmt.Errorf("max_share: %w", err)
	}
	if err := checkAmount(q.MinTasks); err != nil {
		return fmt.Errorf("min_tasks: %w", err)
	}
	if err := checkAmount(q.MaxTasks); err != nil && q.MaxTasks != Unbounded {
		return fmt.Errorf("max_tasks: %w", err)
	}
	if q.Task == nil {
		return nil
	}
	if err := p.checkVector(q.Task); err != nil {
		return fmt.Errorf("task%w", err)
	}
	return nil
}

func checkPolicy(name Name) error {
	if name == "" {
		return nil
	}
	parsed, err := ParseName(string(name))
	if err == nil && parsed != name {
		return fmt.Errorf("write %q as %q", name, parsed)
	}
	return err
}

func (p *Problem) checkVector(amounts []float64) error {
	if len(amounts) != len(p.Resources) {
		return fmt.Errorf(": has %d amounts for %d resources", len(amounts), len(p.Resources))
	}
	for r, amount := range amounts {
		if err := checkAmount(amount); err != nil {
			return fmt.Errorf("[%q]: %w", p.Resources[r], err)
		}
	}
	return nil
}

func checkAmount(v float64) error {
	switch {
	case v == 0 || v >= MinAmount && v <= MaxAmount:
		return nil
	case v < 0:
		return fmt.Errorf("%v is negative", v)
	default:
		return fmt.Errorf("%v is out of range: use 0, or %v to %v", v, MinAmount, MaxAmount)
	}
}
