package simulator

import (
	"fmt"

	"fairlead/yarnclient"
)

// Grant is room on a node that a scheduler other than YARN's has given a queue. Such a scheduler runs from At, on
// a cluster without jobs; the engine keeps its clock, holds it to the nodes' sizes and meters what it hands out.
type Grant struct {
	leaf *queue
	node *node
	size vector
}

// Free is the room on a node. Nodes are numbered in the order of Config.Nodes.
func (c *Cluster) Free(node int) yarnclient.Resources { return c.names.resources(&c.nodes[node].free) }

// Grant gives a leaf room on a node until it is revoked.
func (c *Cluster) Grant(leaf string, node int, size yarnclient.Resources) (Grant, error) {
	amounts, known := c.names.vector(size)
	g := Grant{leaf: c.queueByPath[leaf], node: c.nodes[node], size: amounts}
	if g.leaf == nil || !known || !c.calc.fits(&g.size, &g.node.free) {
		return Grant{}, fmt.Errorf("%s cannot be given %+v on %s", leaf, size, g.node.id)
	}
	g.node.free.sub(&g.size)
	g.leaf.meter.begin(&g.size, c.now)
	return g, nil
}

// Revoke ends a grant and zeroes it. A zero grant is left as it is.
func (c *Cluster) Revoke(g *Grant) {
	if g.leaf != nil {
		g.node.free.add(&g.size)
		g.leaf.meter.end(&g.size, c.now)
		*g = Grant{}
	}
}
