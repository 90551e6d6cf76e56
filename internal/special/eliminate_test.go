package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// checkEliminate compares Eliminate with its twin, which may round each product. The stride is cols + 1.
func checkEliminate(fatalf func(string, ...any), c []float64, rows, cols, j, p int) {
	stride, want := cols+1, slices.Clone(c)
	Eliminate(c, stride, rows, cols, j, p, -0.3)
	eliminateGo(want, stride, rows, j, p, j+1, cols, -0.3)
	for place, w := range want {
		k, i, tol := place/stride, place%stride, 0.0
		if k > j && i > j && i < cols {
			size := math.Abs(w) + math.Abs(want[k*stride+j]*want[j*stride+i]) + fp.Tiny[float64]()
			tol = 4 * fp.Roundoff[float64]() * size
		}
		if !(math.Abs(c[place]-w) <= tol) {
			fatalf("%d×%d, step %d: c[%d][%d] is %v, want %v", rows, cols, j, k, i, c[place], w)
		}
	}
}

func TestEliminate(t *testing.T) {
	for _, cols := range []int{8, 16, 24, 56, 72, simd.Chunk/16 + 8} {
		rows := min(cols, 10)
		arena := kerneltest.NewArena[float64](t, rows*(cols+1))
		for j := range rows {
			c := arena.Random(rows*(cols+1)-1, []int{kerneltest.AtEnd, 0}[j%2])
			checkEliminate(t.Fatalf, c, rows, cols, j, []int{j, cols - 1, (j + cols) / 2}[j%3])
			arena.CheckUntouched(t)
		}
	}
}

func (t trial[T]) elimination() {
	cols := EliminationStep * t.Size("vectors", 1, 20)
	rows := t.Size("rows", 1, min(cols, 20))
	j := t.Rand.IntN(rows)
	c := kerneltest.Trial[float64](t.Trial).Values(rows*(cols+1) - 1)
	checkEliminate(t.Fatalf, c, rows, cols, j, j+t.Rand.IntN(cols-j))
}
