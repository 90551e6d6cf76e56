package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/simd"
)

// selections checks the order that the keys define against a stable sort.
func (t trial[T]) selections() {
	n, lanes := t.Size("values", 1, simd.MaxSelect), Lanes[T]()
	k, values := t.Size("k", 1, min(n, 80)), t.Values(n*lanes)
	for range t.Size("repeats", 0, n*lanes) {
		values[t.Rand.IntN(len(values))] = []T{0, T(math.Inf(1)), values[0], values[t.Rand.IntN(len(values))]}[t.Rand.IntN(4)]
	}
	sorted := func(values []T) []int32 {
		order, mask := make([]int32, len(values)), simd.PositionMask(len(values))
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortStableFunc(order,
			func(i, j int32) int { return cmp.Compare(keyMagnitude(values[i], mask), keyMagnitude(values[j], mask)) })
		for i := 1; i < len(order); i++ {
			if a, b := math.Abs(float64(values[order[i-1]])), math.Abs(float64(values[order[i]])); b < a*(1-simd.KeyError[T](len(values)))-fp.Tiny[T]() {
				t.Fatalf("the keys put %v before %v", a, b)
			}
		}
		return order[:k]
	}

	index := [2][]int32{make([]int32, k*lanes), make([]int32, k*lanes)}
	least := [2][]T{kerneltest.NaNs[T](k * lanes), kerneltest.NaNs[T](k * lanes)}
	SmallestLanes(index[0], least[0], values, k, n)
	smallestLanesGo(index[1], least[1], values, k, n, simd.PositionMask(n))
	l := t.Rand.IntN(lanes)
	if want := sorted(kerneltest.Lane(values, l)); !slices.Equal(kerneltest.Every(index[0], l, lanes), want) || !slices.Equal(index[0], index[1]) {
		t.Fatalf("SmallestLanes: %v, and %v in the twin; want %v in lane %d", index[0], index[1], want, l)
	}
	for at, position := range index[0] {
		if want := values[int(position)*lanes+at%lanes]; least[0][at] != want || least[1][at] != want {
			t.Fatalf("SmallestLanes: element %d is %v, and %v in the twin; want %v", at, least[0][at], least[1][at],
				want)
		}
	}

	if values = values[:min((n+simd.MaxLanes-1)&-simd.MaxLanes, len(values)&-simd.MaxLanes)]; k == 0 || k > len(values) {
		return
	}
	Smallest(index[0], least[0], values, k)
	smallestGo(index[1], least[1], values, k, simd.PositionMask(len(values)))
	if got, twin, want := kerneltest.Every(index[0], 0, lanes), kerneltest.Every(index[1], 0, lanes), sorted(values); !slices.Equal(got, want) || !slices.Equal(twin, want) {
		t.Fatalf("Smallest: %v, and %v in the twin; want %v", got, twin, want)
	}
}

// productSelection checks MulAndSelect against its parts, which have checks of their own.
func (t trial[T]) productSelection() {
	n, depth, lanes := t.Size("rows", 1, 120), t.Size("depth", 1, 45), Lanes[T]()
	k := t.Between("k", 1, min(n, 12))
	checkMulAndSelect(t, make([]int32, k*lanes), kerneltest.NaNs[T](k*lanes), kerneltest.NaNs[T](n*lanes),
		t.Values(n*depth), depth, t.Values(depth*lanes), nil)
}

// cholesky multiplies out each way's factors and solutions. One lane is spoilt.
func (t trial[T]) cholesky() {
	n, count, lanes := t.Size("order", 1, 32), t.Size("right-hand sides", 1, 10), Lanes[T]()
	plain := kerneltest.Trial[T]{Case: t.Case}
	a, b, shift, bad := kerneltest.NaNs[T](n*n*lanes), plain.Values(count*n*lanes), make([]T, lanes), t.Rand.IntN(lanes)
	// A = uuᵀ + ridge·I, whose condition is up to 1/(16n²·roundoff).
	u, ridge := plain.Values(n*lanes), max(math.Ldexp(1, -t.Size("ridge", 0, 50)), float64(16*n*n)*fp.Roundoff[T]())
	kerneltest.EachLower[T](n, func(at, i, j, l int) {
		v := math.Tanh(float64(u[i*lanes+l])) * math.Tanh(float64(u[j*lanes+l]))
		if i == j {
			v += ridge
		}
		a[at], shift[l] = T(math.Ldexp(v, t.Power/4)), T(math.Ldexp(ridge/float64(4*n+4), t.Power/4)*float64(l%2))
	})
	shift[bad] = []T{T(math.NaN()), T(math.Inf(1)), a[bad]}[t.Rand.IntN(3)]

	factors := [2][]T{kerneltest.NaNs[T](len(a)), kerneltest.NaNs[T](len(a))}
	x := [2][]T{slices.Clone(b), slices.Clone(b)}
	failed := [2]uint64{
		ShiftedCholeskyLanes(factors[0], a, shift, n),
		choleskyLanesGo(factors[1], a, shift, n, fp.RelativePivot[T](n), T(fp.Tiny[T]())),
	}
	SolveManyLanes(x[0], factors[0], n, count)
	solveLanesGo(x[1], factors[1], n, count)
	at := t.Rand.IntN(count) * n * lanes
	b, x = b[at:][:n*lanes], [2][]T{x[0][at:][:n*lanes], x[1][at:][:n*lanes]}
	l := (bad + 1 + t.Rand.IntN(lanes-1)) % lanes
	for way, name := range kerneltest.Ways {
		if failed[way] != 1<<bad {
			t.Fatalf("ShiftedCholeskyLanes %s: the lanes %b failed, want only lane %d", name, failed[way], bad)
		}
		t.checkFactor(name, kerneltest.Lane(a, l), kerneltest.Lane(factors[way], l), kerneltest.Lane(x[way], l),
			kerneltest.Lane(b, l), shift[l])
	}
}

// checkFactor holds LDLᵀ to n + 6 roundings of |L|D|Lᵀ|: n + 1 as usual, two for the
// reciprocal and the shift, and three in this check. The substitutions add 2n.
func (t trial[T]) checkFactor(name string, a, factor, x, b []T, shift T) {
	n := len(x)
	element := func(i, k int) float64 {
		if i == k {
			return 1
		}
		return float64(factor[i*n+k])
	}
	for i := range n {
		var image oracle.Sum
		for j := range n {
			var s oracle.Sum
			for k := range min(i, j) + 1 {
				s.AddProduct(element(i, k)/float64(factor[k*n+k]), element(j, k))
			}
			image.AddScaled(float64(x[j]), s)
			want := float64(a[max(i, j)*n+min(i, j)]) - float64(shift)
			if i == j {
				want -= float64(shift)
			}
			if !(s.Miss(want) <= kerneltest.Rounded[T](s, n+6).Tol+2*fp.Roundoff[T]()*float64(shift)) {
				t.Fatalf("ShiftedCholeskyLanes %s: element (%d, %d) of the product is %v, want %v", name, i, j,
					s.Value(), want)
			}
		}
		if !(image.Miss(float64(b[i])) <= kerneltest.Rounded[T](image, 2*n+6).Tol) {
			t.Fatalf("SolveLanes %s: element %d of the product is %v, want %v", name, i, image.Value(), b[i])
		}
	}
}
