package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestDecayLanes(t *testing.T) { both(t, testDecayLanes[float32], testDecayLanes[float64]) }

func testDecayLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	xs, origins, factors := newArena[T](t, 20*lanes), newArena[T](t, lanes), newArena[T](t, lanes)
	for n := range 21 {
		for _, placement := range []int{atEnd, 0, n % 16} {
			origin, factor := origins.random(lanes, placement), factors.random(lanes, placement)
			// check runs a kernel and its twin, and compares each element with want.
			check := func(what string, run, twin func(x, origin, factor []T, n int), roundoffs float64, want func(v, origin, factor T) float64) {
				x := xs.random(n*lanes, placement)
				before, other := slices.Clone(x), slices.Clone(x)
				run(x, origin, factor, n)
				twin(other, origin, factor, n)
				xs.checkUntouched(t)
				for j, v := range before {
					w := want(v, origin[j%lanes], factor[j%lanes])
					checkClose(t, what+", twin", []T{x[j], other[j]}, []float64{w, w}, roundoffs*Roundoff[T]()*math.Abs(w)+2*Tiny[T]())
				}
			}
			check("ReciprocalLanes", ReciprocalLanes, reciprocalLanesGo, 0, func(v, origin, factor T) float64 {
				return float64(factor / (v - origin))
			})
			// The exponents run from above 0 to beyond underflow.
			Rescale(factor, factor, 0, T(n*Bits[T]()/4))
			check("DecayLanes", DecayLanes, decayLanesGo, 4, func(v, origin, factor T) float64 {
				return math.Exp(float64(min((v-origin)*factor, 0)))
			})
		}
	}
	odd := make([]T, lanes)
	copy(odd, []T{T(math.NaN()), T(math.Inf(-1)), T(-Huge[T]()), T(math.Inf(1)), 0})
	DecayLanes(odd, make([]T, lanes), slices.Repeat([]T{1}, lanes), 1)
	checkClose(t, "DecayLanes", odd, []T{0, 0, 0, 1, 1}, 0)
}

func TestLeastAndNormalize(t *testing.T) {
	both(t, testLeastAndNormalize[float32], testLeastAndNormalize[float64])
}

func testLeastAndNormalize[T Float](t *testing.T) {
	lanes := Lanes[T]()
	xs, results := newArena[T](t, 20*lanes), newArena[T](t, lanes)
	for n := 2; n <= 20; n++ {
		for _, placement := range []int{atEnd, 0, n % 16} {
			x, result, twin := xs.random(n*lanes, placement), results.random(lanes, placement), make([]T, lanes)
			before, twinX := slices.Clone(x), slices.Clone(x)
			NormalizeLanes(x, result, n)
			absSumLanesGo(twin, twinX, n)
			for l, sum := range twin {
				twin[l] = 1 / sum
			}
			scaleLanesGo(twinX, twin, n)
			xs.checkUntouched(t)
			checkClose(t, "twin", twinX, x, 0)
			checkClose(t, "twin's factor", twin, result, 0)
			for l := range lanes {
				want := lane(before, l)
				_, norm := exactDot(want, slices.Repeat([]T{1}, n))
				Rescale(want, want, 0, T(1/norm))
				checkClose(t, "NormalizeLanes", lane(x, l), want, float64(n+4)*Roundoff[T]())
			}

			x[n%2*(n-1)*lanes] = T(math.NaN())
			LeastLanes(result, x, n)
			twin = slices.Repeat([]T{T(math.Inf(1))}, lanes)
			leastLanesGo(twin, x, n)
			results.checkUntouched(t)
			for l := range lanes {
				want := slices.Min(slices.DeleteFunc(lane(x, l), func(v T) bool { return math.IsNaN(float64(v)) }))
				checkClose(t, "LeastLanes, twin", []T{result[l], twin[l]}, []T{want, want}, 0)
			}
		}
	}
}
