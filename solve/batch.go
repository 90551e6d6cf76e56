package solve

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A Status is the outcome of one system in a batch.
type Status uint8

// The outcomes of a system.
const (
	// Solved means that the solution is finite and has a small backward error.
	Solved Status = iota
	// NotDefinite means that the matrix is singular, indefinite or not finite,
	// or has a subnormal pivot.
	NotDefinite
	// NotFinite means that the right-hand side is not finite or the solution overflows.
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

// A Batch solves many systems of one order. Up to order 64 it takes
// one in each SIMD lane, and beyond that one by one. It holds scratch
// space, so each goroutine needs its own.
type Batch[T kernel.Float] struct {
	n            int
	a, b, origin []T
}

// NewBatch returns a solver for n×n systems, n ≥ 1.
func NewBatch[T kernel.Float](n int) *Batch[T] {
	switch {
	case n < 1:
		panic(badShape)
	case n > simd.MaxOrder:
		return &Batch[T]{n: n, a: make([]T, n*n)}
	}
	lanes := kernel.Lanes[T]()
	return &Batch[T]{n: n, a: make([]T, n*n*lanes), b: make([]T, n*lanes), origin: make([]T, n*n)}
}

// Solve solves Aᵢ·xᵢ = bᵢ for every i, without allocating, and returns the
// number of systems that failed. Row i of a holds Aᵢ in row-major order, of
// which only the lower triangle matters. Rows i of x and b hold xᵢ and bᵢ, and
// x may be b.
//
// The outcome of system i goes to status[i]. A system that fails gets NaNs for
// its solution and has no effect on any other.
func (s *Batch[T]) Solve(x blas.Matrix[T], status []Status, a, b blas.Matrix[T]) (failed int) {
	count := len(status)
	mustHaveShape(a, count, s.n*s.n)
	mustHaveShape(b, count, s.n)
	mustHaveShape(x, count, s.n)
	step, solve := kernel.Lanes[T](), s.acrossLanes
	if s.n > simd.MaxOrder {
		step, solve = 1, s.oneByOne
	}
	for lo := 0; lo < count; lo += step {
		hi := min(lo+step, count)
		indefinite := solve(x.Slice(lo, hi), a.Slice(lo, hi), b.Slice(lo, hi))
		for i := lo; i < hi; i++ {
			switch {
			case indefinite.Has(i - lo):
				status[i] = NotDefinite
			case !finite(x.Row(i)):
				status[i] = NotFinite
			default:
				status[i] = Solved
				continue
			}
			failed++
			for j := range s.n {
				x.Row(i)[j] = T(math.NaN())
			}
		}
	}
	return failed
}

func (s *Batch[T]) acrossLanes(x, a, b blas.Matrix[T]) (indefinite simd.LaneSet) {
	kernel.PackPanel(s.a, a.Data, a.Rows, a.Stride, s.origin)
	kernel.PackPanel(s.b, b.Data, b.Rows, b.Stride, s.origin[:s.n])
	indefinite = simd.LaneSet(kernel.CholeskyLanes(s.a, s.a, s.n))
	kernel.SolveLanes(s.b, s.a, s.n)
	kernel.Transpose(x.Data, x.Stride, s.b, kernel.Lanes[T](), s.n, x.Rows)
	return indefinite
}

func (s *Batch[T]) oneByOne(x, a, b blas.Matrix[T]) (indefinite simd.LaneSet) {
	factor := blas.Matrix[T]{Rows: s.n, Cols: s.n, Stride: s.n, Data: s.a}
	copy(s.a, a.Data)
	if !Cholesky(factor) {
		return 1
	}
	copy(x.Data, b.Data)
	CholeskySolve(x.Data, factor)
	return 0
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
