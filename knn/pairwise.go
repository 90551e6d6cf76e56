package knn

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// PairwiseSqDist sets element (i, j) of dst to the squared Euclidean distance between row i of a and
// row j of b. It runs on the calling goroutine, at about the speed of the product a·bᵀ. The matrix
// dst must be a.Rows×b.Rows, and must not overlap a or b. After an error its elements mean nothing.
//
// For n columns, the relative error of each element is at most 8·(n + 1024)·u, where u is the unit
// roundoff: under 0.1% in float32 for n ≤ 1024, and usually far less. So equal rows give 0, and nothing is
// negative. A distance that overflows is +Inf, and one that underflows has at most the error of the least
// normal number. Within that error an element depends on the other rows, and a set's distances from itself
// need not be symmetric.
//
// Pairs that are too close for a product to keep that promise are measured from their differences. If they
// are many, as in tight clusters that lie far apart, it may take twice as long as [kernel.SqDistRows].
func PairwiseSqDist[T kernel.Float](dst, a, b blas.Matrix[T]) error {
	if !dst.Valid() || dst.Rows != a.Rows || dst.Cols != b.Rows {
		return fmt.Errorf("%w: dst is not a well-formed %d×%d matrix", ErrShape, a.Rows, b.Rows)
	}
	if a.Rows == 0 || b.Rows == 0 {
		return cmp.Or(check.Shape(a, a.Cols), check.Shape(b, b.Cols))
	}
	if err := cmp.Or(inMatrix("a", check.Size(a)), inMatrix("b", check.Shape(b, a.Cols))); err != nil {
		return err
	}
	pool := &pairwisePools[kernel.Bits[T]()/64]
	p, ok := pool.Get().(*pairwise[T])
	if !ok {
		p = new(pairwise[T])
	}
	defer pool.Put(p)
	if !p.compute(dst, a, b) {
		return cmp.Or(inMatrix("a", check.Points(a)), inMatrix("b", check.Points(b)))
	}
	return nil
}

func inMatrix(name string, err error) error {
	if err != nil {
		return fmt.Errorf("matrix %s: %w", name, err)
	}
	return nil
}

// A pairwise is the scratch space of [PairwiseSqDist]. It estimates the distances by one product, with
// a row x of a and a row y of b measured from a common origin:
//
//	‖x − y‖² = −2·(x, 1, ‖x‖²)·(y, −‖y‖²/2, −1/2).
type pairwise[T kernel.Float] struct {
	origin, zeros []T
	terms         []T // the first factor, for each row of a
	panels        []T // the second, for each row in a block of b
	tile          []T // the result for that block, if it is to be transposed
}

// pairwisePools has a pool for float32 and one for float64.
var pairwisePools [2]sync.Pool

// compute takes b in blocks that stay in cache, and reports whether all the values were usable.
func (p *pairwise[T]) compute(dst, a, b blas.Matrix[T]) bool {
	// The kernels run along the rows of b, so a short b changes places with a.
	transposed := b.Rows < min(256, a.Rows/2)
	if transposed {
		a, b = b, a
	}
	if check.Points(a) != nil {
		return false
	}
	// A product must repay the packing of b and the search for an origin.
	const fewestRows, fewestPairs = 8, 4096
	multiply := a.Rows >= fewestRows && b.Rows >= fewestPairs/a.Rows && p.expand(a)
	width := 256
	if a.Cols <= simd.SumBlock {
		width *= 4 // short rows leave room for more
	}
	for j := 0; j < b.Rows; j += width {
		block := b.Slice(j, min(j+width, b.Rows))
		out := blas.Matrix[T]{Rows: a.Rows, Cols: block.Rows, Stride: dst.Stride, Data: dst.Data[j:]}
		if transposed {
			out.Stride = block.Rows + simd.Padding
			out.Data = resizeScratch(&p.tile, out.Rows*out.Stride)
		}
		if multiply && p.pack(block) {
			p.multiply(out, a, block)
		} else {
			for i := range a.Rows {
				kernel.SqDistRows(out.Row(i), a.Row(i), block.Data, block.Stride)
			}
		}
		// A bad row is at a bad distance from any good one, which spares a pass over the block.
		if check.Row(out.Row(0), 0) != nil && check.Points(block) != nil {
			return false
		}
		if transposed {
			kernel.Transpose(dst.Data[j*dst.Stride:], dst.Stride, out.Data, out.Stride, out.Rows, out.Cols)
		}
	}
	return true
}

// resizeScratch gives *s a length of n and any contents, and returns it.
func resizeScratch[T kernel.Float](s *[]T, n int) []T {
	if cap(*s) < n {
		*s = make([]T, n)
	}
	*s = (*s)[:n]
	return *s
}

// multipliable reports whether a product of rows of at most this squared norm cannot overflow.
func multipliable[T kernel.Float](sqNorm T) bool { return float64(sqNorm) <= fp.Huge[T]()/8 }

// expand sets the origin and the terms, and reports whether they are [multipliable].
func (p *pairwise[T]) expand(a blas.Matrix[T]) bool {
	const sampleSize = 8 // the origin affects only speed, so a rough one will do
	n := a.Cols
	p.origin = dense.TrimmedMean(a.Select(sample.Indices(a.Rows, sampleSize)))
	resizeScratch(&p.zeros, n)
	terms := resizeScratch(&p.terms, a.Rows*(n+2))
	for i := range a.Rows {
		x := terms[i*(n+2):][:n+2]
		copy(x, a.Row(i))
		kernel.Axpy(x[:n], -1, p.origin)
		x[n], x[n+1] = 1, kernel.Dot(x[:n], x[:n])
		if !multipliable(x[n+1]) {
			return false
		}
	}
	return true
}

// pack sets the panels, and reports whether they are [multipliable].
func (p *pairwise[T]) pack(b blas.Matrix[T]) bool {
	n, lanes := b.Cols, kernel.Lanes[T]()
	panels := resizeScratch(&p.panels, (b.Rows+lanes-1)/lanes*lanes*(n+2))
	for j := 0; j < b.Rows; j += lanes {
		panel := panels[j*(n+2):]
		sqNorms, halves := simd.Group(panel, n), simd.Group(panel, n+1)
		kernel.PackPanel(panel, b.Data[j*b.Stride:], min(lanes, b.Rows-j), b.Stride, p.origin)
		kernel.SqDistPanel(sqNorms, p.zeros, panel)
		for l, sqNorm := range sqNorms {
			if !multipliable(sqNorm) {
				return false
			}
			sqNorms[l], halves[l] = -sqNorm/2, -0.5
		}
	}
	return true
}

// multiply sets dst to the squared distances between the rows that are expanded and those that are packed.
func (p *pairwise[T]) multiply(dst, a, b blas.Matrix[T]) {
	const stripRows = 48 // whose results stay in cache until they are checked
	depth, cutoff := a.Cols+2, cancellationCutoff[T](a.Cols)
	for first := 0; first < a.Rows; first += stripRows {
		rows := min(stripRows, a.Rows-first)
		kernel.MulPanels(dst.Data[first*dst.Stride:], dst.Stride, p.terms[first*depth:], depth, p.panels,
			rows, b.Rows, depth, -2, false)
		for i := first; i < first+rows; i++ {
			sqRadius := max(float64(p.terms[(i+1)*depth-1]), fp.Tiny[T]()/fp.Roundoff[T]())
			remeasureBelow(dst.Row(i), a.Row(i), b, T(cutoff*sqRadius))
		}
	}
}

// cancellationCutoff returns a factor such that any estimate of at least cutoff·r² is within the relative error ε
// that [PairwiseSqDist] promises for n columns. Here r² is ‖x‖², or the least normal number over u if that is more.
//
// Let d be the true distance, and s = ‖x‖ + ‖y‖. Subtracting the origin moves d by at most u·s, and so d² by
// 2u·s². The squared norms add SqDistError·s², and the product MulError·s². As ‖y‖ ≤ ‖x‖ + d, the estimate is
// within c·(2r + d)² of d², where c is the sum of those factors. A tenth more covers the terms of second
// order, and underflow, which adds at most 4(n + 2)·u times the least normal number.
//
// Choose t so that c·(2 + t)² = ε·t². If d ≥ t·r, the error is at most ε·d². If not, the estimate is below
// (1 + ε)·t²·r². Another ε covers the rounding of r².
func cancellationCutoff[T kernel.Float](n int) float64 {
	u := fp.Roundoff[T]()
	epsilon := 8 * float64(n+1024) * u
	c := 1.1 * (2*u + simd.SqDistError[T](n) + simd.MulError[T](n+2))
	t := 2 / (math.Sqrt(epsilon/c) - 1)
	return (1 + 2*epsilon) * t * t
}

// remeasureBelow replaces each estimate that is below a limit by the distance from x to its row of b.
func remeasureBelow[T kernel.Float](sqDist, x []T, b blas.Matrix[T], limit T) {
	remeasure := func(from, to, step int) {
		for j := from; j < to; j += step {
			if sqDist[j] < limit {
				sqDist[j] = kernel.SqDist(x, b.Data[j*b.Stride:][:len(x)])
			}
		}
	}
	var least [simd.MaxLanes]T
	lanes := kernel.Lanes[T]()
	whole := len(sqDist) &^ (lanes - 1)
	special.LeastLanes(least[:], sqDist, whole/lanes)
	for l, v := range least[:lanes] {
		if v < limit {
			remeasure(l, whole, lanes)
		}
	}
	remeasure(whole, len(sqDist), 1)
}
