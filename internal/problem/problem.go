// Package problem reads problem files: a cluster and its queues, as JSON or YAML.
package problem

import (
	"errors"
	"fmt"
	"io"
	"os"

	"fairlead/internal/strict"
	"fairlead/policy"
)

// Limits on a problem file, set well above real use.
const (
	MaxBytes     = 16 << 20
	MaxEntries   = 2_000_000
	MaxQueues    = 100_000
	MaxShapes    = 20_000
	MaxResources = 16
	// MaxPairs bounds queues times shapes, which is the size of a placement.
	MaxPairs = 10_000_000
	// MaxRows bounds distinct shapes times resources. Solving slows steeply beyond it.
	MaxRows = 1500
)

// Load reads the problem file at path.
func Load(path string) (policy.Problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return policy.Problem{}, err
	}
	defer func() { _ = file.Close() }()
	p, err := Read(file)
	if err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Read reads a problem from a stream.
func Read(r io.Reader) (policy.Problem, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return policy.Problem{}, err
	}
	return Parse(data)
}

// Parse reads and validates a problem. Its resources are in alphabetical order, and its policy is
// empty unless the file names one.
func Parse(data []byte) (policy.Problem, error) {
	written := file{Version: 1}
	d, err := strict.Format{MaxBytes: MaxBytes, MaxEntries: MaxEntries, IgnoreCase: true}.Decode("", data, &written)
	if err == nil {
		err = d.Err()
	}
	if err != nil {
		return policy.Problem{}, err
	}
	if d.Empty() {
		return policy.Problem{}, errors.New("the file is empty: it needs nodes and queues")
	}
	p := written.toProblem(d)
	if err := d.Err(); err != nil {
		return policy.Problem{}, err
	}
	if err := p.Validate(); err != nil {
		return policy.Problem{}, err
	}
	if shapes := p.DistinctShapes(); shapes*len(p.Resources) > MaxRows {
		return policy.Problem{}, fmt.Errorf("nodes: %d different capacities times %d resources is over the limit of %d; round near sizes to the same one",
			shapes, len(p.Resources), MaxRows)
	}
	return p, nil
}
