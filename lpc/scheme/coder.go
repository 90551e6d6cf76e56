package scheme

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
)

// A Coder is the [lpc.Coder] of one scheme.
type Coder[T kernel.Float] struct {
	*lpc.Frame[T]
	name      Name
	params    Params
	laplacian *lpc.LPC[T]
}

// New returns a coder on a copy of the anchors.
func New[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*Coder[T], error) {
	return NewContext(context.Background(), name, anchors, p, 1)
}

// NewContext is [New] on a number of goroutines, and only until ctx ends, as
// [lpc.NewContext] is.
func NewContext[T kernel.Float](ctx context.Context, name Name, anchors blas.Matrix[T], p Params, workers int) (*Coder[T], error) {
	if err := Check(name, anchors.Rows, p); err != nil {
		return nil, err
	}
	err := check.Points(anchors)
	if err == nil {
		err = check.Spread(anchors)
	}
	if err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	p.Nearest = min(p.Nearest, anchors.Rows)
	if name == LPCS || name == LPC {
		laplacian, err := lpc.NewContext(ctx, anchors, workers, p.options(name)...)
		if err != nil {
			return nil, err
		}
		return FromLPC(laplacian), nil
	}
	p, t, err := withDefaults(ctx, name, anchors, p.clone(), workers)
	if err != nil {
		return nil, err
	}

	c := &Coder[T]{name: name, params: p}
	switch name {
	case LGC, LSC, Inverse:
		c.Frame, err = newDecay(name, anchors, p)
	case LLC:
		c.Frame, err = newLLC(ctx, anchors, p, workers)
	case LCC, GRSC:
		c.Frame, err = newSparse(ctx, name, anchors, p, t, workers)
	case GOCC, COCC:
		c.Frame = newOrthogonal(anchors)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// withDefaults sets every parameter that the scheme has. It also returns the
// bandwidth, if the scheme needs it.
func withDefaults[T kernel.Float](ctx context.Context, name Name, anchors blas.Matrix[T], p Params, workers int) (_ Params, t float64, err error) {
	uses := name.Uses(p.Nearest)
	if uses.Graph || name == LCC || uses.Sigma && (p.Sigma == nil || uses.Lambda && p.Lambda == nil) {
		graph, err := lpc.HeatGraph(ctx, anchors, workers, p.options(name)...)
		if err != nil {
			return p, 0, err
		}
		if t = graph.Bandwidth(); uses.Graph {
			p.Graph, p.GraphNeighbors = graph, 0
		}
	}
	switch {
	case name == LGC:
		p.Sigma = cmp.Or(p.Sigma, new(math.Sqrt(t/2)))
	case name == LSC:
		p.Sigma = cmp.Or(p.Sigma, new(math.Sqrt(t)/4))
	case name == LLC && p.Nearest == 0:
		p.Sigma, p.Lambda = cmp.Or(p.Sigma, new(math.Sqrt(2*t))), cmp.Or(p.Lambda, new(0.01*t))
	case name == LLC:
		p.Lambda = cmp.Or(p.Lambda, new(1e-4))
	case name == LCC:
		p.Lambda = cmp.Or(p.Lambda, new(0.3))
	case name == GRSC:
		p.Lambda, p.Beta = cmp.Or(p.Lambda, new(0.7*t)), cmp.Or(p.Beta, new(0.3*t))
	}
	return p, t, Check(name, anchors.Rows, p)
}

// FromLPC returns an LPC or LPC-S coder as a Coder.
func FromLPC[T kernel.Float](c *lpc.LPC[T]) *Coder[T] {
	name, p := LPC, Params{Lambda: new(c.Lambda()), Graph: c.Graph(), FullDegrees: c.FullDegrees()}
	if !c.AllAnchors() {
		name, p.Nearest = LPCS, c.Width()
	}
	return &Coder[T]{Frame: c.Frame, name: name, params: p, laplacian: c}
}

// Name returns the scheme.
func (c *Coder[T]) Name() Name { return c.name }

// Params returns the parameters with the defaults filled in. [New] makes the
// same coder from them.
func (c *Coder[T]) Params() Params { return c.params.clone() }

// LPC returns the coder as package lpc has it, or nil if the scheme is neither
// LPCS nor LPC.
func (c *Coder[T]) LPC() *lpc.LPC[T] { return c.laplacian }
