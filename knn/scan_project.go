package knn

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A frame centres and scales vectors, so that a typical point has a norm near 1. For cosines it first gives them
// unit length, where ‖x − v‖² = 2·(1 − cos θ). A zero vector stays zero, which understates its distances.
// For inner products the origin is 0, and only a query gets unit length.
type frame[T kernel.Float] struct {
	metric      metric
	scale       float64 // a power of two
	origin      []T     // scaled
	lengthError float64 // bounds what setLength moves a vector, however near the origin that ends
}

// maxFramed is the greatest norm in a frame, whose products float32 holds with ease.
// A vector beyond it gets no bounds, and all its distances are measured.
const maxFramed = 0x1p30

// newFrame fits a frame to a sample of the points, and centres the sample.
func newFrame[T kernel.Float](points blas.Matrix[T], m metric) frame[T] {
	f := frame[T]{metric: m, scale: 1, origin: make([]T, points.Cols)}
	for i := 0; m == cosine && i < points.Rows; i++ {
		setLength(points.Row(i), points.Row(i), normOf(points.Row(i)))
	}
	few := points.Select(sample.Indices(points.Rows, 128)) // any origin near the middle will do
	if m != innerProduct {
		f.origin = dense.TrimmedMean(few)
	}
	var sqNorms []float64
	for i := range few.Rows {
		if sqNorm := safeSqDist(few.Row(i), f.origin); sqNorm > 0 {
			sqNorms = append(sqNorms, sqNorm)
		}
	}
	if slices.Sort(sqNorms); len(sqNorms) > 0 {
		// The median is typical, unless that would put more than a few outliers near the end of the range.
		typical := max(sqNorms[len(sqNorms)/2], sqNorms[len(sqNorms)*31/32]*0x1p-40)
		f.scale = min(math.Ldexp(1, -math.Ilogb(typical)/2), 1/fp.Tiny[T]())
	}
	if m == cosine {
		f.scale = min(f.scale, 1/fp.Roundoff[T]()) // any finer spread is lost in setLength
		f.lengthError = f.scale * (3*fp.Roundoff[T]() + exactError(points.Cols))
	}
	kernel.Rescale(f.origin, f.origin, 0, T(f.scale))
	for i := range points.Rows {
		f.center(points.Row(i), points.Row(i))
	}
	return f
}

// center sets dst to x in the frame, and returns its squared norm. Only the subtraction rounds, apart from
// underflow. If the result is out of range, it returns +Inf and leaves zeros.
func (f *frame[T]) center(dst, x []T) (sqNorm float64) {
	kernel.Rescale(dst, x, 0, T(f.scale))
	kernel.Axpy(dst, -1, f.origin)
	if sqNorm = float64(kernel.Dot(dst, dst)); sqNorm <= maxFramed*maxFramed {
		return sqNorm
	}
	clear(dst)
	return infinity
}

// setLength sets dst to the multiple of x that has unit length, or to zeros if x is zero.
func setLength[T kernel.Float](dst, x []T, norm scaledNorm) {
	if quantizable[T](norm.value()) {
		kernel.Rescale(dst, x, 0, T(1/norm.value()))
		return
	}
	factor := 1 / max(norm.scaled, 0x1p-500) // T may not hold it
	for j, v := range x {
		dst[j] = T(float64(v) * norm.scale * factor)
	}
}

// shrinkage is the least share of a squared norm that a basis leaves to the residual.
const shrinkage = 1.0 / 64

// principalBasis returns, as rows, about the n leading principal directions of a centred sample. It uses
// orthogonal iteration, on rows of unit length so that no outlier prevails. A poor basis only slows a search.
func principalBasis[T kernel.Float](rows blas.Matrix[T], n int) blas.Matrix[T] {
	const iterations = 2
	basis, along := blas.NewMatrix[T](n, rows.Cols), blas.NewMatrix[T](n, rows.Rows)
	for i := range rows.Rows {
		kernel.Normalize(rows.Row(i))
	}
	for i, row := range sample.Indices(rows.Rows, n) {
		copy(basis.Row(i), rows.Row(row))
	}
	transposed, packed := blas.PackTransposed(rows), blas.Pack(rows)
	for range iterations {
		blas.Mul(along, basis, transposed)
		blas.Mul(basis, along, packed)
		orthonormalize(basis)
	}
	contract(basis)
	return basis
}

// orthonormalize is Gram–Schmidt, twice for each row. A row that the second pass halves was mere rounding
// error in the span of the others, and becomes zero.
func orthonormalize[T kernel.Float](basis blas.Matrix[T]) {
	along, earlier := make([]T, basis.Rows), sample.All[int32](basis.Rows)
	for i := range basis.Rows {
		row := basis.Row(i)
		for range 2 {
			kernel.Normalize(row)
			kernel.DotRows(along[:i], row, basis.Data, basis.Stride)
			kernel.Rescale(along, along, 0, -1)
			kernel.AddRows(row, along[:i], basis.Data, basis.Stride, earlier[:i])
		}
		if kernel.Dot(row, row) < 0.25 {
			clear(row)
		}
		kernel.Normalize(row)
	}
}

// contract scales a basis W so that ‖Wx‖² ≤ (1 − shrinkage)·‖x‖² for every x, however far W is from orthogonal.
// By Gershgorin's theorem, ‖W‖² is at most the greatest sum of the magnitudes in a row of WWᵀ.
func contract[T kernel.Float](basis blas.Matrix[T]) {
	gram, greatest := make([]T, basis.Rows), 1.0
	for i := range basis.Rows {
		kernel.DotRows(gram, basis.Row(i), basis.Data, basis.Stride)
		sum := 0.0
		for _, v := range gram {
			sum += math.Abs(float64(v))
		}
		greatest = max(greatest, sum)
	}
	// Each product errs as a squared distance does. As much again covers the rounding of the scaling.
	greatest += 2 * float64(basis.Rows) * simd.SqDistError[T](basis.Cols)
	kernel.Rescale(basis.Data, basis.Data, 0, T(math.Sqrt((1-shrinkage)/greatest)))
}

// shorten sets dst to a short vector: the leading coordinates Wx, and then the residual r(x) = √(‖x‖² − ‖Wx‖²).
//
// Since I − WᵀW is positive definite, r is a norm that comes from an inner product. So for short vectors a and b of
// x and v, the triangle inequality gives ‖a − b‖ ≤ ‖x − v‖, and Cauchy–Schwarz gives a·b ≥ x·v. Also ‖a‖ = ‖x‖.
func shorten[T kernel.Float](dst, leading []T, sqNorm float64) {
	last := len(dst) - 1
	copy(dst, leading[:last])
	dst[last] = T(math.Sqrt(max(0, sqNorm-float64(kernel.Dot(dst[:last], dst[:last])))))
}

// leastError bounds, as a share of its padded norm, what a vector loses by centring, by being scaled for rounding to
// integers, and by float32 in its box or step. That takes under 8 roundoffs. The rest covers the rounding of a box's
// bound, which is at most 10 roundoffs of the distance, and so of the two norms.
const leastError = 48 * 0x1p-24

// shortError bounds the error of a short vector of some length, in the same units.
//
// Each leading coordinate errs by MulError·‖x‖, so their squares by twice that times √length·‖x‖. With the
// errors of the two sums, r² errs by some δ·‖x‖². Then r errs by at most δ·‖x‖²/r, and r ≥ √shrinkage·‖x‖.
// A quarter more covers the second-order terms.
func shortError[T kernel.Float](dim, length int) float64 {
	leading := math.Sqrt(float64(length)) * simd.MulError[T](dim)
	residual := (2*leading + simd.SqDistError[T](dim) + simd.SqDistError[T](length)) / math.Sqrt(shrinkage)
	return 1.25*(leading+residual) + leastError + exactError(dim)
}

// A projector takes a few vectors at a time to a frame, and to their leading coordinates.
type projector[T kernel.Float] struct {
	*frame[T]
	basis             *blas.Packed[T]
	centered, leading blas.Matrix[T]
	sqNorms           []float64 // +Inf for a vector that is out of range
}

// projectorRows is the most vectors that a projector takes: whole register tiles on every path.
const projectorRows = 24

func (f *frame[T]) newProjector(basis *blas.Packed[T], rows int) *projector[T] {
	dim, directions := basis.Dims()
	centered, leading := blas.NewMatrix[T](rows, dim), blas.NewMatrix[T](rows, directions)
	return &projector[T]{f, basis, centered, leading, make([]float64, rows)}
}

// project finds the leading coordinates of the first n vectors.
func (p *projector[T]) project(n int) {
	blas.Mul(p.leading.Slice(0, n), p.centered.Slice(0, n), p.basis)
}

// paddedNorm returns the norm of vector i, and so much more that a relative error covers any underflow.
func (p *projector[T]) paddedNorm(i int) float64 { return math.Sqrt(p.sqNorms[i]) + 1/maxFramed }

// leastNorm bounds the exact norm of vector i from below.
func (p *projector[T]) leastNorm(i int) float64 {
	return max(0, math.Sqrt(p.sqNorms[i])-p.errorOf(i, simd.SqDistError[T](p.centered.Cols)))
}

// errorOf bounds the error of vector i, short or whole, given its relative part.
func (p *projector[T]) errorOf(i int, relative float64) float64 {
	return relative*p.paddedNorm(i) + p.lengthError
}

// boxVector sets dst to the short vector of vector i that is as long.
func (p *projector[T]) boxVector(dst []float32, i int) {
	if p.sqNorms[i] == infinity {
		return
	}
	var short [maxBoxDims]T
	shorten(short[:len(dst)], p.leading.Row(i), p.sqNorms[i])
	for j := range dst {
		dst[j] = float32(short[j])
	}
}
