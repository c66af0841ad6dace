package main

import (
	"cmp"
	"slices"

	"fairlead/config"
	"fairlead/internal/learn"
	"fairlead/policy"
)

func (a *app) modelPath(cfg *config.Config) string {
	return cmp.Or(a.modelFile, cfg.Model, learn.DefaultPath)
}

// prepareModel loads the model of the adrf policy, if that is in the configuration or among the other policies to be
// run. Only commands that plan call it: a release must work without a model.
func (a *app) prepareModel(cfg *config.Config, others ...string) error {
	if !cfg.NeedsModel() && !slices.Contains(others, string(policy.ADRF)) {
		return nil
	}
	model, err := learn.Load(a.modelPath(cfg))
	if err == nil {
		cfg.Estimator = model
	}
	return err
}
