package knn

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A scan is the index for many points, many neighbours, or another metric than Euclid's. It filters and refines:
// two lower bounds rule out most of the points, and only the rest are measured.
//
//  1. The points lie in blocks (scan_layout.go), each with a box in the leading principal
//     coordinates (scan_project.go). A query passes over the blocks whose boxes are too far.
//  2. In the others, a product of integers bounds the distance to each point (scan_quantize.go).
//     A trial chooses what those integers stand for (scan_trial.go).
//
// A search (scan_search.go) begins with the nearest blocks, so that its threshold is soon tight.
type scan[T kernel.Float] struct {
	indexBase[T]
	frame[T]
	layout
	boxError float64 // of a short vector as long as a box, from shortError
	code     *code[T]
	blocks   []int32      // the points in that code
	norms    []scaledNorm // of each row, except in Euclid's metric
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
	if err := check.Points(points); err != nil {
		return nil, err
	}
	const usualK = 10
	sc, _ := planScan(points.Clone(), m, min(usualK, points.Rows))
	return sc.fill(), nil
}

func (*scan[T]) String() string { return "flat" }

// newScan returns a scan that is laid out but has no code yet, and the codes that it can have.
func newScan[T kernel.Float](points blas.Matrix[T], m metric) (*scan[T], []*code[T]) {
	sc, dim := &scan[T]{}, points.Cols
	sc.indexBase = newIndexBase[T](sc, points)
	if m != euclidean {
		sc.norms = make([]scaledNorm, points.Rows)
		for i := range sc.norms {
			sc.norms[i] = normOf(points.Row(i))
		}
	}
	// A short vector must save half the coordinates, and serve enough points to repay its making.
	boxDims, lengths := min(dim+1, maxBoxDims), []int{}
	for n := maxBoxDims; n <= min(maxShort, dim/2, max(points.Rows/64, maxBoxDims)); n *= 2 {
		lengths = append(lengths, n)
	}
	directions := slices.Max(append(lengths, boxDims)) - 1
	some := points.Select(sample.Indices(points.Rows, max(8*directions, min(points.Rows/32, 16*maxShort))))
	sc.frame = newFrame(some, m)
	basis := principalBasis(some, directions)
	boxBasis := blas.PackTransposed(basis.Slice(0, boxDims-1))
	sc.layOut(boxBasis)

	var codes []*code[T]
	for _, n := range lengths {
		format, directions := special.BlockFormat{Words: n / 2}, blas.PackTransposed(basis.Slice(0, n-1))
		codes = append(codes, &code[T]{BlockFormat: format, short: true, basis: directions, relativeError: shortError[T](dim, n)})
	}
	for _, format := range []special.BlockFormat{{Words: (dim + 1) / 2}, {Words: (dim + 3) / 4, EightBit: true}} {
		if dim <= special.MaxQuantized {
			codes = append(codes, &code[T]{BlockFormat: format, basis: boxBasis, relativeError: leastError + exactError(dim)})
		}
	}
	return sc, codes
}

// maxShort is the greatest length of a short vector. The work of finding its directions grows with the square.
const maxShort = 128

// fill puts the points in their blocks, once the scan has a code.
func (sc *scan[T]) fill() Index[T] {
	sc.blocks = sc.encode(sc.code, sc.rows)
	return sc
}

// encode returns blocks that hold some rows in a code.
func (sc *scan[T]) encode(c *code[T], rows []int32) []int32 {
	blocks, q, basis := make([]int32, (len(rows)+blockSize-1)/blockSize*c.BlockLen()), c.newQuantizer(), c.basis
	if !c.short {
		basis = blas.Pack(blas.NewMatrix[T](sc.points.Cols, 0))
	}
	sc.eachProjected(basis, rows, func(slot int, p *projector[T], i int) {
		q.setPoint(blocks[slot/blockSize*c.BlockLen():], slot%blockSize, p, i)
	})
	return blocks
}

// block returns the words from those of a block on.
func (sc *scan[T]) block(i int) []int32 { return sc.blocks[i*sc.code.BlockLen():] }

// eachProjected calls do for each position among some rows, with a projector whose vector i is that row.
func (sc *scan[T]) eachProjected(basis *blas.Packed[T], rows []int32, do func(position int, p *projector[T], i int)) {
	p := sc.newProjector(basis, projectorRows)
	for first := 0; first < len(rows); first += projectorRows {
		n := min(projectorRows, len(rows)-first)
		for i, row := range rows[first:][:n] {
			const ahead = 4
			if first+i+ahead < len(rows) {
				special.Prefetch(sc.points.Row(int(rows[first+i+ahead])))
			}
			x := sc.points.Row(int(row))
			if sc.metric == cosine {
				setLength(p.centered.Row(i), x, sc.norms[row])
				x = p.centered.Row(i)
			}
			p.sqNorms[i] = sc.center(p.centered.Row(i), x)
		}
		p.project(n)
		for i := range n {
			do(first+i, p, i)
		}
	}
}
