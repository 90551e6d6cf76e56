package scheme

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/lpcsolve"
	"github.com/localcode/localcode/lpc"
)

// A Coder is the [lpc.Coder] of one scheme.
type Coder[T kernel.Float] struct {
	frame  *encode.Frame[T]
	name   Name
	params Params
}

// New returns a coder on a copy of the anchors.
func New[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*Coder[T], error) {
	return NewContext(context.Background(), name, anchors, p, 1)
}

// NewContext is [New] on a number of goroutines, and only until ctx ends, as
// [lpc.NewContext] is.
func NewContext[T kernel.Float](ctx context.Context, name Name, anchors blas.Matrix[T], p Params, workers int) (*Coder[T], error) {
	if err := p.Check(name, anchors.Rows); err != nil {
		return nil, err
	}
	if err := check.Spread(anchors); err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	p, t, err := withDefaults(ctx, name, anchors, p.clone(), workers)
	if err != nil {
		return nil, err
	}

	c := &Coder[T]{name: name, params: p}
	switch name {
	case LPCS, LPC:
		c.frame, err = newLPC(ctx, anchors, p.links(), p)
	case LGC, LSC, Inverse:
		c.frame, err = newDecay(name, anchors, p)
	case LLC:
		c.frame, err = newLLC(ctx, anchors, p)
	case LCC, GRSC:
		c.frame, err = newSparse(ctx, name, anchors, p, t, workers)
	case GOCC, COCC:
		c.frame = newOrthogonal(anchors)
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
		t = graph.Bandwidth()
		if uses.Graph {
			p.Graph, p.GraphNeighbors = graph, 0
		}
	}
	if name == LPCS {
		p.Nearest = cmp.Or(p.Nearest, lpcsolve.DefaultNearest)
	}
	p.Nearest = min(p.Nearest, anchors.Rows)
	switch {
	case name == LPCS || name == LPC:
		p.Lambda = cmp.Or(p.Lambda, new(lpcsolve.DefaultLambda*t))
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
	return p, t, p.Check(name, anchors.Rows)
}

// newLPC returns LPC-S, or full LPC if p.Nearest is 0.
func newLPC[T kernel.Float](ctx context.Context, anchors blas.Matrix[T], links lpcsolve.Links, p Params) (*encode.Frame[T], error) {
	return lpcsolve.New(ctx, lpcsolve.Objective[T]{Anchors: anchors, Links: links, Lambda: *p.Lambda, FullDegrees: p.FullDegrees}, p.Nearest)
}

// Name returns the scheme.
func (c *Coder[T]) Name() Name { return c.name }

// Params returns the parameters with the defaults filled in. [New] makes the
// same coder from them.
func (c *Coder[T]) Params() Params { return c.params.clone() }

// LPC makes the same coder as package lpc has it, which llsvm.Refine needs. The
// scheme must be LPCS or LPC.
func (c *Coder[T]) LPC() (*lpc.LPC[T], error) {
	if c.name != LPCS && c.name != LPC {
		return nil, fmt.Errorf("%w: the scheme is %s, not lpcs or lpc", lpc.ErrSetting, c.name)
	}
	return lpc.New(c.Anchors(), c.params.options(c.name)...)
}

// Dim implements [lpc.Coder].
func (c *Coder[T]) Dim() int { return c.frame.Anchors.Cols }

// Width implements [lpc.Coder].
func (c *Coder[T]) Width() int { return c.frame.Width() }

// Anchors implements [lpc.Coder].
func (c *Coder[T]) Anchors() blas.Matrix[T] { return c.frame.Anchors }

// SumsToOne implements [lpc.Coder].
func (c *Coder[T]) SumsToOne() bool { return !slices.Contains([]Name{LCC, GOCC, COCC, GRSC}, c.name) }

// NewCodes implements [lpc.Coder].
func (c *Coder[T]) NewCodes(rows int) *lpc.Codes[T] { return (*lpc.Codes[T])(c.frame.NewCodes(rows)) }

// Encode implements [lpc.Coder].
func (c *Coder[T]) Encode(dst *lpc.Codes[T], x []T) error {
	return c.frame.Encode((*encode.Codes[T])(dst), x)
}

// EncodeBatch implements [lpc.Coder].
func (c *Coder[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	return c.frame.EncodeBatch((*encode.Codes[T])(dst), rows)
}
