package lpc

import (
	"cmp"
	"fmt"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// An Edge links two anchors, in both directions.
type Edge struct {
	I, J   int
	Weight float64
}

// A Graph is an immutable, undirected, weighted graph on anchors: W in eq. 7.
type Graph struct {
	links     engine.Links
	bandwidth float64
}

// maxWeight, with maxLambda, keeps λ times any degree finite.
const maxWeight = 1e9

// NewGraph returns the graph with the given edges on a number of anchors. No
// edge may be a loop or appear twice, and weights lie between 0 and 1e9. The
// bandwidth is the scale of the squared distances, from which the default λ
// follows.
func NewGraph(anchors int, edges []Edge, bandwidth float64) (*Graph, error) {
	err := cmp.Or(check.Within("the number of anchors", anchors, 1, MaxAnchors), checkBandwidth(bandwidth))
	if err != nil {
		return nil, err
	}
	for _, e := range edges {
		if e.I == e.J || min(e.I, e.J) < 0 || max(e.I, e.J) >= anchors || !(e.Weight >= 0 && e.Weight <= maxWeight) {
			return nil, fmt.Errorf("%w: edge %+v must link two of the %d anchors with a weight from 0 to %g",
				ErrSetting, e, anchors, maxWeight)
		}
	}
	g := &Graph{links: engine.NewLinks(anchors, edges), bandwidth: bandwidth}
	for i, links := range g.links {
		for n := 1; n < len(links); n++ {
			if links[n-1].To == links[n].To {
				return nil, fmt.Errorf("%w: the edge between anchors %d and %d appears twice",
					ErrSetting, i, links[n].To)
			}
		}
	}
	return g, nil
}

// Len returns the number of anchors.
func (g *Graph) Len() int { return len(g.links) }

// Bandwidth returns t, the scale of the heat kernel.
func (g *Graph) Bandwidth() float64 { return g.bandwidth }

// Degree returns the sum of the weights at anchor i.
func (g *Graph) Degree(i int) (sum float64) {
	for _, l := range g.links[i] {
		sum += l.Weight
	}
	return sum
}

// Weight returns the weight between anchors i and j, or 0 if they are not linked.
func (g *Graph) Weight(i, j int) float64 {
	for _, l := range g.links[i] {
		if int(l.To) == j {
			return l.Weight
		}
	}
	return 0
}

// Edges returns each edge once, with I < J, in ascending order.
func (g *Graph) Edges() []Edge {
	var edges []Edge
	for i, links := range g.links {
		for _, l := range links {
			if i < int(l.To) {
				edges = append(edges, Edge{I: i, J: int(l.To), Weight: l.Weight})
			}
		}
	}
	return edges
}
