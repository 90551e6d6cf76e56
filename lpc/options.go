package lpc

import (
	"cmp"
	"math"

	"github.com/localcode/localcode/internal/check"
)

// Limits on a coder. docs/limits.md has them all, with what they cost.
const (
	// MaxAnchors is the greatest number of anchors.
	MaxAnchors = 1 << 22
	// MaxWidth is the greatest number of weights in a code: s for LPC-S, and the
	// number of anchors for full LPC. Their systems take cubic time to solve.
	MaxWidth = 4096
	// MaxLinks bounds the anchors times the neighbours that each chooses for the graph.
	MaxLinks = 1 << 25
)

// The defaults of the options.
const (
	defaultNearest        = 10
	defaultGraphNeighbors = 5
	defaultLambda         = 0.35 // times the graph's bandwidth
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
	c := settings{nearest: defaultNearest, graphNeighbors: defaultGraphNeighbors}
	for _, apply := range options {
		apply(&c)
	}
	if err := c.check(anchors); err != nil {
		return settings{}, err
	}
	if c.allAnchors {
		c.nearest = 0
	}
	c.nearest, c.graphNeighbors = min(c.nearest, anchors), min(c.graphNeighbors, anchors-1)
	return c, nil
}

func (c settings) check(anchors int) error {
	switch {
	case c.allAnchors && anchors > MaxWidth:
		return check.Setting("the number of anchors", anchors, "at most %d for full LPC; LPC-S takes more", MaxWidth)
	case anchors > MaxAnchors:
		return check.Setting("the number of anchors", anchors, "at most %d", MaxAnchors)
	case !c.allAnchors && (c.nearest < 1 || min(c.nearest, anchors) > MaxWidth):
		return check.Setting("nearest (s)", c.nearest, "from 1 to %d", MaxWidth)
	case c.graph == nil && anchors > 0 && min(c.graphNeighbors, anchors-1) > MaxLinks/anchors:
		return check.Setting("graph neighbours (k)", c.graphNeighbors,
			"at most %d for %d anchors", MaxLinks/anchors, anchors)
	case c.graph != nil && c.graph.Len() != anchors:
		return check.Setting("the size of the graph", c.graph.Len(), "%d, the number of anchors", anchors)
	}
	return cmp.Or(
		check.AtLeast("graph neighbours (k)", c.graphNeighbors, 1),
		check.Within("lambda", *cmp.Or(c.lambda, new(0.0)), 0, maxLambda),
		checkBandwidth(*cmp.Or(c.bandwidth, new(1.0))),
	)
}

func checkBandwidth(t float64) error {
	if math.IsNaN(t) || t <= 0 || t > maxLambda {
		return check.Setting("bandwidth (t)", t, "above 0 and at most %g", maxLambda)
	}
	return nil
}
