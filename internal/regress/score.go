package regress

import "fmt"

const (
	// Folds is the number of parts in cross-validation.
	Folds = 5
	// scoredRecords bounds the sample on which one error is measured.
	scoredRecords = 5000
)

// Errors are mean squared errors.
type Errors struct {
	Train      float64 `json:"train"`
	Validation float64 `json:"validation"`
	Test       float64 `json:"test"`
}

// Evaluate fits a regressor to train and measures it. The folds are runs of consecutive records: neighbours in a
// time series are near copies, and shuffling them would put the answers in the training set.
func Evaluate(kind Kind, train, test Data) (*Model, Errors, error) {
	if train.Len() < Folds || test.Len() == 0 {
		return nil, Errors{}, fmt.Errorf("%d records are too few to cross-validate and test", train.Len()+test.Len())
	}
	model, err := Fit(kind, train)
	if err != nil {
		return nil, Errors{}, err
	}
	errs := Errors{Train: model.meanSquaredError(train), Test: model.meanSquaredError(test)}
	for fold := range Folds {
		start, end := fold*train.Len()/Folds, (fold+1)*train.Len()/Folds
		partial, err := Fit(kind, train.without(start, end))
		if err != nil {
			return nil, Errors{}, err
		}
		errs.Validation += partial.meanSquaredError(train.Slice(start, end)) / Folds
	}
	return model, errs, nil
}

func (m *Model) meanSquaredError(d Data) float64 {
	d = d.Thinned(scoredRecords)
	sum := 0.0
	for i, target := range d.Targets {
		miss := m.Predict(d.Row(i)) - target
		sum += miss * miss
	}
	return sum / float64(d.Len())
}
