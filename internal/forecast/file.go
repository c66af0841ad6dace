package forecast

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"fairlead/internal/limit"
)

const (
	version = 1
	// maxStored is several times the history of maxQueues, before compression.
	maxStored = 256 << 20
	maxValues = 10_000_000
)

// ErrDamaged marks a stored history that no version of fairlead could read.
var ErrDamaged = errors.New("it is damaged")

// stored leaves the models out. They follow from the history, and are fitted again after a restart.
type stored struct {
	Version int               `json:"version"`
	Slot    int64             `json:"slot"`
	Queues  map[string]*queue `json:"queues"`
}

// Encode returns the history and the back-tests as gzipped JSON.
func (f *Forecaster) Encode() ([]byte, error) {
	var buffer bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(zipped).Encode(stored{version, f.slot, f.queues}), zipped.Close())
	return buffer.Bytes(), err
}

// Decode is the inverse of Encode.
func Decode(data []byte) (*Forecaster, error) {
	var s stored
	limits := limit.JSON{MaxBytes: maxStored, MaxValues: maxValues, MaxItems: maxQueues}
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		if data, err = limits.ReadAll(zipped); err == nil {
			err = json.Unmarshal(data, &s)
		}
	}
	switch {
	case s.Version > version:
		return nil, fmt.Errorf("it has version %d and this fairlead reads up to %d; upgrade fairlead", s.Version, version)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	case s.Version < 1 || s.Slot < 0 || slices.Contains(slices.Collect(maps.Values(s.Queues)), nil):
		return nil, ErrDamaged
	}
	return &Forecaster{slot: s.Slot, queues: s.Queues}, nil
}
