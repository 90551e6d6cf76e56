package lpcsolve

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// A Mover is an LPC-S coder whose anchors can be moved down the gradient of a
// loss on its codes, while the graph and λ stay fixed. It serves one goroutine.
type Mover[T kernel.Float] struct {
	weigher *nearestWeigher[T]
	encoder encode.Encoder[T]
	tiles   []*lanes[T]      // the systems of the latest rows
	skip    []kernel.LaneSet // in each tile, the lanes too ill-conditioned to learn from
	rows    blas.Matrix[T]
	codes   *encode.Codes[T]

	pull, residual, shift []T
}

// NewMover returns a Mover on a copy of the anchors, for s ≤ [kernel.MaxOrder].
// It encodes up to a number of rows at a time.
func NewMover[T kernel.Float](o Objective[T], s, rows int) (*Mover[T], error) {
	o.Anchors = o.Anchors.Clone()
	m := &Mover[T]{
		weigher: &nearestWeigher[T]{precise: newSystem(o, s)},
		codes:   &encode.Codes[T]{Width: s, Index: make([]int32, rows*s), Weight: make([]T, rows*s)},
		pull:    make([]T, s), residual: make([]T, o.Anchors.Cols), shift: make([]T, o.Anchors.Cols),
	}
	for first := 0; first < rows; first += kernel.Lanes[T]() {
		m.tiles = append(m.tiles, newLanes(pairs[T]{Objective: o}, m.weigher.precise.laplacian, s))
	}
	m.skip = make([]kernel.LaneSet, len(m.tiles))
	return m, m.Reindex()
}

// Anchors returns the anchors, for the caller to move.
func (m *Mover[T]) Anchors() blas.Matrix[T] { return m.weigher.precise.Anchors }

// Reindex makes [Mover.Encode] choose the nearest anchors by where they are
// now. It builds a new index, so it is too costly for every step.
func (m *Mover[T]) Reindex() error {
	index, err := knn.NewFlat(m.Anchors())
	if err != nil {
		return fmt.Errorf("anchors: %w", err)
	}
	m.weigher.found = encode.NewTile(index, m.codes.Width)
	m.encoder = encode.NewTileEncoder(m.weigher.found, m.weigh)
	return nil
}

// weigh weighs a tile by the anchors as they are, and keeps its systems.
func (m *Mover[T]) weigh(dst *encode.Codes[T], first int, tile blas.Matrix[T]) error {
	w, n := m.weigher, first/kernel.Lanes[T]()
	for l := range tile.Rows {
		w.found.Remeasure(l, tile.Row(l), m.Anchors())
	}
	w.lanes = m.tiles[n]
	err := w.weigh(dst, first, tile)
	m.skip[n] = w.doubtful
	return err
}

// Encode returns the codes of the rows, which last until the next call. It
// chooses anchors as they were at the latest Reindex, and weighs them as they are.
func (m *Mover[T]) Encode(rows blas.Matrix[T]) (*encode.Codes[T], error) {
	m.rows = rows
	return m.codes, m.encoder.EncodeBatch(m.codes, rows)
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
