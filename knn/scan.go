package knn

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A scan is the index for many points, many neighbours, or another metric than Euclid's. It filters and refines:
// two lower bounds rule out most of the points, and only the rest are measured.
//
//  1. The points lie in blocks (scan_layout.go), each with a box in the leading principal
//     coordinates (scan_project.go). A query passes over the blocks whose boxes are too far.
//  2. In the others, a product of integers bounds the distance to each point (scan_bounds.go).
//     A trial (scan_trial.go) chooses what those integers stand for (scan_quantize.go).
//
// A search (scan_search.go) begins with the nearest blocks, so that its threshold is soon tight.
type scan[T kernel.Float] struct {
	indexBase[T]
	frame[T]
	layout
	boxError  float64        // of a short vector as long as a box, from shortError
	encodings []*encoding[T] // the trial's choice, and after a short one the fallback for queries unlike the points
	norms     []scaledNorm   // of each row, except in Euclid's metric
}

// NewCosine returns an index whose distance is 1 − cos θ, from 0 to 2. A zero vector is at
// distance 1 from everything, as if at right angles. Rounding may leave parallel vectors
// about 1e-16 apart. It holds a copy of the points, and a smaller one in integers.
func NewCosine[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	return newCheckedScan(points, cosine)
}

// NewInnerProduct returns an index whose distance is −x·v, so that the greatest
// inner product comes first. It holds what [NewCosine] does.
func NewInnerProduct[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	return newCheckedScan(points, innerProduct)
}

func newCheckedScan[T kernel.Float](points blas.Matrix[T], m metric) (Index[T], error) {
	points, err := ownCopy(points)
	if err != nil {
		return nil, err
	}
	const usualK = 10
	sc, _ := planScan(points, m, min(usualK, points.Rows))
	return sc.fill(), nil
}

func (*scan[T]) String() string { return "flat" }

// newScan returns a scan that is laid out. Its encodings are all that it can have, with the
// fallback last. They hold no points yet.
func newScan[T kernel.Float](points blas.Matrix[T], m metric) *scan[T] {
	sc, dim := &scan[T]{}, points.Cols
	sc.indexBase = newIndexBase[T](sc, points)
	if m != euclidean {
		sc.norms = make([]scaledNorm, points.Rows)
		for i := range sc.norms {
			sc.norms[i] = normOf(points.Row(i))
		}
	}
	// A short vector must save half the coordinates, and serve enough points to repay its basis.
	boxDims, lengths := min(dim+1, maxBoxDims), []int{}
	for n := maxBoxDims; n <= min(maxShort, dim/2, max(points.Rows/16, maxBoxDims)); n *= 2 {
		lengths = append(lengths, n)
	}
	directions := slices.Max(append(lengths, boxDims)) - 1
	some := points.Select(sample.Indices(points.Rows, max(8*directions, min(points.Rows/32, 16*maxShort))))
	sc.frame = newFrame(some, m)
	basis := principalBasis(some, directions)
	boxBasis := blas.PackTransposed(basis.Slice(0, boxDims-1))
	sc.layOut(boxBasis)

	for _, n := range lengths {
		leading := blas.PackTransposed(basis.Slice(0, n-1))
		c := encoding[T]{short: true, basis: leading, relativeError: shortError[T](dim, n)}
		sc.encodings = append(sc.encodings, c.inBothWidths(n)...)
	}
	// With its fallback and a point's other words, it must fit in two bytes a column.
	sc.encodings = slices.DeleteFunc(sc.encodings, func(c *encoding[T]) bool { return c.Words+8 > dim/4 })
	if dim <= special.MaxQuantized {
		c := encoding[T]{basis: boxBasis, relativeError: leastError + exactError(dim)}
		sc.encodings = append(sc.encodings, c.inBothWidths(dim)...)
		if c.expanded = true; m != innerProduct { // only in 8 bits is the slack worth narrowing
			sc.encodings = append(sc.encodings, c.inBothWidths(dim)[1])
		}
	}
	return sc
}

// maxShort is the greatest length of a short vector. The work of finding its directions grows with the square.
const maxShort = 128

// keep drops all the encodings but one, and its fallback.
func (sc *scan[T]) keep(c *encoding[T]) {
	last := sc.encodings[len(sc.encodings)-1]
	if sc.encodings = []*encoding[T]{c}; c.short && !last.short {
		sc.encodings = append(sc.encodings, last)
	}
}

// fill puts the points in their blocks.
func (sc *scan[T]) fill() Index[T] {
	sc.encode(sc.encodings, sc.rows)
	return sc
}

// encode gives some encodings blocks that hold some rows. Only the first may be short.
func (sc *scan[T]) encode(encodings []*encoding[T], rows []int32) {
	basis := encodings[0].basis
	if !encodings[0].short {
		basis = blas.Pack(blas.NewMatrix[T](sc.points.Cols, 0))
	}
	for _, c := range encodings {
		c.blocks = make([]int32, (len(rows)+blockSize-1)/blockSize*c.BlockLen())
	}
	quantizers := newQuantizers(encodings)
	sc.eachProjected(basis, rows, func(slot int, p *projector[T], i int) {
		for j := range quantizers {
			quantizers[j].setPoint(slot, p, i)
		}
	})
}

// eachProjected calls do for each position among some rows, with a projector whose vector i is that row.
func (sc *scan[T]) eachProjected(basis *blas.Packed[T], rows []int32, do func(position int, p *projector[T], i int)) {
	p := sc.newProjector(basis, projectorRows)
	var norms [projectorRows]scaledNorm
	for first := 0; first < len(rows); first += projectorRows {
		some, next := rows[first:min(first+projectorRows, len(rows))], rows[min(first+projectorRows, len(rows)):]
		for i := 0; sc.metric == cosine && i < len(some); i++ {
			norms[i] = sc.norms[some[i]] // together, so that the cache misses overlap
		}
		for i, row := range some {
			x, centered := dense.Row(sc.points, int(row)), dense.Row(p.centered, i)
			if sc.metric == cosine {
				setLength(centered, x, norms[i])
				x = centered
			}
			p.sqNorms[i] = sc.center(centered, x)
		}
		p.project(len(some))
		for i := range some {
			if i < len(next) {
				special.Prefetch(dense.Row(sc.points, int(next[i])))
			}
			do(first+i, p, i)
		}
	}
}
