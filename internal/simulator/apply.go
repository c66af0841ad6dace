package simulator

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"fairlead/internal/change"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// fairReload is the mean time that the Fair Scheduler takes to notice a new allocation file.
const fairReload = 10 * time.Second

var labelName = regexp.MustCompile(`^[0-9a-zA-Z][0-9a-zA-Z_-]*$`)

// Apply makes the steps in order. It stops at the first that a ResourceManager would refuse, which changes nothing.
func (c *Cluster) Apply(steps ...change.Step) error {
	for _, step := range steps {
		if err := c.applyStep(step); err != nil {
			return fmt.Errorf("the simulated ResourceManager refused %q: %w", step.Reason, err)
		}
	}
	return nil
}

func (c *Cluster) applyStep(step change.Step) error {
	var err error
	switch {
	case len(step.Settings) > 0:
		return c.changeSettings(step.Settings)
	case len(step.AddLabels) > 0:
		err = c.addLabels(step.AddLabels)
	case len(step.Moves) > 0:
		err = c.moveNodes(step.Moves)
	default:
		err = c.removeLabels(step.RemoveLabels)
	}
	if err != nil {
		return err
	}
	return c.configure(c.settings)
}

func (c *Cluster) changeSettings(changes []queues.Change) error {
	settings := c.settings.With(changes)
	tree, err := c.readTree(settings)
	if err != nil {
		return err
	}
	c.settings = settings
	if c.config.Scheduler == queues.Fair {
		c.At(c.now+fairReload, func() { c.adopt(tree) })
	} else {
		c.adopt(tree)
	}
	return nil
}

func (c *Cluster) addLabels(labels []yarnclient.Label) error {
	for _, label := range labels {
		switch known := c.partition(label.Name); {
		case c.config.Scheduler == queues.Fair:
			return fmt.Errorf("label %q: the Fair Scheduler has no node labels", label.Name)
		case !labelName.MatchString(label.Name):
			return fmt.Errorf("label %q: a name has only letters, digits, - and _", label.Name)
		case known != nil && known.exclusive != label.Exclusive:
			return fmt.Errorf("label %q: exclusivity cannot be changed", label.Name)
		}
	}
	for _, label := range labels {
		i := slices.IndexFunc(c.partitions, func(p *partition) bool { return p.name == label.Name })
		if i < 0 {
			i = len(c.partitions)
			c.partitions = append(c.partitions, &partition{name: label.Name, index: i})
			for _, q := range c.queues {
				q.addPartition()
			}
		}
		c.partitions[i].exists, c.partitions[i].exclusive = true, label.Exclusive
	}
	return nil
}

func (c *Cluster) moveNodes(moves []change.Move) error {
	for _, move := range moves {
		if c.partition(move.To) == nil {
			return fmt.Errorf("the label %q does not exist", move.To)
		}
	}
	for _, move := range moves {
		// The ResourceManager accepts a label for a node that it does not know.
		if n, to := c.nodeByID[move.Node], c.partition(move.To); n != nil && n.partition != to {
			c.relabel(n, to)
		}
	}
	return nil
}

// removeLabels returns the labels' nodes to the default partition. Requests that wait for them are stranded.
func (c *Cluster) removeLabels(labels []yarnclient.Label) error {
	for _, label := range labels {
		if label.Name == "" || c.partition(label.Name) == nil {
			return fmt.Errorf("the label %q does not exist", label.Name)
		}
		for _, q := range c.queues {
			if slices.Contains(q.rules.listed, label.Name) {
				return fmt.Errorf("the label %q is in use by the queue %s", label.Name, q.path)
			}
		}
	}
	for _, p := range c.partitions {
		if !slices.ContainsFunc(labels, func(label yarnclient.Label) bool { return label.Name == p.name }) {
			continue
		}
		for _, n := range c.nodes {
			if n.partition == p {
				c.relabel(n, c.partitions[0])
			}
		}
		p.exists = false
	}
	return nil
}
