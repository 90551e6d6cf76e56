package llsvm

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// fewWeights is the most that an anchor may have, over all the classes, for a rowScorer.
const fewWeights = 1024

// A rowScorer evaluates eq. 1 one row at a time, where each anchor has few weights. It sums Σγₘ·Wₘ first,
// with all the classes as one long row. Reading those rows takes most of its time, so they have no
// padding between classes.
type rowScorer[T kernel.Float] struct {
	rows       []T // for each anchor, w of every class, then their biases, then zeros up to the stride
	shared     []T // the same for the linear function that every code adds
	stride     int
	denseIndex []int32 // that of a dense code: 0, 1, 2, …
}

// newRowScorer returns a copy of the weights, or nil if they are too many.
func newRowScorer[T kernel.Float](weights blas.Matrix[T], anchors, classes int) *rowScorer[T] {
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
	return &rowScorer[T]{rows, rows[anchors*stride:], stride, sample.All[int32](min(anchors, simd.MaxOrder))}
}

// score sets the scores of x, given its code. It works in mixed, which is as long as the stride.
// It returns the sum of their squares.
func (s *rowScorer[T]) score(dst, mixed, x []T, index []int32, code []T) (squares T) {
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
	return squares
}
