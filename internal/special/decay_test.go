package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

func TestDecayLanes(t *testing.T) {
	kerneltest.Both(t, testDecayLanes[float32], testDecayLanes[float64])
}

func testDecayLanes[T fp.Float](t *testing.T) {
	lanes := simd.Lanes[T]()
	xs, origins := kerneltest.NewArena[T](t, 20*lanes), kerneltest.NewArena[T](t, lanes)
	factors := kerneltest.NewArena[T](t, lanes)
	for n := range 21 {
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			origin, factor := origins.Random(lanes, placement), factors.Random(lanes, placement)
			// check runs a kernel and its twin, and compares each element with want.
			check := func(what string, run, twin func(x, origin, factor []T, n int), roundoffs float64, want func(v, origin, factor T) float64) {
				x := xs.Random(n*lanes, placement)
				before, other := slices.Clone(x), slices.Clone(x)
				run(x, origin, factor, n)
				twin(other, origin, factor, n)
				xs.CheckUntouched(t)
				for j, v := range before {
					w := want(v, origin[j%lanes], factor[j%lanes])
					kerneltest.CheckClose(t, what+", twin", []T{x[j], other[j]}, []float64{w, w},
						roundoffs*fp.Roundoff[T]()*math.Abs(w)+2*fp.Tiny[T]())
				}
			}
			check("ReciprocalLanes", ReciprocalLanes, reciprocalLanesGo, 0, func(v, origin, factor T) float64 {
				return float64(factor / (v - origin))
			})
			// The exponents run from above 0 to beyond underflow.
			kernel.Rescale(factor, factor, 0, T(n*kernel.Bits[T]()/4))
			check("DecayLanes", DecayLanes, decayLanesGo, 4, func(v, origin, factor T) float64 {
				return math.Exp(float64(min((v-origin)*factor, 0)))
			})
		}
	}
	odd := make([]T, lanes)
	copy(odd, []T{T(math.NaN()), T(math.Inf(-1)), T(-fp.Huge[T]()), T(math.Inf(1)), 0})
	DecayLanes(odd, make([]T, lanes), slices.Repeat([]T{1}, lanes), 1)
	kerneltest.CheckClose(t, "DecayLanes", odd, []T{0, 0, 0, 1, 1}, 0)
}

func TestLeastAndNormalize(t *testing.T) {
	kerneltest.Both(t, testLeastAndNormalize[float32], testLeastAndNormalize[float64])
}

func testLeastAndNormalize[T fp.Float](t *testing.T) {
	lanes := simd.Lanes[T]()
	xs, results := kerneltest.NewArena[T](t, 20*lanes), kerneltest.NewArena[T](t, lanes)
	for n := 2; n <= 20; n++ {
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			x, result, twin := xs.Random(n*lanes, placement), results.Random(lanes, placement), make([]T, lanes)
			before, twinX := slices.Clone(x), slices.Clone(x)
			NormalizeLanes(x, result, n)
			absSumLanesGo(twin, twinX, n)
			for l, sum := range twin {
				twin[l] = 1 / sum
			}
			scaleLanesGo(twinX, twin, n)
			xs.CheckUntouched(t)
			kerneltest.CheckClose(t, "twin", twinX, x, 0)
			kerneltest.CheckClose(t, "twin's factor", twin, result, 0)
			for l := range lanes {
				want := kerneltest.Lane(before, l)
				_, norm := kerneltest.ExactDot(want, slices.Repeat([]T{1}, n))
				kernel.Rescale(want, want, 0, T(1/norm))
				kerneltest.CheckClose(t, "NormalizeLanes", kerneltest.Lane(x, l), want, float64(n+4)*fp.Roundoff[T]())
			}

			x[n%2*(n-1)*lanes] = T(math.NaN())
			LeastLanes(result, x, n)
			twin = slices.Repeat([]T{T(math.Inf(1))}, lanes)
			leastLanesGo(twin, x, n)
			results.CheckUntouched(t)
			for l := range lanes {
				want := slices.Min(slices.DeleteFunc(kerneltest.Lane(x, l),
					func(v T) bool { return math.IsNaN(float64(v)) }))
				kerneltest.CheckClose(t, "LeastLanes, twin", []T{result[l], twin[l]}, []T{want, want}, 0)
			}
		}
	}
}

// Lanes this long are split among several assembly calls.
func TestLongLanes(t *testing.T) { kerneltest.Both(t, testLongLanes[float32], testLongLanes[float64]) }

func testLongLanes[T fp.Float](t *testing.T) {
	lanes := simd.Lanes[T]()
	for _, n := range []int{simd.ChunkGroups + 1, simd.Chunk/8 + 5, simd.Chunk + 9} {
		panel, got := make([]T, n*lanes), make([]T, lanes)
		for j := range n {
			panel[j*lanes+1] = T(j % 5)
		}
		panel[(n-1)*lanes+2] = -4
		LeastLanes(got, panel, n)
		kerneltest.CheckClose(t, "LeastLanes", got, []T{0, 0, -4}, 0)
		NormalizeLanes(panel, got, n)
		kerneltest.CheckClose(t, "NormalizeLanes", []T{got[2], panel[(n-1)*lanes+2]}, []T{0.25, -1}, 0)
		ones := slices.Repeat([]T{1}, lanes)
		ReciprocalLanes(panel, ones, ones, n)
		DecayLanes(panel, make([]T, lanes), ones, n)
		kerneltest.CheckClose(t, "DecayLanes of ReciprocalLanes", kerneltest.Lane(panel, 2)[n-2:],
			[]float64{math.Exp(-1), math.Exp(-0.5)}, 4*fp.Roundoff[T]())
	}
}

func TestDecay(t *testing.T) { kerneltest.Both(t, testDecay[float32], testDecay[float64]) }

func testDecay[T fp.Float](t *testing.T) {
	xs := kerneltest.NewArena[T](t, 100)
	for n := range 101 {
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			// The exponents run from above 0 to beyond underflow.
			x := xs.Random(n, placement)
			kernel.Rescale(x, x, 0, T(n*n)/16)
			before := slices.Clone(x)
			Decay(x, 0.5)
			xs.CheckUntouched(t)
			for j, v := range before {
				want := math.Exp(float64(min(v-0.5, 0)))
				kerneltest.CheckClose(t, "Decay", x[j:], []float64{want}, 4*fp.Roundoff[T]()*want+2*fp.Tiny[T]())
			}
		}
	}
}
