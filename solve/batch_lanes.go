package solve

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// acrossLanes is the method that takes a system in each SIMD lane. Its factors are those of
// [kernel.CholeskyLanes]: A = M·D·Mᵀ, where M has a unit diagonal and D⁻¹ is stored in its place.
type acrossLanes[T kernel.Float] struct {
	n, lanes int
	panel    []T // some right-hand sides, in lanes
	zeros    []T
}

func newAcrossLanes[T kernel.Float](n int) *acrossLanes[T] {
	lanes, vectors := kernel.Lanes[T](), 4*max(1, 16/n) // the kernel takes four at a time
	return &acrossLanes[T]{n, lanes, make([]T, vectors*n*lanes), make([]T, vectors*n*lanes)}
}

// pack puts some columns of a in lanes. Any lanes beyond its rows repeat the last.
func (m *acrossLanes[T]) pack(panel []T, a blas.Matrix[T], first, cols int) {
	kernel.PackPanel(panel, a.Data[first:], a.Rows, a.Stride, m.zeros[:cols])
}

func (m *acrossLanes[T]) factorize(f []T, a blas.Matrix[T]) (indefinite simd.LaneSet) {
	// A row stops at the diagonal if that saves enough to pay for a call. The last rows go together.
	n, i := m.n, 0
	for ; i < n-m.lanes; i++ {
		m.pack(f[i*n*m.lanes:], a, i*n, i+1)
	}
	m.pack(f[i*n*m.lanes:], a, i*n, (n-i)*n)
	return simd.LaneSet(kernel.CholeskyLanes(f, f, n)) & simd.FirstLanes(a.Rows)
}

func (m *acrossLanes[T]) solveTo(x, b blas.Matrix[T], f []T) (allFinite bool) {
	var sum T
	for first := 0; first < b.Cols; {
		cols := min(b.Cols-first, len(m.panel)/m.lanes)
		panel := m.panel[:cols*m.lanes]
		m.pack(panel, b, first, cols)
		kernel.SolveManyLanes(panel, f, m.n, cols/m.n)
		sum += kernel.Dot(panel, m.zeros[:len(panel)]) // NaN unless all are finite
		kernel.Transpose(x.Data[first:], x.Stride, panel, m.lanes, cols, x.Rows)
		first += cols
	}
	return sum == 0
}

// lTo computes L = M·√D.
func (m *acrossLanes[T]) lTo(l blas.Matrix[T], f []T) {
	n := m.n
	kernel.Transpose(l.Data, l.Stride, f, m.lanes, n*n, l.Rows)
	for system := range l.Rows {
		factor, roots := l.Row(system), m.panel[:n]
		for i := range n {
			row := factor[i*n:][:n]
			for j, root := range roots[:i] {
				row[j] *= root
			}
			roots[i] = T(1 / math.Sqrt(float64(row[i])))
			row[i] = roots[i]
			clear(row[i+1:])
		}
	}
}

func (m *acrossLanes[T]) logDetTo(dst, f []T) {
	for lane := range dst {
		dst[lane] = T(0 - logProduct(f[lane:], (m.n+1)*m.lanes)) // never −0
	}
}
