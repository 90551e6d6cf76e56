package solve

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// An updatableCholesky is the factor L of H + E, where H is a positive
// semidefinite matrix with a unit diagonal that gains and loses one row and
// column at a time, each in O(order²).
//
// E is diagonal and of the size of the rounding errors. It lets H be singular:
// a solution is then very long, and lies along the null vector.
type updatableCholesky[T kernel.Float] struct {
	order      int
	packed     []T // the rows of L left of the diagonal, end to end
	reciprocal []T // 1/L[i][i]
	cos, sin   []T // the rotations of remove
}

func newUpdatableCholesky[T kernel.Float](n int) updatableCholesky[T] {
	packed := make([]T, n*(n-1)/2)
	return updatableCholesky[T]{packed: packed, reciprocal: make([]T, n), cos: make([]T, n), sin: make([]T, n)}
}

func (f *updatableCholesky[T]) row(i int) []T { return f.packed[i*(i-1)/2:][:i] }

// forward overwrites b with L⁻¹·b.
func (f *updatableCholesky[T]) forward(b []T) {
	for i := range b {
		b[i] = (b[i] - kernel.Dot(f.row(i), b[:i])) * f.reciprocal[i]
	}
}

// backward overwrites b with L⁻ᵀ·b.
func (f *updatableCholesky[T]) backward(b []T) {
	for i := len(b) - 1; i >= 0; i-- {
		b[i] *= f.reciprocal[i]
		kernel.Axpy(b[:i], -b[i], f.row(i))
	}
}

// extend gives H a last row, whose elements left of the diagonal are h.
func (f *updatableCholesky[T]) extend(h []T) {
	row := f.row(f.order)
	copy(row, h)
	f.forward(row)
	shift := float64(8+f.order) * fp.Roundoff[T]()
	pivot := 1 - float64(kernel.Dot(row, row)) + shift
	// A negative pivot measures the errors in H, so it is a fit size for E.
	f.reciprocal[f.order] = T(1 / math.Sqrt(max(pivot, -pivot, shift)))
	f.order++
}

// remove deletes row and column p of H. The rows of L below p move up, which
// leaves each with an element right of the diagonal. Givens rotations of
// neighbouring columns clear those.
func (f *updatableCholesky[T]) remove(p int) {
	for i := p + 1; i < f.order; i++ {
		from, to := f.row(i), f.row(i-1)
		copy(to[:p], from)
		carry := from[p]
		for j := p; j < len(to); j++ {
			cos, sin, next := f.cos[j], f.sin[j], from[j+1]
			to[j], carry = cos*carry+sin*next, cos*next-sin*carry
		}
		diagonal := 1 / f.reciprocal[i]
		r := T(1 / math.Sqrt(float64(carry*carry+diagonal*diagonal)))
		f.reciprocal[i-1], f.cos[i-1], f.sin[i-1] = r, carry*r, diagonal*r
	}
	f.order--
}
