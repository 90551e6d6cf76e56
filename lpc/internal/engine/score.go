package engine

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// fewWeights is the most that an anchor may have, over all the classes, for a RowScorer.
const fewWeights = 1024

// A RowScorer evaluates eq. 1 of package llsvm one row at a time, where each anchor has few weights. It sums
// Σγₘ·Wₘ first, with all the classes as one long row. Reading those rows takes most of its time, so they
// have no padding between classes.
type RowScorer[T kernel.Float] struct {
	rows       []T // for each anchor, w of every class, then their biases, then zeros up to the stride
	shared     []T // the same for the linear function that every code adds
	stride     int
	denseIndex []int32 // that of a dense code: 0, 1, 2, …
	mixed      []T     // Σγₘ·Wₘ of one row
}

// NewRowScorer returns a copy of the weights, or nil if they are too many.
func NewRowScorer[T kernel.Float](weights blas.Matrix[T], anchors, classes int) *RowScorer[T] {
	if classes*weights.Cols > fewWeights {
		return nil
	}
	const line = 16 // float32s in a cache line
	dim, stride := weights.Cols-1, (classes*weights.Cols+line-1)/line*line
	rows := make([]T, (anchors+1)*stride)
	for i := range weights.Rows {
		row, class := rows[i/classes*stride:], i%classes
		copy(row[class*dim:], weights.Row(i)[:dim])
		row[classes*dim+class] = weights.Row(i)[dim]
	}
	return &RowScorer[T]{rows, rows[anchors*stride:], stride, sample.All[int32](min(anchors, simd.MaxOrder)), nil}
}

// Fork returns a scorer on the same weights for one goroutine, or nil if there is none for codes of a width.
func (s *RowScorer[T]) Fork(width int) *RowScorer[T] {
	if s == nil || width > simd.MaxOrder {
		return nil
	}
	fork := *s
	fork.mixed = make([]T, s.stride)
	return &fork
}

// A ScorerLink is embedded in llsvm.Scores, where only [ScorerOf] can reach it.
type ScorerLink[T kernel.Float] [1]*RowScorer[T]

func (l ScorerLink[T]) scorer() *RowScorer[T] { return l[0] }

// ScorerOf returns the scorer of an llsvm.Scores, if it has one.
func ScorerOf[T kernel.Float](scores interface{ scorer() *RowScorer[T] }) *RowScorer[T] {
	return scores.scorer()
}

// Score sets the scores of x, given its code, and reports whether they are surely in range.
func (s *RowScorer[T]) Score(dst, x []T, index []int32, code []T) bool {
	mixed, squares := s.mixed, T(0)
	if index == nil {
		index = s.denseIndex
	}
	copy(mixed, s.shared)
	kernel.AddRows(mixed, code, s.rows, s.stride, index)
	kernel.DotRows(dst, x, mixed, len(x))
	for class, bias := range mixed[len(dst)*len(x):][:len(dst)] {
		score := dst[class] + bias
		dst[class], squares = score, squares+score*score
	}
	return float64(squares) < check.MaxMagnitude*check.MaxMagnitude
}
