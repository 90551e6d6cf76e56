package knn

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A scan is the index for many points, many neighbours, or another metric than Euclid's. It estimates every
// distance from a product of 16-bit integers, with a bound on the error, and measures only the candidates: the
// points that might be among the nearest. Each chunk of points has its own scale, so an outlier coarsens no other.
type scan[T kernel.Float] struct {
	indexBase[T]
	metric    metric
	origin    []T          // what is taken from a vector before it is quantised
	quantized []int32      // the points in pairs of integers; nil if they are out of range
	offsets   []T          // for each point, ‖v − origin‖² in Euclid's metric, and otherwise 0
	maxNorm   []float64    // for each chunk, the norm that became int16Norm
	norms     []scaledNorm // of each point, for cosines
	pairs     int          // in a quantised point
	chunkBits int          // a chunk has 2^chunkBits points

	// The error of an estimate, for each unit of ‖x‖·maxNorm and of (‖x‖ + maxNorm)².
	quantError, floatError float64
}

// NewCosine returns an index whose distance is 1 − cos θ, from 0 to 2. A zero vector is at
// distance 1 from everything, as if at right angles. Rounding may leave parallel vectors
// about 1e-16 apart. It holds a copy of the points, and one in 16-bit integers.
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
	return newScan(points.Clone(), m), nil
}

func (*scan[T]) String() string { return "flat" }

func newScan[T kernel.Float](points blas.Matrix[T], m metric) *scan[T] {
	dim := points.Cols
	sc := &scan[T]{metric: m, origin: make([]T, dim), pairs: (dim + 1) / 2, chunkBits: 9}
	sc.indexBase = indexBase[T]{sc, points}
	for sc.chunkBits > 7 && dim<<sc.chunkBits > 1<<17 { // a chunk should stay in the second-level cache
		sc.chunkBits--
	}
	// Rounding moves a vector by at most √dim/2. A fiftieth more covers second-order terms and the norms' errors.
	sc.quantError = 1.02*math.Sqrt(float64(dim))/int16Norm + 32*fp.Roundoff[T]() + 4*exactError(dim)
	switch m {
	case euclidean:
		const sampleSize = 512 // any origin near the middle will do
		sc.origin = dense.TrimmedMean(points.Select(sample.Indices(points.Rows, sampleSize)))
		sc.quantError, sc.floatError = 2*sc.quantError, floatError[T](dim)
	case cosine:
		sc.norms = make([]scaledNorm, points.Rows)
		for i := range sc.norms {
			sc.norms[i] = normOf(points.Row(i))
		}
	}
	if dim <= special.MaxScreen {
		sc.quantizePoints()
	}
	return sc
}

// chunk returns the points of the c-th chunk, as the range [lo, hi).
func (sc *scan[T]) chunk(c int) (lo, hi int) {
	return c << sc.chunkBits, c<<sc.chunkBits + min(1<<sc.chunkBits, sc.points.Rows-c<<sc.chunkBits)
}

// leastNorm stands for any that is less, so that a product of two does not underflow.
const leastNorm = 1 / MaxMagnitude

// quantizePoints leaves sc.quantized nil if the points are out of range.
func (sc *scan[T]) quantizePoints() {
	n, normalized := sc.points.Rows, make([]T, sc.points.Cols)
	sc.offsets, sc.maxNorm = make([]T, n), make([]float64, 1+(n-1)>>sc.chunkBits)
	quantized := make([]int32, n*sc.pairs+special.QuantizeRoom(1))
	for c := range sc.maxNorm {
		lo, hi := sc.chunk(c)
		maxNorm := leastNorm
		switch sc.metric {
		case euclidean:
			kernel.SqDistRows(sc.offsets[lo:hi], sc.origin, sc.points.Data[lo*sc.points.Stride:], sc.points.Stride)
			maxNorm = math.Sqrt(float64(sc.offsets[lo+fp.ArgMax(sc.offsets[lo:hi])]))
			if !quantizable[T](maxNorm) {
				return
			}
		case cosine:
			maxNorm = 1
		case innerProduct:
			for i := lo; i < hi; i++ {
				length := normOf(sc.points.Row(i))
				maxNorm = max(maxNorm, length.scaled/length.scale)
			}
		}
		sc.maxNorm[c] = maxNorm
		for i := lo; i < hi; i++ {
			length := scaledNorm{maxNorm, 1}
			if sc.metric == cosine {
				length = sc.norms[i]
			}
			sc.quantize(quantized[i*sc.pairs:], sc.points.Row(i), length, normalized)
		}
	}
	sc.quantized = quantized
}

// quantize sets dst to the integers for x, at the scale that takes the length to int16Norm.
func (sc *scan[T]) quantize(dst []int32, x []T, length scaledNorm, normalized []T) {
	if sc.metric == euclidean {
		special.Quantize(dst, x, sc.origin, T(int16Norm/length.scaled))
		return
	}
	// T may not hold the scale itself.
	inverse := 1 / max(length.scaled, 0x1p-500)
	for j, v := range x {
		normalized[j] = T(float64(v) * length.scale * inverse)
	}
	special.Quantize(dst, normalized, sc.origin, int16Norm)
}

// quantizeQuery quantises a query, and returns its norm as [scan.dequantizer] needs it, or 0 if it is out of range.
func (sc *scan[T]) quantizeQuery(dst []int32, query, normalized []T) (norm float64) {
	var length scaledNorm
	switch sc.metric {
	case euclidean:
		if norm = math.Sqrt(float64(kernel.SqDist(query, sc.origin))); !quantizable[T](norm) {
			return 0
		}
		length = scaledNorm{norm, 1}
	case cosine:
		norm, length = 1, normOf(query)
	case innerProduct:
		length = normOf(query)
		norm = max(length.scaled/length.scale, leastNorm)
		length = scaledNorm{norm, 1}
	}
	sc.quantize(dst, query, length, normalized)
	return norm
}

// A dequantizer turns a query's scores for a chunk into distances. The kernels give
// score = offset + base + factor·product, and the distance is zero + unit·score, give or take the slack.
type dequantizer[T kernel.Float] struct {
	base, factor      T
	zero, unit, slack float64
}

func (sc *scan[T]) dequantizer(norm float64, chunk int) dequantizer[T] {
	const step = -1.0 / (int16Norm * int16Norm)
	product, slack := norm*sc.maxNorm[chunk], sc.slack(norm, chunk)
	// The kernels give no score below 0, so an angle's is 2 − cos θ.
	switch sc.metric {
	case cosine:
		return dequantizer[T]{2, step, -1, 1, slack}
	case innerProduct:
		return dequantizer[T]{2, step, -2 * product, product, slack}
	}
	return dequantizer[T]{T(norm * norm), T(2 * product * step), 0, 1, slack}
}

// slack bounds the error of the distances from a query of the given norm to a chunk.
func (sc *scan[T]) slack(norm float64, chunk int) float64 {
	maxNorm := sc.maxNorm[chunk]
	return sc.quantError*norm*maxNorm + sc.floatError*(norm+maxNorm)*(norm+maxNorm)
}

// cutoff returns the greatest score of a point that may lie within the threshold.
func (d *dequantizer[T]) cutoff(threshold float64) T {
	return T((threshold + d.slack - d.zero) / d.unit)
}

// upperBound returns the greatest distance of a point with the given score.
func (d *dequantizer[T]) upperBound(score T) float64 { return d.zero + d.unit*float64(score) + d.slack }

// prunesWell reports whether the integers tell the points apart: whether searches
// around a few of them find so few candidates that a product of floats would take longer.
func (sc *scan[T]) prunesWell(k int) bool {
	if sc.quantized == nil {
		return false
	}
	const probeCount = 4
	probes := sc.points.Select(sample.Indices(sc.points.Rows, probeCount))
	b := sc.newQueryBlock(min(k+1, sc.points.Rows), probes.Rows) // a probe finds itself
	if b.search(context.Background(), probes) != nil {
		return false
	}
	for i := range b.lists {
		b.rerank(&b.lists[i])
	}
	// A probe may fill its list once, and measure a hundredth of the points besides.
	return b.exactCount <= probes.Rows*(2*k+32+sc.points.Rows/100)
}
