package lpc

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/lpcsolve"
)

// LPC is the [Coder] for local Laplacian coding, over all the anchors or the
// nearest few.
type LPC[T kernel.Float] struct {
	frame       *encode.Frame[T]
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
func NewContext[T kernel.Float](ctx context.Context, anchors blas.Matrix[T], workers int, options ...Option) (*LPC[T], error) {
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
	lambda := *cmp.Or(c.lambda, new(lpcsolve.DefaultLambda*graph.bandwidth))
	eq10 := lpcsolve.Objective[T]{Anchors: anchors, Links: graph.links, Lambda: lambda, FullDegrees: c.fullDegrees}
	frame, err := lpcsolve.New(ctx, eq10, c.nearest)
	if err != nil {
		return nil, err
	}
	return &LPC[T]{frame: frame, graph: graph, lambda: lambda, fullDegrees: c.fullDegrees}, nil
}

// Dim returns the number of values in a row.
func (c *LPC[T]) Dim() int { return c.frame.Anchors.Cols }

// Width returns the number of weights in a code: s, or for full LPC the number of anchors.
func (c *LPC[T]) Width() int { return c.frame.Width() }

// Anchors returns the coder's own anchors, one to a row. They must not be changed.
func (c *LPC[T]) Anchors() blas.Matrix[T] { return c.frame.Anchors }

// SumsToOne returns true, since that is the constraint of eq. 10.
func (c *LPC[T]) SumsToOne() bool { return true }

// NewCodes returns room for the codes of a number of rows.
func (c *LPC[T]) NewCodes(rows int) *Codes[T] { return (*Codes[T])(c.frame.NewCodes(rows)) }

// Encode puts the code of x in row 0 of dst.
func (c *LPC[T]) Encode(dst *Codes[T], x []T) error { return c.frame.Encode(dst.internal(), x) }

// EncodeBatch puts the code of each row in the same row of dst; see [Coder].
func (c *LPC[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	return c.frame.EncodeBatch(dst.internal(), rows)
}

// Graph returns the graph on the anchors.
func (c *LPC[T]) Graph() *Graph { return c.graph }

// Lambda returns λ.
func (c *LPC[T]) Lambda() float64 { return c.lambda }

// AllAnchors reports whether this is full LPC.
func (c *LPC[T]) AllAnchors() bool { return c.frame.Nearest == 0 }

// FullDegrees reports whether [WithFullDegrees] was given.
func (c *LPC[T]) FullDegrees() bool { return c.fullDegrees }
