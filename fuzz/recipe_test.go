package fuzz

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// A recipe is all that a coder is made from, and rows for it.
type recipe[T kernel.Float] struct {
	name          scheme.Name
	params        scheme.Params
	anchors, rows blas.Matrix[T]
}

// drawRecipe chooses any scheme, and LPC more often. If large is set, some sizes
// reach the quantized product, the tree, and the paths without a table or without lanes.
func drawRecipe[T kernel.Float](c *property.Case, large bool) (r recipe[T]) {
	r.name = property.Pick(c, "scheme", append([]scheme.Name{scheme.LPCS, scheme.LPCS, scheme.LPCS, scheme.LPC}, scheme.Names()...)...)
	m, dim, rows := c.Size("anchors", 1, 40), c.Size("columns", 1, 140), c.Size("rows", 1, 36)
	if r.name == scheme.LPCS || r.name.Uses(0).Nearest && c.OneIn("over the nearest", 2) {
		r.params.Nearest = c.Size("s", 1, 24)
		switch size := c.Between("size", 0, 31); {
		case !large:
		case size == 28:
			m, dim = 2048+m, 1+dim%12
		case size == 29:
			m, dim = 200+m, 64+dim/2
		case size == 30:
			m, dim = 1024+m, 1+dim%12
		case size == 31:
			m, rows, r.params.Nearest = 64+m, 1+rows%2, simd.MaxOrder-2+r.params.Nearest%5
		}
	}
	byProduct := slices.Contains([]scheme.Name{scheme.LGC, scheme.LSC, scheme.Inverse, scheme.GOCC, scheme.COCC}, r.name)
	if large && byProduct && r.params.Nearest == 0 && c.OneIn("long codes", 16) {
		m, dim, rows = 60*m, 1+dim%8, 1+rows%4
	}
	if large && m <= 40 && c.OneIn("long rows", 16) {
		m, dim, rows = 1+m%16, 9*dim, 1+rows%8
	}
	if r.name == scheme.LPC {
		rows = 1 + rows%8 // the oracle takes cubic time for each
	}
	r.anchors, r.rows = drawCloud[T](c, m, rows, dim)

	// Parameters are drawn around their natural size, and 0 is common.
	t := testkit.Must(lpc.HeatGraph(context.Background(), r.anchors, 1)).Bandwidth()
	draw := func(used bool, label string, unit float64) *float64 {
		switch {
		case !used || c.OneIn("default "+label, 3):
			return nil
		case c.OneIn("zero "+label, 3):
			return new(0.0)
		}
		power := c.Size(label+"'s power", 0, 200) * property.Pick(c, "its sign", -1, 1)
		return new(math.Ldexp(unit, power))
	}
	uses := r.name.Uses(r.params.Nearest)
	r.params.Sigma, r.params.Beta = draw(uses.Sigma, "σ", math.Sqrt(t)), draw(uses.Beta, "β", t)
	if r.lambdaIsRelative() {
		t = 1
	}
	r.params.Lambda = draw(uses.Lambda, "λ", t)
	r.params.FullDegrees = uses.FullDegrees && c.OneIn("full degrees", 3)
	if uses.Graph {
		r.params.GraphNeighbors = property.Pick(c, "links", 0, 1, 2, 12) // one link leaves the graph in pieces
	}
	if uses.Graph && large && c.OneIn("own graph", 5) {
		r.params.Graph, r.params.GraphNeighbors = drawGraph(c, m, t), 0
	}
	return r
}

// drawGraph returns a forest, perhaps without edges, whose weights ignore the distances.
func drawGraph(c *property.Case, anchors int, bandwidth float64) *lpc.Graph {
	var edges []lpc.Edge
	spread := c.Size("spread of the weights", 0, 29)
	for i := range c.Between("edges", 0, anchors-1) {
		edges = append(edges, lpc.Edge{I: i + 1, J: c.Rand.IntN(i + 1), Weight: math.Ldexp(1, c.Rand.IntN(2*spread+1)-spread)})
	}
	return testkit.Must(lpc.NewGraph(anchors, edges, bandwidth))
}

// lambdaIsRelative reports whether λ is a pure number, and not a squared length.
func (r recipe[T]) lambdaIsRelative() bool {
	return r.name == scheme.LCC || r.name == scheme.LLC && r.params.Nearest > 0
}
