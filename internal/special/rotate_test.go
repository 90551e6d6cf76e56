package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// rotated follows the definition of Rotate, but takes one whole sweep after another. It also returns
// the size of the terms of each element.
func rotated(panel []float64, waves []Wave) (want, size []float64) {
	lanes := simd.Lanes[float64]()
	want, size = slices.Clone(panel), slices.Clone(panel)
	for i, v := range size {
		size[i] = math.Abs(v)
	}
	for k := range Sweeps {
		for t, wave := range waves {
			a, b := wave.Factors[k][0], wave.Factors[k][1]
			for l := range lanes {
				x, y := (t+Sweeps-1-k)*lanes+l, (t+Sweeps-k)*lanes+l
				want[x], want[y] = want[x]+a*want[y], want[y]+b*want[x]
				size[x], size[y] = size[x]+math.Abs(a)*size[y], size[y]+math.Abs(b)*size[x]
			}
		}
	}
	for i := range len(waves) * lanes {
		want[i] *= waves[i/lanes].Scale
	}
	return want, size
}

func TestRotate(t *testing.T) {
	const perWave, most = 2*Sweeps + 1, simd.ChunkGroups + 3
	lanes := simd.Lanes[float64]()
	panels, factors := kerneltest.NewArena[float64](t, (most+Sweeps)*lanes), kerneltest.NewArena[float64](t, most*perWave)
	for _, n := range []int{1, 2, Sweeps, Sweeps + 1, 40, most} {
		for _, placement := range kerneltest.Placements[:3] {
			panel, waves := panels.Random((n+Sweeps)*lanes, placement), simd.Reinterpret[Wave](factors.Random(n*perWave, placement))
			want, size := rotated(panel, waves)
			twin := slices.Clone(panel)
			Rotate(panel, waves)
			rotateGo(twin, waves)
			kerneltest.CheckClose(t, "Rotate", slices.Concat(panel, twin), slices.Concat(want, want), 1e-14*slices.Max(size))
			panels.CheckUntouched(t)
			factors.CheckUntouched(t)
		}
	}
}

// rotations checks Rotate, which is float64 in a trial of either precision.
func (t trial[T]) rotations() {
	d := kerneltest.NewTrial[float64](t.Case)
	waves := make([]Wave, t.Size("waves", 0, 50))
	for i := range waves {
		waves[i].Scale = t.Rand.Float64()
		for k := range Sweeps {
			waves[i].Factors[k] = [2]float64{2*t.Rand.Float64() - 1, 2*t.Rand.Float64() - 1}
		}
	}
	panel := d.Values((len(waves) + Sweeps) * simd.Lanes[float64]())
	want, size := rotated(panel, waves)
	claims := kerneltest.Each(len(panel), func(i int) kerneltest.Claim {
		sum := kerneltest.SumOf(want[i])
		sum.Size = size[i] + 0x1p-1010 // later rotations magnify an underflow
		return kerneltest.Rounded[float64](sum, 2*(4*Sweeps+1))
	})
	d.Compare("Rotate", panel, claims, func(x []float64) { Rotate(x, waves) }, func(x []float64) { rotateGo(x, waves) })
}
