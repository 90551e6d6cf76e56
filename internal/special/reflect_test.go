package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestReflect(t *testing.T) {
	const tau, long = 0.3, simd.Chunk / 2
	as, vs := kerneltest.NewArena[float64](t, 3*(long+1)), kerneltest.NewArena[float64](t, long)
	for _, size := range [][2]int{{1, 8}, {2, 16}, {3, 8}, {4, 24}, {7, 40}, {13, 104}, {3, long}} {
		for _, placement := range kerneltest.Placements[:3] {
			rows, cols := size[0], size[1]
			stride := cols + rows%2
			a, v := as.Random((rows-1)*stride+cols, placement), vs.Random(cols, placement)
			want, twin := slices.Clone(a), slices.Clone(a)
			for i := range rows {
				dot, _ := kerneltest.ExactDot(v, a[i*stride:])
				for j, vj := range v {
					want[i*stride+j] -= tau * dot * vj
				}
			}
			Reflect(a, stride, rows, tau, v)
			reflectRowsGo(twin, stride, rows, tau, v)
			kerneltest.CheckClose(t, "Reflect", slices.Concat(a, twin), slices.Concat(want, want), 1e-14*float64(cols))
			as.CheckUntouched(t)
			vs.CheckUntouched(t)
		}
	}
}

// reflection checks Reflect, which is float64 in a trial of either precision.
func (t trial[T]) reflection() {
	d := kerneltest.NewTrial[float64](t.Case)
	rows, v, tau := t.Size("rows", 0, 12), make([]float64, VectorBlock*t.Size("blocks", 1, 20)), 2*t.Rand.Float64()
	for j := range v {
		v[j] = 2*t.Rand.Float64() - 1
	}
	a, stride := d.Matrix(rows, len(v))
	claims := map[int]kerneltest.Claim{}
	for i := range rows {
		dot := kerneltest.Products(v, a, i*stride, 1)
		for j, vj := range v {
			sum := kerneltest.SumOf(a[i*stride+j], -tau*vj*dot.Value())
			sum.Size += math.Abs(tau*vj) * dot.Size
			claims[i*stride+j] = kerneltest.Rounded[float64](sum, len(v)+6)
		}
	}
	d.Compare("Reflect", a, claims,
		func(a []float64) { Reflect(a, stride, rows, tau, v) }, func(a []float64) { reflectRowsGo(a, stride, rows, tau, v) })
}
