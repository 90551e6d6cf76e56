package scheme

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A Coder is the [lpc.Coder] of one scheme.
type Coder[T kernel.Float] struct {
	name    Name
	params  Params
	anchors blas.Matrix[T]

	// One of these does the work. An interface in their place would move each row given to Encode to the heap.
	lpc   *lpc.LPC[T]
	other *engine.Coder[T]
}

// New returns a coder on a copy of the anchors.
func New[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*Coder[T], error) {
	return NewContext(context.Background(), name, anchors, p, 1)
}

// NewContext is [New] on a number of goroutines, and only until ctx ends, as
// [lpc.NewContext] is.
func NewContext[T kernel.Float](
	ctx context.Context, name Name, anchors blas.Matrix[T], p Params, workers int,
) (*Coder[T], error) {
	if err := p.Check(name, anchors.Rows); err != nil {
		return nil, err
	}
	c := &Coder[T]{name: name, params: p.clone()}
	if name == LPCS || name == LPC {
		return c.withLPC(ctx, anchors, p.options(name), workers)
	}
	if err := check.Spread(anchors); err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	p, t, err := withDefaults(ctx, name, anchors, c.params, workers)
	if err != nil {
		return nil, err
	}
	switch c.params = p; {
	case name == LLC && *p.Lambda == 0:
		return c.withLPC(ctx, anchors, unpenalized(anchors.Rows, p), workers)
	case name == LLC:
		c.other, err = newLLC(ctx, anchors, p)
	case name == LCC || name == GRSC:
		c.other, err = newSparse(ctx, name, anchors, p, t, workers)
	case name == GOCC || name == COCC:
		c.other = newOrthogonal(anchors)
	default:
		c.other, err = newDecay(name, anchors, p)
	}
	if err != nil {
		return nil, err
	}
	c.anchors = c.other.Anchors
	return c, nil
}

// withLPC makes c hold the coder of package lpc, which for LPCS and LPC also supplies the defaults.
func (c *Coder[T]) withLPC(
	ctx context.Context, anchors blas.Matrix[T], options []lpc.Option, workers int,
) (*Coder[T], error) {
	held, err := lpc.NewContext(ctx, anchors, workers, options...)
	if err != nil {
		return nil, err
	}
	c.lpc, c.anchors = held, held.Anchors()
	if c.name != LLC {
		c.params.Graph, c.params.GraphNeighbors, c.params.Lambda = held.Graph(), 0, new(held.Lambda())
	}
	if c.name == LPCS {
		c.params.Nearest = held.Width()
	}
	return c, nil
}

// withDefaults sets every parameter of a scheme other than LPCS and LPC. It also returns
// the bandwidth t, if the scheme needs it.
func withDefaults[T kernel.Float](
	ctx context.Context, name Name, anchors blas.Matrix[T], p Params, workers int,
) (_ Params, t float64, err error) {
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
	p.Nearest = min(p.Nearest, anchors.Rows)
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
	return p, t, p.Check(name, anchors.Rows)
}

// Name returns the scheme.
func (c *Coder[T]) Name() Name { return c.name }

// Params returns the parameters with the defaults filled in. [New] makes the
// same coder from them.
func (c *Coder[T]) Params() Params { return c.params.clone() }

// LPC returns the coder that c holds if the scheme is LPCS or LPC, which llsvm.Refine needs.
func (c *Coder[T]) LPC() (*lpc.LPC[T], error) {
	if c.name != LPCS && c.name != LPC {
		return nil, fmt.Errorf("%w: the scheme is %s, not lpcs or lpc", lpc.ErrSetting, c.name)
	}
	return c.lpc, nil
}

// Dim implements [lpc.Coder].
func (c *Coder[T]) Dim() int { return c.anchors.Cols }

// Width implements [lpc.Coder].
func (c *Coder[T]) Width() int { return cmp.Or(c.params.Nearest, c.anchors.Rows) }

// Anchors implements [lpc.Coder].
func (c *Coder[T]) Anchors() blas.Matrix[T] { return c.anchors }

// SumsToOne implements [lpc.Coder].
func (c *Coder[T]) SumsToOne() bool { return !slices.Contains([]Name{LCC, GOCC, COCC, GRSC}, c.name) }

// NewCodes implements [lpc.Coder].
func (c *Coder[T]) NewCodes(rows int) *lpc.Codes[T] {
	if c.lpc != nil {
		return c.lpc.NewCodes(rows)
	}
	codes := &lpc.Codes[T]{Width: c.Width()}
	codes.Index, codes.Weight = c.other.Allocate(engine.ScratchOf[T](codes), rows)
	return codes
}

// Encode implements [lpc.Coder].
func (c *Coder[T]) Encode(dst *lpc.Codes[T], x []T) error {
	if c.lpc != nil {
		return c.lpc.Encode(dst, x)
	}
	if err := dst.CheckRoom(1, c.Width()); err != nil {
		return err
	}
	return c.other.Encode(engine.ScratchOf[T](dst), dst.Index, dst.Weight, x)
}

// EncodeBatch implements [lpc.Coder].
func (c *Coder[T]) EncodeBatch(dst *lpc.Codes[T], rows blas.Matrix[T]) error {
	if c.lpc != nil {
		return c.lpc.EncodeBatch(dst, rows)
	}
	if err := dst.CheckRoom(rows.Rows, c.Width()); err != nil {
		return err
	}
	return c.other.EncodeBatch(engine.ScratchOf[T](dst), dst.Index, dst.Weight, rows)
}
