package state

import (
	"errors"
	"fmt"
	"io/fs"

	"fairlead/internal/folder"
	"fairlead/internal/forecast"
)

// forecastName is a file of its own because it is far larger than the planner's memory, and changes seldom.
const forecastName = "forecast.json.gz"

// RecallForecast returns the history of demand that a folder's writer last saved. It takes no lock.
func RecallForecast(dir folder.Folder) (*forecast.Forecaster, error) {
	data, err := dir.Read(forecastName)
	if errors.Is(err, fs.ErrNotExist) {
		return &forecast.Forecaster{}, nil
	}
	var f *forecast.Forecaster
	if err == nil {
		f, err = forecast.Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s in %s: %w", forecastName, dir.Location(), err)
	}
	return f, nil
}

// Forecast returns the history of demand that was last saved.
func (s *Session) Forecast() (*forecast.Forecaster, error) { return RecallForecast(s.dir) }

// SaveForecast stores the history of demand.
func (s *Session) SaveForecast(f *forecast.Forecaster) error {
	data, err := f.Encode()
	if err == nil {
		err = s.dir.Replace(forecastName, data)
	}
	if err != nil {
		return fmt.Errorf("saving the history of demand: %w", err)
	}
	return nil
}
