package policy

// allocation converts an outcome to the problem's units and adds up each parent.
func (m *model) allocation(o outcome) *Allocation {
	p := m.problem
	a := &Allocation{Policy: p.Policy, Capacity: m.total, Queues: make([]Share, len(p.Queues))}
	if m.resources > 0 && m.root.uses(MaxMin) {
		a.Resource = p.Resources[m.scarce]
	}
	var numbers arena[float64]
	var collect func(n *node) Share
	collect = func(n *node) Share {
		share := Share{Use: numbers.take(m.resources), TasksByShape: numbers.take(len(m.shapes))}
		if n.isLeaf() && o.shares[n.first] > 0 {
			share.Tasks = min(o.shares[n.first]/m.leaves[n.first].perTask, n.queue.MaxTasks)
			if o.shares[n.first] == n.queue.MaxTasks*m.leaves[n.first].perTask {
				share.Tasks = n.queue.MaxTasks
			}
			addScaled(share.Use, share.Tasks, n.queue.Task)
			addScaled(share.TasksByShape, share.Tasks, o.spread[n.first])
		}
		share.Unfit = n.isLeaf() && m.leaves[n.first].class < 0 && n.queue.MaxTasks > 0 && sum(n.queue.Task) > 0
		for _, child := range n.children {
			part := collect(child)
			share.Tasks += part.Tasks
			addScaled(share.Use, 1, part.Use)
			addScaled(share.TasksByShape, 1, part.TasksByShape)
		}
		for r, amount := range share.Use {
			share.DominantShare = max(share.DominantShare, min(ratio(amount, m.total[r]), 1))
		}
		if n.queue != nil {
			share.Name = n.queue.Name
			a.Queues[n.index] = share
		}
		return share
	}
	a.Use = collect(m.root).Use
	a.Prices = m.unitPrices(o.prices)
	return a
}

func (m *model) unitPrices(byRow []float64) [][]float64 {
	if byRow == nil {
		return nil
	}
	worth := dot(byRow, m.room)
	prices := make([][]float64, len(m.shapes))
	for s := range prices {
		prices[s] = make([]float64, m.resources)
		for r, total := range m.total {
			if row := s*m.resources + r; m.room[row] > 0 {
				prices[s][r] = ratio(byRow[row], worth) / total
			}
		}
	}
	return prices
}
