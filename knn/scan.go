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

// fullLength is the length that a scan scales vectors to, so that they round to 16-bit integers.
const fullLength = 32700

// A scan is the index for many points, many neighbours, or another metric than Euclid's. It estimates every
// distance from a product of 16-bit integers, with a bound on the error, and measures only the points
// that might be among the nearest. Each chunk of points has its own scale, so an outlier within range blurs no other chunk.
type scan[T kernel.Float] struct {
	searches[T]
	metric  metric
	origin  []T       // what is taken from a vector before it is rounded
	rounded []int32   // the points in pairs of integers; nil if they are too long for that
	offsets []T       // for each point, ‖v − origin‖² in Euclid's metric, and otherwise 0
	longest []float64 // for each chunk, the length that became fullLength
	lengths []length  // of each point, for cosines
	pairs   int
	shift   int // a chunk has 2^shift points

	// The error of an estimate, for each unit of ‖x‖·longest and of (‖x‖ + longest)².
	perProduct, perSpan float64
}

// NewCosine returns an index whose distance is 1 − cos θ, from 0 to 2. A zero vector is at
// distance 1 from everything, as if at right angles. Rounding may leave parallel vectors
// about 1e-16 apart. It holds a copy of the points, and one in 16-bit integers.
func NewCosine[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	return newAngular(points, cosine)
}

// NewInnerProduct returns an index whose distance is −x·v, so that the greatest
// inner product comes first. It holds what [NewCosine] does.
func NewInnerProduct[T kernel.Float](points blas.Matrix[T]) (Index[T], error) {
	return newAngular(points, innerProduct)
}

func newAngular[T kernel.Float](points blas.Matrix[T], m metric) (Index[T], error) {
	if err := check.Points(points); err != nil {
		return nil, err
	}
	return newScan(points.Clone(), m), nil
}

func (*scan[T]) String() string { return "flat" }

func newScan[T kernel.Float](points blas.Matrix[T], m metric) *scan[T] {
	dim := points.Cols
	s := &scan[T]{metric: m, origin: make([]T, dim), pairs: (dim + 1) / 2, shift: 9}
	s.searches = searches[T]{s, points}
	for s.shift > 7 && dim<<s.shift > 1<<17 { // a chunk should stay in the second-level cache
		s.shift--
	}
	// Rounding moves each vector by at most √dim/2. A fiftieth more covers second-order terms and the error of the lengths.
	s.perProduct = 1.02*math.Sqrt(float64(dim))/fullLength + 32*fp.Roundoff[T]() + 4*exactError(dim)
	switch m {
	case euclidean:
		s.origin = dense.Middle(sampleRows(points, 512))
		s.perProduct, s.perSpan = 2*s.perProduct, spanError[T](dim)
	case cosine:
		s.lengths = make([]length, points.Rows)
		for i := range s.lengths {
			s.lengths[i] = lengthOf(points.Row(i))
		}
	}
	if dim <= special.MaxScreen {
		s.roundPoints()
	}
	return s
}

// sampleRows returns a copy of up to n random rows.
func sampleRows[T kernel.Float](m blas.Matrix[T], n int) blas.Matrix[T] {
	return m.Select(sample.Indices(m.Rows, n))
}

// chunk returns the points of the c-th chunk, as the range [lo, hi).
func (s *scan[T]) chunk(c int) (lo, hi int) {
	return c << s.shift, c<<s.shift + min(1<<s.shift, s.points.Rows-c<<s.shift)
}

// leastLength stands for any that is less, so that a product of two does not underflow.
const leastLength = 1 / MaxMagnitude

// roundPoints leaves s.rounded nil if the points are out of range.
func (s *scan[T]) roundPoints() {
	n, unit := s.points.Rows, make([]T, s.points.Cols)
	s.offsets, s.longest = make([]T, n), make([]float64, 1+(n-1)>>s.shift)
	rounded := make([]int32, n*s.pairs+special.QuantizeRoom(1))
	for c := range s.longest {
		lo, hi := s.chunk(c)
		longest := leastLength
		switch s.metric {
		case euclidean:
			kernel.SqDistRows(s.offsets[lo:hi], s.origin, s.points.Data[lo*s.points.Stride:], s.points.Stride)
			if longest = math.Sqrt(float64(s.offsets[lo+fp.ArgMax(s.offsets[lo:hi])])); !screenable[T](longest) {
				return
			}
		case cosine:
			longest = 1
		case innerProduct:
			for i := lo; i < hi; i++ {
				l := lengthOf(s.points.Row(i))
				longest = max(longest, l.boosted/l.boost)
			}
		}
		s.longest[c] = longest
		for i := lo; i < hi; i++ {
			l := length{longest, 1}
			if s.metric == cosine {
				l = s.lengths[i]
			}
			s.round(rounded[i*s.pairs:], s.points.Row(i), l, unit)
		}
	}
	s.rounded = rounded
}

// round sets dst to the integers for x, at the scale that takes l to fullLength.
func (s *scan[T]) round(dst []int32, x []T, l length, unit []T) {
	if s.metric == euclidean {
		special.Quantize(dst, x, s.origin, T(fullLength/l.boosted))
		return
	}
	// T may not hold the scale itself.
	inverse := 1 / max(l.boosted, 0x1p-500)
	for j, v := range x {
		unit[j] = T(float64(v) * l.boost * inverse)
	}
	special.Quantize(dst, unit, s.origin, fullLength)
}

// roundQuery rounds a query, and returns its length as [scan.reading] needs it, or 0 if it is out of range.
func (s *scan[T]) roundQuery(dst []int32, query, unit []T) (norm float64) {
	if s.rounded == nil {
		return 0
	}
	var l length
	switch s.metric {
	case euclidean:
		if norm = math.Sqrt(float64(kernel.SqDist(query, s.origin))); !screenable[T](norm) {
			return 0
		}
		l = length{norm, 1}
	case cosine:
		norm, l = 1, lengthOf(query)
	case innerProduct:
		l = lengthOf(query)
		norm = max(l.boosted/l.boost, leastLength)
		l = length{norm, 1}
	}
	s.round(dst, query, l, unit)
	return norm
}

// A reading says how to estimate a query's distances to a chunk. The kernels give
// score = offset + base + factor·product, and the distance is zero + unit·score, give or take the slack.
type reading[T kernel.Float] struct {
	base, factor      T
	zero, unit, slack float64
}

func (s *scan[T]) reading(norm float64, chunk int) reading[T] {
	const step = -1.0 / (fullLength * fullLength)
	product, slack := norm*s.longest[chunk], s.slack(norm, chunk)
	// The kernels give no score below 0, so an angle's is 2 − cos θ.
	switch s.metric {
	case cosine:
		return reading[T]{2, step, -1, 1, slack}
	case innerProduct:
		return reading[T]{2, step, -2 * product, product, slack}
	}
	return reading[T]{T(norm * norm), T(2 * product * step), 0, 1, slack}
}

func (s *scan[T]) slack(norm float64, chunk int) float64 {
	longest := s.longest[chunk]
	return s.perProduct*norm*longest + s.perSpan*(norm+longest)*(norm+longest)
}

// cutoff returns the greatest score of a point that may lie within the limit.
func (r *reading[T]) cutoff(limit float64) T { return T((limit + r.slack - r.zero) / r.unit) }

// farthest returns the greatest distance of a point with the given score.
func (r *reading[T]) farthest(score T) float64 { return r.zero + r.unit*float64(score) + r.slack }

// resolves reports whether the integers tell the points apart: whether searches
// around a few of them measure so few others that a product of floats would take longer.
func (s *scan[T]) resolves(k int) bool {
	if s.rounded == nil {
		return false
	}
	probes := sampleRows(s.points, 4)
	b := s.newBlock(min(k+1, s.points.Rows), probes.Rows) // a probe finds itself
	if b.search(context.Background(), probes) != nil {
		return false
	}
	for i := range b.lists {
		b.settle(&b.lists[i])
	}
	return b.measured <= probes.Rows*(2*k+32+s.points.Rows/100)
}
