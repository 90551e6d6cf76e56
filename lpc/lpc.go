package lpc

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// LPC is the [Coder] for local Laplacian coding, over all the anchors or the
// nearest few.
type LPC[T kernel.Float] struct {
	*Frame[T]
	objective[T]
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
	index, err := knn.New(anchors, max(1, c.nearest))
	if err == nil {
		err = check.Spread(anchors)
	}
	if err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	if c.graph == nil {
		if c.graph, err = heatGraph(ctx, index, c, workers); err != nil {
			return nil, err
		}
	}
	o := objective[T]{anchors: index.Points(), graph: c.graph, lambda: 0.35 * c.graph.Bandwidth(), fullDegrees: c.fullDegrees}
	if c.lambda != nil {
		o.lambda = *c.lambda
	}

	layout := Layout{Width: c.nearest, Sparse: !c.allAnchors, SumsToOne: true}
	if layout.Sparse {
		nearest, err := newNearest(ctx, o, index, c.nearest)
		if err != nil {
			return nil, err
		}
		return &LPC[T]{NewFrame(o.anchors, layout, nearest.newEncoder), o}, nil
	}
	affine, err := newAffine(ctx, o)
	if err != nil {
		return nil, err
	}
	return &LPC[T]{NewFrame(o.anchors, layout, affine.newEncoder), o}, nil
}

// Graph returns the graph on the anchors.
func (c *LPC[T]) Graph() *Graph { return c.graph }

// Lambda returns λ.
func (c *LPC[T]) Lambda() float64 { return c.lambda }

// AllAnchors reports whether this is full LPC.
func (c *LPC[T]) AllAnchors() bool { return !c.layout.Sparse }

// FullDegrees reports whether [WithFullDegrees] was given.
func (c *LPC[T]) FullDegrees() bool { return c.fullDegrees }
