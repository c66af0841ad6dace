package policy

// survey is the few passes over a problem from which each leaf's features follow.
type survey struct {
	*model
	// By leaf: demand up to the whole cluster, entitlement among busy queues, and what needs no predicting.
	wanted, entitled, assured []float64
	// By resource: the sums of wanted and of assured, and of the entitlements of leaves that want more.
	wantedUse, assuredUse, hungryUse []float64
}

func (m *model) survey() *survey {
	n := len(m.leaves)
	s := &survey{model: m, wanted: make([]float64, n), entitled: make([]float64, n), assured: make([]float64, n)}
	s.entitle(m.root, 1)
	hungry := make([]float64, n)
	for i, l := range m.leaves {
		s.wanted[i] = min(l.demand, 1)
		if s.assured[i] = min(s.wanted[i], max(s.entitled[i], l.minimum)); s.assured[i] < s.wanted[i] {
			hungry[i] = s.entitled[i]
		}
	}
	s.wantedUse, s.assuredUse, s.hungryUse = m.useOf(s.wanted), m.useOf(s.assured), m.useOf(hungry)
	return s
}

// entitle divides a node's part of the cluster among its busy children by weight.
func (s *survey) entitle(n *node, part float64) {
	if n.isLeaf() {
		s.entitled[n.first] = part
	}
	total := 0.0
	for _, child := range n.children {
		total += s.busyWeight(child)
	}
	for _, child := range n.children {
		s.entitle(child, part*ratio(s.busyWeight(child), total))
	}
}

func (s *survey) busyWeight(n *node) float64 {
	for i := n.first; i < n.end; i++ {
		if s.leaves[i].class >= 0 {
			return n.weight
		}
	}
	return 0
}

// eachLeaf visits the leaves that can run something. The features, in the order of FeatureNames, are valid only
// during the visit.
func (s *survey) eachLeaf(visit func(leaf int, features []float64)) {
	var features []float64
	for i, l := range s.leaves {
		if l.class < 0 {
			continue
		}
		// Over the resources that the leaf needs: the least supply for each unit of demand, the least that is
		// left once the assured shares are met, and the strongest competition for it.
		supply, spare, rivals := 1.0, 1.0, s.entitled[i]
		for r, amount := range s.classes[l.class].need {
			if amount > 0 {
				supply, spare, rivals = min(supply, 1/s.wantedUse[r]), min(spare, 1-s.assuredUse[r]), max(rivals, s.hungryUse[r])
			}
		}
		claim := 0.0
		if s.assured[i] < s.wanted[i] {
			claim = ratio(s.entitled[i], rivals)
		}
		features = append(features[:0], s.wanted[i], s.entitled[i], s.assured[i], supply, supply*s.wanted[i], spare, claim)
		visit(i, features)
	}
}
