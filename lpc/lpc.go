package lpc

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// LPC is the [Coder] for local Laplacian coding, over all the anchors or the
// nearest few.
type LPC[T kernel.Float] struct {
	objective[T]
	width      int
	allAnchors bool
	newEncoder func() encoder[T]
}

// An encoder is the scratch space of one goroutine, with the methods that use
// it. Its arguments have the right shapes.
type encoder[T kernel.Float] interface {
	// input returns a buffer for the row that encodeInput encodes.
	input() []T
	encodeInput(dst *Codes[T]) error
	encodeBatch(dst *Codes[T], rows blas.Matrix[T]) error
}

// New returns a coder on a copy of the anchors, which are the rows of the
// matrix. Without options it is LPC-S with s = 10.
func New[T kernel.Float](anchors blas.Matrix[T], options ...Option) (*LPC[T], error) {
	c, err := resolve(anchors.Rows, options)
	if err != nil {
		return nil, err
	}
	index, err := knn.New(anchors, max(1, c.nearest))
	if err == nil {
		err = knn.CheckSpread(anchors)
	}
	if err != nil {
		return nil, fmt.Errorf("anchors: %w", err)
	}
	if c.graph == nil {
		if c.graph, err = heatGraph(context.Background(), index, c, 1); err != nil {
			return nil, err
		}
	}
	o := objective[T]{anchors: index.Points(), graph: c.graph, lambda: 0.35 * c.graph.Bandwidth(), fullDegrees: c.fullDegrees}
	if c.lambda != nil {
		o.lambda = *c.lambda
	}

	coder := &LPC[T]{objective: o, width: c.nearest, allAnchors: c.allAnchors}
	if !c.allAnchors {
		coder.newEncoder = newNearest(o, index, c.nearest).newEncoder
		return coder, nil
	}
	affine, err := newAffine(o)
	if err != nil {
		return nil, err
	}
	coder.newEncoder = affine.newEncoder
	return coder, nil
}

// Dim implements [Coder].
func (c *LPC[T]) Dim() int { return c.anchors.Cols }

// Anchors implements [Coder].
func (c *LPC[T]) Anchors() blas.Matrix[T] { return c.anchors }

// Graph returns the graph on the anchors.
func (c *LPC[T]) Graph() *Graph { return c.graph }

// Lambda returns λ.
func (c *LPC[T]) Lambda() float64 { return c.lambda }

// Width returns the number of weights in a code: s, or M for full LPC.
func (c *LPC[T]) Width() int { return c.width }

// AllAnchors reports whether this is full LPC.
func (c *LPC[T]) AllAnchors() bool { return c.allAnchors }

// FullDegrees reports whether [WithFullDegrees] was given.
func (c *LPC[T]) FullDegrees() bool { return c.fullDegrees }

// SumsToOne implements [Coder]. It is always true.
func (c *LPC[T]) SumsToOne() bool { return true }

// NewCodes implements [Coder].
func (c *LPC[T]) NewCodes(rows int) *Codes[T] {
	size := max(rows, 0) * c.width
	codes := &Codes[T]{Width: c.width, Weight: make([]T, size), owner: c, encoder: c.newEncoder()}
	if !c.allAnchors {
		codes.Index = make([]int32, size)
	}
	return codes
}

// Encode implements [Coder].
func (c *LPC[T]) Encode(dst *Codes[T], x []T) error {
	if err := c.prepare(dst, blas.RowVector(x)); err != nil {
		return err
	}
	copy(dst.encoder.input(), x) // passing x itself would move it to the heap
	return dst.encoder.encodeInput(dst)
}

// EncodeBatch implements [Coder].
func (c *LPC[T]) EncodeBatch(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := c.prepare(dst, rows); err != nil {
		return err
	}
	return dst.encoder.encodeBatch(dst, rows)
}

// prepare checks the shapes, and equips Codes that did not come from NewCodes.
func (c *LPC[T]) prepare(dst *Codes[T], rows blas.Matrix[T]) error {
	if err := knn.CheckShape(rows, c.anchors.Cols); err != nil {
		return err
	}
	if err := dst.check(rows.Rows, c.width, !c.allAnchors); err != nil {
		return err
	}
	if dst.owner != c {
		dst.owner, dst.encoder = c, c.newEncoder()
	}
	return nil
}
