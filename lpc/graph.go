package lpc

import (
	"cmp"
	"fmt"
	"slices"
)

// An Edge links two anchors, in both directions.
type Edge struct {
	I, J   int
	Weight float64
}

// A Graph is an immutable, undirected, weighted graph on anchors: W in eq. 7.
type Graph struct {
	links     [][]link // of each anchor, by ascending neighbour
	degrees   []float64
	bandwidth float64
}

type link struct {
	to     int32
	weight float64
}

// maxWeight, with maxLambda, keeps λ times any degree finite.
const maxWeight = 1e9

// NewGraph returns the graph with the given edges on a number of anchors. No
// edge may be a loop or appear twice, and weights lie between 0 and 1e9. The
// bandwidth is the scale of the squared distances, from which the default λ
// follows.
func NewGraph(anchors int, edges []Edge, bandwidth float64) (*Graph, error) {
	if anchors < 1 || anchors > MaxAnchors {
		return nil, &SettingError{Name: "the number of anchors", Value: float64(anchors), Want: fmt.Sprint("from 1 to ", MaxAnchors)}
	}
	if err := checkBandwidth(bandwidth); err != nil {
		return nil, err
	}
	g := &Graph{links: make([][]link, anchors), degrees: make([]float64, anchors), bandwidth: bandwidth}
	for _, e := range edges {
		if e.I == e.J || min(e.I, e.J) < 0 || max(e.I, e.J) >= anchors || !(e.Weight >= 0 && e.Weight <= maxWeight) {
			return nil, fmt.Errorf("%w: edge %+v must link two of the %d anchors with a weight from 0 to %g", ErrSetting, e, anchors, maxWeight)
		}
		g.links[e.I] = append(g.links[e.I], link{int32(e.J), e.Weight})
		g.links[e.J] = append(g.links[e.J], link{int32(e.I), e.Weight})
	}
	for i, links := range g.links {
		slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.to, b.to) })
		for n, l := range links {
			if n > 0 && links[n-1].to == l.to {
				return nil, fmt.Errorf("%w: the edge between anchors %d and %d appears twice", ErrSetting, i, l.to)
			}
			g.degrees[i] += l.weight
		}
	}
	return g, nil
}

// Len returns the number of anchors.
func (g *Graph) Len() int { return len(g.links) }

// Bandwidth returns t, the scale of the heat kernel.
func (g *Graph) Bandwidth() float64 { return g.bandwidth }

// Degree returns the sum of the weights at anchor i.
func (g *Graph) Degree(i int) float64 { return g.degrees[i] }

// Weight returns the weight between anchors i and j, or 0 if they are not linked.
func (g *Graph) Weight(i, j int) float64 {
	links := g.links[i]
	if len(g.links[j]) < len(links) { // a hub's list is long
		links, j = g.links[j], i
	}
	for _, l := range links {
		if int(l.to) == j {
			return l.weight
		}
	}
	return 0
}

// Edges returns each edge once, with I < J, in ascending order.
func (g *Graph) Edges() []Edge {
	var edges []Edge
	for i, links := range g.links {
		for _, l := range links {
			if i < int(l.to) {
				edges = append(edges, Edge{I: i, J: int(l.to), Weight: l.weight})
			}
		}
	}
	return edges
}
