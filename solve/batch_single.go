package solve

import (
	"context"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// oneByOne is the method for orders so large that one system fills the registers. Its factor is that of [Cholesky].
type oneByOne[T kernel.Float] struct {
	n          int
	work       Workspace[T]
	panel      []T // some right-hand sides, as columns
	reciprocal []T // of the factor's diagonal
}

// The fewest right-hand sides that gain from being solved together, and the most that are.
const fewestCols, panelCols = 4, 64

func newOneByOne[T kernel.Float](n int) *oneByOne[T] {
	return &oneByOne[T]{n, NewWorkspace[T](n), make([]T, n*panelCols), make([]T, n)}
}

func (m *oneByOne[T]) square(f []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: m.n, Cols: m.n, Stride: m.n, Data: f}
}

// copyLower copies the lower triangle of an n×n matrix.
func (m *oneByOne[T]) copyLower(dst, src []T) {
	for i := range m.n {
		copy(dst[i*m.n:][:i+1], src[i*m.n:])
	}
}

func (m *oneByOne[T]) factorize(f []T, a blas.Matrix[T]) (indefinite simd.LaneSet) {
	m.copyLower(f, a.Data)
	if m.work.Cholesky(context.Background(), m.square(f)) != nil {
		return simd.FirstLanes(1)
	}
	return 0
}

func (m *oneByOne[T]) solveTo(x, b blas.Matrix[T], f []T) (allFinite bool) {
	copy(x.Row(0), b.Row(0))
	for vectors := range slices.Chunk(x.Row(0), panelCols*m.n) {
		if len(vectors) >= fewestCols*m.n {
			m.solveTogether(vectors, f)
			continue
		}
		for vector := range slices.Chunk(vectors, m.n) {
			CholeskySolve(vector, m.square(f))
		}
	}
	return finite(x.Row(0))
}

// solveTogether overwrites several right-hand sides with their solutions.
func (m *oneByOne[T]) solveTogether(vectors, f []T) {
	const band = 96 // the rows that one call finds, since the runtime cannot preempt it
	n, cols := m.n, len(vectors)/m.n
	for i := range m.reciprocal {
		m.reciprocal[i] = 1 / f[i*n+i]
	}
	kernel.Transpose(m.panel, cols, vectors, n, cols, n)
	for known := 0; known < n; known += band {
		l := special.Triangle[T]{Data: f, Stride: n, Reciprocal: m.reciprocal[:min(known+band, n)]}
		l.Substitute(m.panel, cols, known, cols)
	}
	for known := 0; known < n; known += band {
		top := max(n-known-band, 0)
		u := special.Triangle[T]{Data: f[top*n+top:], Stride: n, Reciprocal: m.reciprocal[top:]}
		u.Transposed, u.Upper = true, true
		u.Substitute(m.panel[top*cols:], cols, known, cols)
	}
	kernel.Transpose(vectors, n, m.panel, cols, n, cols)
}

func (m *oneByOne[T]) lTo(l blas.Matrix[T], f []T) {
	clear(l.Row(0))
	m.copyLower(l.Data, f)
}

func (m *oneByOne[T]) logDetTo(dst, f []T) { dst[0] = T(2 * logProduct(f, m.n+1)) }
