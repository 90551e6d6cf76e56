package knn

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// The norms that vectors are scaled to before they are rounded to integers. Every element then
// fits in 16 bits, and by Cauchy–Schwarz every dot product in 32, rounding included.
const (
	int16Norm    = 32700 // of any vector
	maxPointNorm = 65000 // of a flat index's points, where no element is too great for that
)

// quantizedPoints bound squared distances from below, by the expansion of [dense.Expand] with
// x and v rounded to 16-bit integers. That halves the cost of the product. Only
// points whose bound is low enough are then measured, so results stay exact. Rounding
// v to 8 bits halves the bytes again.
//
// With x̃ and ṽ the rounded vectors, |x·v − x̃·ṽ| ≤ ‖x − x̃‖·‖ṽ‖ + ‖x‖·‖v − ṽ‖.
type quantizedPoints[T kernel.Float] struct {
	origin     []T
	eightBit   bool
	elements   []int32 // ṽ/step for each point, in pairs, or as special.RoundCoarse lays them out
	sqNorms    []T     // ‖v‖² for each point, and then infinities as padding
	pairs      int     // in a quantised query; an 8-bit point takes half as many words
	queryNorm  float64 // that queries are scaled to
	step       float64 // the value of the integer 1 in a point
	maxAbs     float64 // the greatest magnitude of an element of a v
	maxNorm    float64 // the greatest ‖v‖
	quantError float64 // from rounding to integers, for each unit of ‖x‖
	floatError float64 // from floating point, for each unit of (‖x‖ + maxNorm)²
}

// quantize16 returns the points of an expansion in 16 bits, or nil if they are out of range.
func quantize16[T kernel.Float](e *expansion[T]) *quantizedPoints[T] {
	dim := len(e.origin)
	if dim > special.MaxScreen || !quantizable[T](e.maxNorm) {
		return nil
	}
	p := &quantizedPoints[T]{
		origin: e.origin, sqNorms: make([]T, padded(e.terms.Rows)), pairs: (dim + 1) / 2,
		queryNorm: int16Norm, maxNorm: e.maxNorm, floatError: floatError[T](dim),
	}
	var largest T // of the terms, which are −2v
	for i := range e.terms.Rows {
		p.sqNorms[i] = e.terms.Row(i)[dim]
		for _, term := range e.terms.Row(i)[:dim] {
			if term > largest || -term > largest {
				largest = max(term, -term)
			}
		}
	}
	pad(p.sqNorms, e.terms.Rows)
	p.maxAbs = float64(largest) / 2
	p.step = max(p.maxNorm/maxPointNorm, p.maxAbs/math.MaxInt16)

	p.elements = make([]int32, e.terms.Rows*p.pairs+special.QuantizeRoom(1))
	zeros, sqResidual := make([]T, dim), 0.0
	for i := range e.terms.Rows {
		terms, elements, sum := e.terms.Row(i)[:dim], p.elements[i*p.pairs:], 0.0
		special.Quantize(elements, terms, zeros, T(-0.5/p.step))
		for j, term := range terms {
			rounded, second := special.Unpair(elements[j/2])
			if j%2 == 1 {
				rounded = second
			}
			residual := float64(term)*(-0.5/p.step) - float64(rounded)
			sum += residual * residual
		}
		sqResidual = max(sqResidual, sum)
	}
	p.setQuantError(sqResidual)
	return p
}

// quantize8 returns the same points in 8 bits. They are for single queries, which wait for the
// points to arrive from the cache. The points need all their range, so the queries leave room for the sums.
func (p quantizedPoints[T]) quantize8(e *expansion[T]) *quantizedPoints[T] {
	dim, sqResidual := len(p.origin), 0.0
	p.eightBit, p.pairs, p.step = true, (dim+3)/4*2, p.maxAbs/special.CoarseLimit
	p.elements = make([]int32, special.CoarseRoom(e.terms.Rows, dim))
	for i := range e.terms.Rows {
		sqResidual = max(sqResidual, special.RoundCoarse(p.elements, i, e.terms.Row(i)[:dim], -0.5/p.step))
	}
	// By Cauchy–Schwarz a sum is at most (queryNorm + √dim/2)·pointNorm, which must fit in 32 bits.
	pointNorm := p.maxNorm/p.step + math.Sqrt(sqResidual)
	p.queryNorm = min(int16Norm, 0.99*math.MaxInt32/pointNorm-math.Sqrt(float64(dim))/2)
	p.setQuantError(sqResidual)
	return &p
}

// setQuantError takes the greatest ‖v − ṽ‖²/step².
func (p *quantizedPoints[T]) setQuantError(sqResidual float64) {
	// Each element of x is rounded by half a step. A hundredth more covers the
	// rounding of these figures, and the error of ‖x‖ itself.
	residual := math.Sqrt(sqResidual) * p.step
	p.quantError = 1.01 * 2 * (math.Sqrt(float64(len(p.origin)))/2/p.queryNorm*(p.maxNorm+residual) + residual)
}

// floatError bounds what floating point adds to the error of a quantised distance, for each unit of (‖x‖ + ‖v‖)².
func floatError[T kernel.Float](dim int) float64 {
	return simd.SqDistError[T](dim) + 2*exactError(dim) + 16*fp.Roundoff[T]()
}

// quantizable reports whether a norm is so far from underflow and overflow
// that the bound on a quantised distance need not allow for them.
func quantizable[T kernel.Float](norm float64) bool {
	margin := fp.Roundoff[T]() * fp.Roundoff[T]()
	return norm*norm*margin > fp.Tiny[T]() && norm*norm < fp.Huge[T]()*margin
}

// slack returns the greatest error of a distance from a query of the given norm.
func (p *quantizedPoints[T]) slack(norm float64) float64 {
	return p.quantError*norm + p.floatError*(norm+p.maxNorm)*(norm+p.maxNorm)
}

// quantize gives the index those quantised points that tell near points apart. Around most of a few
// probes, their slack must be less than the gap from the 8th neighbour to one some way after it.
func (f *flat[T]) quantize() {
	const probes, near, far16 = 16, 8, 12
	// Eight bits save more among more points, and so may leave more to measure.
	far8 := far16 + min(f.points.Rows/128, 60)
	points16 := quantize16(&f.expansion)
	if points16 == nil || f.points.Rows <= far8 {
		return
	}
	s := newSearcher[T](f, 1+far8, 1) // a probe finds itself
	var norms, gaps16, gaps8 []float64
	for _, point := range sample.Indices(f.points.Rows, probes) {
		x := f.points.Row(point)
		if s.Search(x) != nil {
			return
		}
		norms = append(norms, math.Sqrt(kernel.SqDist64(x, points16.origin)))
		gaps16 = append(gaps16, float64(s.SqDist[far16*s.lanes()]-s.SqDist[near*s.lanes()]))
		gaps8 = append(gaps8, float64(s.SqDist[far8*s.lanes()]-s.SqDist[near*s.lanes()]))
	}
	tooCoarse := func(p *quantizedPoints[T], gaps []float64) (count int) {
		for i, gap := range gaps {
			if gap < p.slack(norms[i]) {
				count++
			}
		}
		return count
	}
	if tooCoarse(points16, gaps16) > probes/4 {
		return
	}
	f.points16 = points16
	// Where 8 bits are too coarse, 16 might have served, so they get less leeway.
	if points8 := points16.quantize8(&f.expansion); tooCoarse(points8, gaps8) <= probes/16 {
		f.points8 = points8
	}
}
