// Package learn trains regressors to imitate DRF, compares them with the exact solver, and stores the chosen one.
package learn

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fairlead/internal/limit"
	"fairlead/internal/regress"
	"fairlead/policy"
)

const (
	// DefaultPath is where a model is saved and looked for unless another file is named.
	DefaultPath = "adrf-model.json"

	version = 1
	// These hold a nearest-neighbour model of MaxRecords.
	maxFileSize = 256 << 20
	maxValues   = 20_000_000
	maxItems    = 2_000_000
)

// Model is a trained regressor, and where it came from.
type Model struct {
	Version   int            `json:"adrf_model"`
	Input     string         `json:"input"`
	Records   int            `json:"records"`
	Errors    regress.Errors `json:"errors"`
	Features  []string       `json:"features"`
	Regressor *regress.Model `json:"regressor"`
}

// Predict makes a Model a policy.Estimator. The regressor works in per cent, which keeps its errors readable.
func (m *Model) Predict(features []float64) float64 { return m.Regressor.Predict(features) / 100 }

// Save replaces the file in one step.
func (m *Model) Save(path string) error {
	data, err := json.Marshal(m)
	if err == nil {
		err = renameio.WriteFile(path, append(data, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("saving the model as %s: %w", path, err)
	}
	return nil
}

// CheckReplaceable refuses a path that holds anything but a model, so that a slip cannot overwrite the trace.
func CheckReplaceable(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("the model cannot be saved: %w", err)
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	if _, err := Load(path); err != nil {
		return fmt.Errorf("not replacing a file that is no usable model; delete it, or name another with --model: %w", errors.Unwrap(err))
	}
	return nil
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("policy adrf needs a model; train one with fairlead learn, and name it with --model: %w", err)
	}
	defer file.Close()
	m, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("cannot use the model; train it again with fairlead learn: %w", fmt.Errorf("%s: %w", path, err))
	}
	return m, nil
}

func read(r io.Reader) (*Model, error) {
	limits := limit.JSON{MaxBytes: maxFileSize, MaxValues: maxValues, MaxItems: maxItems}
	data, err := limits.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var m Model
	err = json.Unmarshal(data, &m)
	switch {
	case m.Version > version:
		return nil, fmt.Errorf("it has version %d and this fairlead reads up to %d", m.Version, version)
	case err != nil:
		return nil, fmt.Errorf("it is not a model file, or is damaged: %w", err)
	case m.Version < 1 || m.Regressor == nil:
		return nil, errors.New("it is not a model file")
	case !slices.Equal(m.Features, policy.FeatureNames()):
		return nil, errors.New("it was trained on other features than this fairlead provides")
	}
	return &m, m.Regressor.Check(len(m.Features))
}
