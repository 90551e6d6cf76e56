package lpc

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// LPC is the [Coder] for local Laplacian coding, over all the anchors or the
// nearest few.
type LPC[T kernel.Float] struct {
	engine      *engine.Coder[T]
	graph       *Graph
	lambda      float64
	fullDegrees bool
}

// New returns a coder on a copy of the anchors, which are the rows of the
// matrix. Without options it is LPC-S with s = 10.
func New[T kernel.Float](anchors blas.Matrix[T], options ...Option) (*LPC[T], error) {
	return NewContext(context.Background(), anchors, 1, options...)
}

// NewContext is [New], but links the anchors on a number of goroutines, as
// [EncodeAll] shares them out, and returns ctx's error if that ends first. It
// matters from some thousands of anchors.
func NewContext[T kernel.Float](
	ctx context.Context, anchors blas.Matrix[T], workers int, options ...Option,
) (*LPC[T], error) {
	c, err := resolve(anchors.Rows, options)
	if err != nil {
		return nil, err
	}
	if err := check.Spread(anchors); err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	graph, err := heatGraph(ctx, anchors, c, workers)
	if err != nil {
		return nil, err
	}
	lambda := *cmp.Or(c.lambda, new(defaultLambda*graph.bandwidth))
	eq10 := engine.Objective[T]{Anchors: anchors, Links: graph.links, Lambda: lambda, FullDegrees: c.fullDegrees}
	e, err := engine.NewLPC(ctx, eq10, c.nearest)
	if err != nil {
		return nil, err
	}
	return &LPC[T]{engine: e, graph: graph, lambda: lambda, fullDegrees: c.fullDegrees}, nil
}

// Dim returns the number of values in a row.
func (c *LPC[T]) Dim() int { return c.engine.Anchors.Cols }

// Width returns the number of weights in a code: s, or for full LPC the number of anchors.
func (c *LPC[T]) Width() int { return c.engine.Width() }

// Anchors returns the coder's own anchors, one to a row. They must not be changed.
func (c *LPC[T]) Anchors() blas.Matrix[T] { return c.engine.Anchors }

// SumsToOne returns true, since that is the constraint of eq. 10.
func (c *LPC[T]) SumsToOne() bool { return true }

// NewCodes returns room for the codes of a number of rows.
func (c *LPC[T]) NewCodes(rows int) *Codes[T] {
	codes := &Codes[T]{Width: c.Width()}
	codes.Index, codes.Weight = c.engine.Allocate(&codes.scratch, rows)
	return codes
}

// Encode puts the code of x in row 0 of dst.
func (c *LPC[T]) Encode(dst *Codes[T], x []T) error {
	if err := dst.CheckRoom(1, c.Width()); err != nil {
		return err
	}
	return c.engine.Encode(&dst.scratch, dst.Index, dst.Weight, x)
}

// EncodeBatch puts the code of each row in the same row of dst; see [Coder].
func (c *LPC[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := dst.CheckRoom(rows.Rows, c.Width()); err != nil {
		return err
	}
	return c.engine.EncodeBatch(&dst.scratch, dst.Index, dst.Weight, rows)
}

// Graph returns the graph on the anchors.
func (c *LPC[T]) Graph() *Graph { return c.graph }

// Lambda returns λ.
func (c *LPC[T]) Lambda() float64 { return c.lambda }

// AllAnchors reports whether this is full LPC.
func (c *LPC[T]) AllAnchors() bool { return c.engine.Nearest == 0 }

// FullDegrees reports whether [WithFullDegrees] was given.
func (c *LPC[T]) FullDegrees() bool { return c.fullDegrees }
