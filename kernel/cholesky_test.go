package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
)

func choleskyTwin[T Float](l, a []T, n int) uint64 {
	return choleskyLanesGo(l, a, make([]T, Lanes[T]()), n, fp.RelativePivot[T](n), T(fp.Tiny[T]()))
}

func TestCholeskyLanes(t *testing.T) {
	kerneltest.Both(t, testCholeskyLanes[float32], testCholeskyLanes[float64])
}

func testCholeskyLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as := kerneltest.NewArena[T](t, simd.MaxFactorOrder*simd.MaxFactorOrder*lanes)
	bs := kerneltest.NewArena[T](t, simd.MaxFactorOrder*lanes)
	for n := range simd.MaxFactorOrder + 1 {
		if kerneltest.Trimmed(n > 17 && n != simd.MaxOrder) || n > simd.MaxOrder && n < simd.MaxFactorOrder-1 {
			continue
		}
		for _, placement := range []int{kerneltest.AtEnd, n % 16} {
			factor, x := as.Random(n*n*lanes, placement), bs.Random(n*lanes, placement)
			kerneltest.MakeDefinite(factor, n)
			a, b := slices.Clone(factor), slices.Clone(x)
			twinFactor, twin := slices.Clone(a), slices.Clone(b)
			if failed, twinFailed := CholeskyLanes(factor, a, n), choleskyTwin(twinFactor, twinFactor, n); failed|twinFailed != 0 {
				t.Fatalf("order %d: lanes %b failed, and %b in the twin", n, failed, twinFailed)
			}
			SolveLanes(x, factor, n)
			solveLanesGo(twin, twinFactor, n, 1)
			as.CheckUntouched(t)
			bs.CheckUntouched(t)
			tol := float64(8*n+16) * fp.Roundoff[T]()
			kerneltest.CheckClose(t, "twin", twin, x, tol)
			for l := range lanes {
				kerneltest.CheckClose(t, "A·x", kerneltest.MulLower(kerneltest.Lane(a, l), kerneltest.Lane(x, l)),
					kerneltest.Lane(b, l), tol)
			}
		}
	}
}

func TestSolveManyLanes(t *testing.T) {
	kerneltest.Both(t, testSolveManyLanes[float32], testSolveManyLanes[float64])
}

func testSolveManyLanes[T Float](t *testing.T) {
	const order, most = 14, 13
	lanes := Lanes[T]()
	ls, bs := kerneltest.NewArena[T](t, order*order*lanes), kerneltest.NewArena[T](t, most*order*lanes)
	for n := range order + 1 {
		for count := range most + 1 {
			placement := []int{kerneltest.AtEnd, 0}[count%2]
			l, x := ls.Random(n*n*lanes, placement), bs.Random(count*n*lanes, placement)
			kerneltest.MakeDefinite(l, n)
			CholeskyLanes(l, l, n)
			want, twin := slices.Clone(x), slices.Clone(x)
			for j := range count {
				SolveLanes(want[j*n*lanes:], l, n)
			}
			SolveManyLanes(x, l, n, count)
			solveLanesGo(twin, l, n, count)
			bs.CheckUntouched(t)
			kerneltest.CheckClose(t, "one by one", x, want, 0)
			kerneltest.CheckClose(t, "twin", twin, x, float64(8*n)*fp.Roundoff[T]())
		}
	}
}

func TestCholeskyLanesFailAlone(t *testing.T) {
	kerneltest.Both(t, testCholeskyLanesFailAlone[float32], testCholeskyLanesFailAlone[float64])
}

func testCholeskyLanesFailAlone[T Float](t *testing.T) {
	nan, inf := T(math.NaN()), T(math.Inf(1))
	bad := [][4]T{
		{1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}, {0, 0, 0, 0}, {-1, 0, 0, 1}, {1, 2, 2, 1},
		{nan, 0, 0, 1}, {1, nan, nan, 1}, {inf, 0, 0, 1}, {1, 0, 0, inf}, {1, inf, inf, 1},
	}
	for _, factor := range []func(l, a []T, n int) uint64{CholeskyLanes[T], choleskyTwin[T]} {
		for _, matrix := range bad {
			for l := range Lanes[T]() {
				var a []T
				for i, v := range []T{4, 2, 2, 3} {
					a = append(a, slices.Repeat([]T{v}, Lanes[T]())...)
					simd.Group(a, i)[l] = matrix[i]
				}
				if failed := factor(a, a, 2); failed != 1<<l {
					t.Fatalf("%v in lane %d: failed = %b", matrix, l, failed)
				}
				x := append(slices.Repeat([]T{6}, Lanes[T]()), slices.Repeat([]T{5}, Lanes[T]())...)
				SolveLanes(x, a, 2)
				kerneltest.CheckClose(t, "the next lane", kerneltest.Lane(x, (l+1)%Lanes[T]()), []T{1, 1},
					8*fp.Roundoff[T]())
			}
		}
	}
}

func TestShiftedCholeskyLanes(t *testing.T) {
	kerneltest.Both(t, testShiftedCholeskyLanes[float32], testShiftedCholeskyLanes[float64])
}

// On the plane Σx = 1, every eigenvalue of 3·I + c·11ᵀ is 3.
func testShiftedCholeskyLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	shift, want := make([]T, lanes), uint64(0)
	for l := range shift {
		if shift[l] = 2.99; l%3 == 1 {
			shift[l], want = 3.01, want|1<<l
		}
	}
	for n := 2; n <= 33; n++ {
		a, h, l := slices.Repeat([]T{-7}, n*n*lanes), make([]T, n*n*lanes), make([]T, n*n*lanes)
		for i := range n {
			copy(simd.Group(a, i*n+i), slices.Repeat([]T{-4}, lanes))
		}
		special.EliminateLanes(h, make([]T, n*lanes), a, make([]T, n*lanes), n)
		twin := choleskyLanesGo(l, h, shift, n-1, fp.RelativePivot[T](n), T(fp.Tiny[T]()))
		if got := ShiftedCholeskyLanes(l, h, shift, n-1); got != want || twin != want {
			t.Fatalf("order %d: lanes %b failed, and %b in the twin, want %b", n, got, twin, want)
		}
	}
}
