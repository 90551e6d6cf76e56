package pipeline

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/transform"
)

// A Plan joins the stages of some members in a tree, so that work which they share is done once.
// It gives each member the very bits that its own stages would.
type Plan[T kernel.Float] struct {
	schema  column.Schema
	members []modelfile.Member[T]
	nodes   []node[T] // the row itself, then the first member's stages, then the rest; parents come first
	places  []place   // of each member's transformed row
}

// A node is a stage applied to the result of another.
type node[T kernel.Float] struct {
	stage         transform.Stage[T]
	parent, width int
}

// A place is some consecutive columns of a node's result.
type place struct{ node, first, width int }

// NewPlan returns the plan for rows of dim values. A lone member may end after its stages, or its coder.
func NewPlan[T kernel.Float](schema column.Schema, members []modelfile.Member[T], dim int) *Plan[T] {
	p := &Plan[T]{schema: schema, members: members, nodes: []node[T]{{parent: -1, width: dim}}}
	for _, m := range members {
		at := place{width: dim}
		for i, stage := range m.Stages {
			at = p.add(at, stage, i == len(m.Stages)-1)
		}
		p.places = append(p.places, at)
	}
	return p
}

// add returns the place of a stage's result, which is a new node only if no other can serve.
func (p *Plan[T]) add(from place, stage transform.Stage[T], last bool) place {
	kind, values := stage.Parameters()
	width := stage.Width(from.width)
	for i, n := range p.nodes {
		if n.parent != from.node {
			continue
		}
		switch otherKind, other := n.stage.Parameters(); {
		case kind != otherKind:
		case kind != "curves" && other.Cols == values.Cols && agree(other, values, values.Cols):
			return place{i, 0, width}
		case kind == "curves" && last && agree(other, values, 2) && p.isLeaf(i):
			// Curves on the same knots are one curve in more dimensions.
			first := (n.width + alignment - 1) &^ (alignment - 1)
			both := blas.NewMatrix[T](values.Rows, 2+first+width)
			for r := range both.Rows {
				copy(both.Row(r), other.Row(r))
				copy(both.Row(r)[2+first:], values.Row(r)[2:])
			}
			if joined, ok := transform.Restore(kind, both, from.width); ok {
				p.nodes[i].stage, p.nodes[i].width = joined, first+width
				return place{i, first, width}
			}
		}
	}
	p.nodes = append(p.nodes, node[T]{stage, from.node, width})
	return place{len(p.nodes) - 1, 0, width}
}

// alignment keeps a member's row from straddling two vectors.
const alignment = 16

func (p *Plan[T]) isLeaf(i int) bool {
	return !slices.ContainsFunc(p.nodes, func(n node[T]) bool { return n.parent == i })
}

// agree reports whether two matrices have the same rows, as far as their first columns go.
func agree[T kernel.Float](a, b blas.Matrix[T], cols int) bool {
	same := a.Rows == b.Rows
	for i := 0; same && i < a.Rows; i++ {
		same = slices.Equal(a.Row(i)[:cols], b.Row(i)[:cols])
	}
	return same
}
