package solve

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// oneByOne is the method for orders so large that one system fills the registers. Its factor is that of [Cholesky].
type oneByOne[T kernel.Float] struct{ n int }

func (m oneByOne[T]) square(f []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: m.n, Cols: m.n, Stride: m.n, Data: f}
}

// copyLower copies the lower triangle of an n×n matrix.
func (m oneByOne[T]) copyLower(dst, src []T) {
	for i := range m.n {
		copy(dst[i*m.n:][:i+1], src[i*m.n:])
	}
}

func (m oneByOne[T]) factorize(f []T, a blas.Matrix[T]) (indefinite simd.LaneSet) {
	m.copyLower(f, a.Data)
	if !Cholesky(m.square(f)) {
		return simd.FirstLanes(1)
	}
	return 0
}

func (m oneByOne[T]) solveTo(x, b blas.Matrix[T], f []T) (allFinite bool) {
	copy(x.Row(0), b.Row(0))
	for vector := range slices.Chunk(x.Row(0), m.n) {
		CholeskySolve(vector, m.square(f))
	}
	return finite(x.Row(0))
}

func (m oneByOne[T]) lTo(l blas.Matrix[T], f []T) {
	clear(l.Row(0))
	m.copyLower(l.Data, f)
}

func (m oneByOne[T]) logDetTo(dst, f []T) { dst[0] = T(2 * logProduct(f, m.n+1)) }
