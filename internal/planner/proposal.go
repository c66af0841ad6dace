package planner

import "fairlead/internal/overlay"

// proposal is a state of the scheduler's settings and what it is predicted to give.
type proposal struct {
	// trades is true where busy siblings trade capacity.
	trades bool
	overlay.Result
	outcome outcome
}

// propose works the settings out in full and predicts their outcome.
func (c *cluster) propose(trade bool) (*proposal, error) {
	p, err := c.realise(trade, false)
	if err != nil {
		return nil, err
	}
	p.outcome, err = c.predict(p.Tree)
	return p, err
}

// realise picks the settings. If paced, it goes only as far as one cycle may.
func (c *cluster) realise(trade, paced bool) (*proposal, error) {
	arrangement := c.arrange(trade)
	if paced && c.opts.MaxStep > 0 {
		arrangement.From, arrangement.MaxStep = c.live.Tree, c.opts.MaxStep
	}
	result, err := c.base.Build(arrangement)
	return &proposal{trades: trade, Result: result}, err
}
