package lpc

import (
	"fmt"
	"math"
)

// maxLambda is above any squared distance.
const maxLambda = 1e288

// An Option changes a setting of [New]. Of two that conflict, the later wins.
type Option func(*settings)

type settings struct {
	nearest        int
	allAnchors     bool
	fullDegrees    bool
	lambda         *float64
	graph          *Graph
	graphNeighbors int
	bandwidth      *float64
}

// WithNearest selects LPC-S over the s nearest anchors. This is the default,
// with s = 10. An s beyond the number of anchors is capped there, where the
// weights equal those of full LPC.
func WithNearest(s int) Option {
	return func(c *settings) { c.nearest, c.allAnchors = s, false }
}

// WithAllAnchors selects full LPC, whose codes are dense.
func WithAllAnchors() Option {
	return func(c *settings) { c.allAnchors = true }
}

// WithLambda sets λ, the weight of the Laplacian term in eq. 10; 0 turns the
// term off. The default is 0.35·t, with t the graph's bandwidth, so that
// rescaling the data leaves the codes unchanged.
func WithLambda(lambda float64) Option {
	return func(c *settings) { c.lambda = &lambda }
}

// WithFullDegrees makes LPC-S keep the degrees of the whole graph, using
// L(I, I) on its nearest anchors I. The default is the Laplacian of the
// subgraph W(I, I), as in eq. 9.
func WithFullDegrees() Option {
	return func(c *settings) { c.fullDegrees = true }
}

// WithGraphNeighbors links each anchor to its k nearest others, or to all of
// them if they are fewer. The default is 5.
func WithGraphNeighbors(k int) Option {
	return func(c *settings) { c.graphNeighbors, c.graph = k, nil }
}

// WithBandwidth sets t in the weight exp(−‖vᵢ − vⱼ‖²/t) of an edge. The default
// is the median of the positive squared distances from the anchors to their k
// nearest others, or 1 if there are none.
func WithBandwidth(t float64) Option {
	return func(c *settings) { c.bandwidth, c.graph = &t, nil }
}

// WithGraph supplies a ready graph on the anchors, in place of the heat-kernel
// graph that [New] would build.
func WithGraph(g *Graph) Option {
	return func(c *settings) { c.graph = g }
}

// CheckOptions returns the error that [New] would give for these options on a
// number of anchors, so that a caller can find out before it looks for them.
func CheckOptions(anchors int, options ...Option) error {
	_, err := resolve(anchors, options)
	return err
}

// resolve applies the options to the defaults and checks the result.
func resolve(anchors int, options []Option) (settings, error) {
	c := settings{nearest: 10, graphNeighbors: 5}
	for _, apply := range options {
		apply(&c)
	}
	bad := func(name string, value float64, want string) (settings, error) {
		return settings{}, &SettingError{Name: name, Value: value, Want: want}
	}
	switch {
	case c.allAnchors && anchors > MaxWidth:
		return bad("the number of anchors", float64(anchors), fmt.Sprintf("at most %d for full LPC; LPC-S takes more", MaxWidth))
	case anchors > MaxAnchors:
		return bad("the number of anchors", float64(anchors), fmt.Sprint("at most ", MaxAnchors))
	case !c.allAnchors && (c.nearest < 1 || min(c.nearest, anchors) > MaxWidth):
		return bad("nearest (s)", float64(c.nearest), fmt.Sprintf("from 1 to %d", MaxWidth))
	case c.lambda != nil && !(*c.lambda >= 0 && *c.lambda <= maxLambda):
		return bad("lambda", *c.lambda, fmt.Sprintf("from 0 to %g", maxLambda))
	case c.graphNeighbors < 1:
		return bad("graph neighbours (k)", float64(c.graphNeighbors), "at least 1")
	case c.graph == nil && anchors > 0 && min(c.graphNeighbors, anchors-1) > MaxLinks/anchors:
		return bad("graph neighbours (k)", float64(c.graphNeighbors), fmt.Sprintf("at most %d for %d anchors", MaxLinks/anchors, anchors))
	case c.bandwidth != nil && checkBandwidth(*c.bandwidth) != nil:
		return settings{}, checkBandwidth(*c.bandwidth)
	case c.graph != nil && c.graph.Len() != anchors:
		return bad("the size of the graph", float64(c.graph.Len()), fmt.Sprintf("%d, the number of anchors", anchors))
	}
	if c.allAnchors {
		c.nearest = anchors
	}
	c.nearest, c.graphNeighbors = min(c.nearest, anchors), min(c.graphNeighbors, anchors-1)
	return c, nil
}

func checkBandwidth(t float64) error {
	if math.IsNaN(t) || t <= 0 || t > maxLambda {
		return &SettingError{Name: "bandwidth (t)", Value: t, Want: fmt.Sprintf("above 0 and at most %g", maxLambda)}
	}
	return nil
}
