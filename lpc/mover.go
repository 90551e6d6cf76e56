package lpc

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// A Mover is an LPC-S coder whose anchors can be moved down the gradient of a
// loss on its codes, while the graph and λ stay fixed. It serves one goroutine.
type Mover[T kernel.Float] struct {
	weigher *nearestWeigher[T]
	encoder Encoder[T]
	tiles   []*lanes[T]      // the systems of the latest rows
	skip    []kernel.LaneSet // in each tile, the lanes too ill-conditioned to learn from
	rows    blas.Matrix[T]
	codes   *Codes[T]

	pull, residual, shift []T
}

// Movable reports whether [LPC.NewMover] will work: whether this is LPC-S with
// s at most [kernel.MaxOrder].
func (c *LPC[T]) Movable() bool { return c.layout.Sparse && c.Width() <= kernel.MaxOrder }

// NewMover returns a Mover that starts from c and encodes up to a number of
// rows at a time.
func (c *LPC[T]) NewMover(rows int) (*Mover[T], error) {
	if !c.Movable() {
		return nil, fmt.Errorf("%w: anchors can move only under LPC-S with s at most %d", ErrSetting, kernel.MaxOrder)
	}
	o, dim := c.objective, c.anchors.Cols
	o.anchors = o.anchors.Clone()
	m := &Mover[T]{
		weigher: &nearestWeigher[T]{nearest: &nearest[T]{objective: o, s: c.Width()}, precise: newSystem[T](c.Width(), dim)},
		codes:   c.NewCodes(rows),
		pull:    make([]T, c.Width()), residual: make([]T, dim), shift: make([]T, dim),
	}
	measurer := newMeasurer(&pairs[T]{objective: o}, c.Width())
	for first := 0; first < rows; first += kernel.Lanes[T]() {
		m.tiles, m.skip = append(m.tiles, newLanes(measurer.pairs, measurer, c.Width())), append(m.skip, 0)
	}
	return m, m.Reindex()
}

// Anchors returns the anchors, for the caller to move.
func (m *Mover[T]) Anchors() blas.Matrix[T] { return m.weigher.anchors }

// Reindex makes [Mover.Encode] choose the nearest anchors by where they are
// now. It builds a new index, so it is too costly for every step.
func (m *Mover[T]) Reindex() (err error) {
	e := m.weigher
	if e.index, err = knn.NewFlat(e.anchors); err != nil {
		return fmt.Errorf("anchors: %w", err)
	}
	e.found, err = knn.NewTile(e.index, e.s)
	m.encoder = NewTileEncoder(e.found, m.weigh)
	return err
}

// weigh weighs a tile by the anchors as they are, and keeps its systems.
func (m *Mover[T]) weigh(dst *Codes[T], first int, tile blas.Matrix[T]) error {
	w, n := m.weigher, first/kernel.Lanes[T]()
	for l := range tile.Rows {
		w.found.Remeasure(l, tile.Row(l), w.anchors)
	}
	w.lanes = m.tiles[n]
	err := w.weigh(dst, first, tile)
	m.skip[n] = w.doubtful
	return err
}

// Encode returns the codes of the rows, which last until the next call. It
// chooses anchors as they were at the latest Reindex, and weighs them as they are.
func (m *Mover[T]) Encode(rows blas.Matrix[T]) (*Codes[T], error) {
	e := m.weigher
	if err := check.Shape(rows, e.anchors.Cols); err != nil {
		return nil, err
	}
	if err := m.codes.check(rows.Rows, e.s, true); err != nil {
		return nil, err
	}
	m.rows = blas.Matrix[T]{}
	if err := m.encoder.EncodeBatch(m.codes, rows); err != nil {
		return nil, err
	}
	m.rows = rows
	return m.codes, nil
}

// AddGradient adds to dst, which has the shape of the anchors, the gradient
// with respect to them of a loss on the latest codes. It takes g, the loss's
// gradient with respect to the weights, laid out like them. A row whose system
// needed float64 adds nothing.
//
// At the minimum of eq. 10, Vᵀ(Vγ − x) + 2λLγ is constant across the anchors.
// Differentiating that gives ∂loss/∂vₘ = uₘ·(x − Vγ) − γₘ·Vu, where u solves
// the row's own system for the right-hand side g, with Σu = 0.
func (m *Mover[T]) AddGradient(dst blas.Matrix[T], g []T) {
	anchors, s, lanes := m.Anchors(), m.codes.Width, kernel.Lanes[T]()
	for first := 0; first < m.rows.Rows; first += lanes {
		t, rows := m.tiles[first/lanes], min(lanes, m.rows.Rows-first)
		t.respond(g[first*s : (first+rows)*s])
		for l := range rows {
			if m.skip[first/lanes].Has(l) {
				continue
			}
			index, weight := m.codes.Row(first + l)
			t.response(m.pull, l)
			clear(m.shift)
			kernel.AddRows(m.shift, m.pull, anchors.Data, anchors.Stride, index)
			kernel.Rescale(m.residual, m.rows.Row(first+l), 0, -1)
			kernel.AddRows(m.residual, weight, anchors.Data, anchors.Stride, index) // Vγ − x
			for j, anchor := range index {
				kernel.Axpy(dst.Row(int(anchor)), -m.pull[j], m.residual)
				kernel.Axpy(dst.Row(int(anchor)), -weight[j], m.shift)
			}
		}
	}
}

// Coder returns a coder on the anchors as they are now.
func (m *Mover[T]) Coder() (*LPC[T], error) {
	e := m.weigher
	options := []Option{WithNearest(e.s), WithGraph(e.graph), WithLambda(e.lambda)}
	if e.fullDegrees {
		options = append(options, WithFullDegrees())
	}
	return New(e.anchors, options...)
}
