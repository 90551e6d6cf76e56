package solve

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A Status is the outcome of one system in a batch.
type Status uint8

// The outcomes of a system.
const (
	// Solved means that the matrix is factored, and that every solution is finite
	// and has a small backward error.
	Solved Status = iota
	// NotDefinite means that the matrix is singular, indefinite or not finite,
	// or has a subnormal pivot.
	NotDefinite
	// NotFinite means that a right-hand side is not finite or a solution overflows.
	NotFinite
)

// Error lets a Status stand as an error.
func (s Status) Error() string { return s.String() }

func (s Status) String() string {
	switch s {
	case Solved:
		return "solved"
	case NotDefinite:
		return "not positive definite"
	case NotFinite:
		return "not finite"
	}
	return "unknown status"
}

// A Batch solves many symmetric positive definite systems of one order, by Cholesky factorisation.
// [Batch.Solve] does that in one step. [Batch.Factorize] keeps the factors, for [Batch.SolveTo],
// [Batch.LTo] and [Batch.LogDetTo].
//
// Row i of every argument belongs to system i, and holds its matrix in row-major order, or its
// vectors one after another. A system that fails has NaNs in all its results, and no effect on any other.
//
// Up to order 128 a Batch takes one system in each SIMD lane. One system then costs as much as
// [kernel.Lanes] of them, so for a few large ones [Cholesky] is faster. Beyond that order a Batch calls
// Cholesky itself. It holds scratch space, so each goroutine needs its own.
type Batch[T kernel.Float] struct {
	n      int
	width  int // the systems in a tile
	method method[T]

	scratch    []T            // the factors of a tile during Solve
	factors    []T            // those of each tile since Factorize
	indefinite []simd.LaneSet // and the systems that failed in it
	count      int
}

// A method works on a tile: the systems that it takes at once. Their factors are f, in a form of its own.
// It may write anything for a system whose factorisation failed.
type method[T kernel.Float] interface {
	factorize(f []T, a blas.Matrix[T]) (indefinite simd.LaneSet)
	solveTo(x, b blas.Matrix[T], f []T) (allFinite bool)
	lTo(l blas.Matrix[T], f []T)
	logDetTo(dst, f []T)
}

// NewBatch returns a solver for n×n systems, n ≥ 1.
func NewBatch[T kernel.Float](n int) *Batch[T] {
	if n < 1 {
		panic(badShape)
	}
	s := &Batch[T]{n: n}
	if n <= simd.MaxFactorOrder {
		s.width, s.method = kernel.Lanes[T](), newAcrossLanes[T](n)
	} else {
		s.width, s.method = 1, newOneByOne[T](n)
	}
	s.scratch = make([]T, n*n*s.width)
	return s
}

// Solve solves Aᵢ·x = b for every system i and each of its right-hand sides b, without allocating.
// It puts the outcome in status[i], and returns the number of systems that failed.
//
// Row i of a holds Aᵢ, of which only the lower triangle matters. Row i of b holds any number of
// right-hand sides. The solutions go to the same places in x, which may be b.
//
// Solve keeps no factors, and does not disturb those of [Batch.Factorize].
func (s *Batch[T]) Solve(x blas.Matrix[T], status []Status, a, b blas.Matrix[T]) (failed int) {
	mustHaveShape(a, len(status), s.n*s.n)
	s.mustHoldVectors(x, b, len(status))
	for lo := 0; lo < len(status); lo += s.width {
		hi := min(lo+s.width, len(status))
		indefinite := s.method.factorize(s.scratch, a.Slice(lo, hi))
		failed += s.solveTile(x.Slice(lo, hi), status[lo:hi], b.Slice(lo, hi), s.scratch, indefinite)
	}
	return failed
}

// Factorize factors every Aᵢ as Lᵢ·Lᵢᵀ, and keeps the factors in place of any earlier ones. Row i of a
// holds Aᵢ, of which only the lower triangle matters. It sets status[i] to [Solved] or [NotDefinite],
// and returns the number of systems that failed.
//
// The factors take about as much memory as a. Factorize allocates only if it has more systems than
// ever before, and the methods that use the factors never do.
func (s *Batch[T]) Factorize(status []Status, a blas.Matrix[T]) (failed int) {
	mustHaveShape(a, len(status), s.n*s.n)
	tiles := (len(status) + s.width - 1) / s.width
	s.count = len(status)
	s.factors = slices.Grow(s.factors[:0], tiles*len(s.scratch))[:tiles*len(s.scratch)]
	s.indefinite = slices.Grow(s.indefinite[:0], tiles)[:tiles]
	clear(status)
	for t := range s.indefinite {
		lo, hi, f := s.tile(t)
		s.indefinite[t] = s.method.factorize(f, a.Slice(lo, hi))
		for i := range s.indefinite[t].All {
			status[lo+i] = NotDefinite
			failed++
		}
	}
	return failed
}

// SolveTo is [Batch.Solve] for the matrices of the latest [Batch.Factorize], and gives the same bits.
func (s *Batch[T]) SolveTo(x blas.Matrix[T], status []Status, b blas.Matrix[T]) (failed int) {
	s.mustHoldVectors(x, b, s.count)
	mustHaveShape(b, len(status), b.Cols)
	for t, indefinite := range s.indefinite {
		lo, hi, f := s.tile(t)
		failed += s.solveTile(x.Slice(lo, hi), status[lo:hi], b.Slice(lo, hi), f, indefinite)
	}
	return failed
}

// LTo sets row i of l to the factor Lᵢ of the latest [Batch.Factorize], with zeros above its diagonal.
func (s *Batch[T]) LTo(l blas.Matrix[T]) {
	mustHaveShape(l, s.count, s.n*s.n)
	for t, indefinite := range s.indefinite {
		lo, hi, f := s.tile(t)
		s.method.lTo(l.Slice(lo, hi), f)
		for i := range indefinite.All {
			setNaN(l.Row(lo + i))
		}
	}
}

// LogDetTo sets dst[i] to the natural logarithm of the determinant of Aᵢ, for the matrices of the latest
// [Batch.Factorize]. It is finite even where the determinant would overflow or underflow.
func (s *Batch[T]) LogDetTo(dst []T) {
	mustHaveShape(blas.RowVector(dst), 1, s.count)
	for t, indefinite := range s.indefinite {
		lo, hi, f := s.tile(t)
		s.method.logDetTo(dst[lo:hi], f)
		for i := range indefinite.All {
			dst[lo+i] = T(math.NaN())
		}
	}
}

// tile returns the range of the systems in tile t, and their factors.
func (s *Batch[T]) tile(t int) (lo, hi int, f []T) {
	return t * s.width, min((t+1)*s.width, s.count), s.factors[t*len(s.scratch):][:len(s.scratch)]
}

// solveTile solves the systems of a tile, and marks those that fail.
func (s *Batch[T]) solveTile(
	x blas.Matrix[T], status []Status, b blas.Matrix[T], f []T, indefinite simd.LaneSet,
) (failed int) {
	clear(status)
	if allFinite := s.method.solveTo(x, b, f); allFinite && indefinite == 0 {
		return 0
	}
	for i := range status {
		switch {
		case indefinite.Has(i):
			status[i] = NotDefinite
		case !finite(x.Row(i)):
			status[i] = NotFinite
		default:
			continue
		}
		setNaN(x.Row(i))
		failed++
	}
	return failed
}

// mustHoldVectors panics unless x and b have count rows, each of the same number of vectors.
func (s *Batch[T]) mustHoldVectors(x, b blas.Matrix[T], count int) {
	cols := b.Cols - b.Cols%s.n
	mustHaveShape(b, count, cols)
	mustHaveShape(x, count, cols)
}

func mustHaveShape[T kernel.Float](m blas.Matrix[T], rows, cols int) {
	if m.Rows != rows || m.Cols != cols || !m.Valid() {
		panic(badShape)
	}
}

func finite[T kernel.Float](x []T) bool {
	var sum T
	for _, v := range x {
		sum += v * 0 // NaN unless v is finite
	}
	return sum == 0
}

func setNaN[T kernel.Float](x []T) {
	for j := range x {
		x[j] = T(math.NaN())
	}
}

// logProduct returns the logarithm of the product of x[0], x[step] and so on, which are positive.
// It sets a power of two aside whenever the product would leave the normal numbers.
func logProduct[T kernel.Float](x []T, step int) float64 {
	product, power := 1.0, 0
	for i := 0; i < len(x); i += step {
		next := product * float64(x[i])
		if next < fp.Tiny[float64]() || next > math.MaxFloat64 {
			u, j := math.Frexp(product)
			v, k := math.Frexp(float64(x[i]))
			next, power = u*v, power+j+k
		}
		product = next
	}
	return math.Log(product) + float64(power)*math.Ln2
}
