package kernel

import (
	"math"
	"slices"
	"testing"
)

func choleskyTwin[T Float](l, a []T, n int) LaneSet {
	return LaneSet(choleskyLanesGo(l, a, make([]T, Lanes[T]()), n, relativePivot[T](n), T(Tiny[T]())))
}

// makeDefinite turns random lanes into diagonally dominant lower triangles,
// with NaN above them.
func makeDefinite[T Float](a []T, n int) {
	for i := range n {
		for l := range Lanes[T]() {
			group(a, i*n+i)[l] += T(3*n + 5)
			for j := i + 1; j < n; j++ {
				group(a, i*n+j)[l] = T(math.NaN())
			}
		}
	}
}

// mulLower returns A·x for the symmetric A whose lower triangle is a.
func mulLower[T Float](a, x []T) []float64 {
	n := len(x)
	y := make([]float64, n)
	for i := range n {
		for j, v := range x {
			y[i] += float64(a[max(i, j)*n+min(i, j)]) * float64(v)
		}
	}
	return y
}

func TestCholeskyLanes(t *testing.T) { both(t, testCholeskyLanes[float32], testCholeskyLanes[float64]) }

func testCholeskyLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	as, bs := newArena[T](t, MaxOrder*MaxOrder*lanes), newArena[T](t, MaxOrder*lanes)
	for n := range MaxOrder + 1 {
		if trimmed(n > 17 && n < MaxOrder) {
			continue
		}
		for _, placement := range []int{atEnd, n % 16} {
			factor, x := as.random(n*n*lanes, placement), bs.random(n*lanes, placement)
			makeDefinite(factor, n)
			a, b := slices.Clone(factor), slices.Clone(x)
			twinFactor, twin := slices.Clone(a), slices.Clone(b)
			if failed, twinFailed := CholeskyLanes(factor, a, n), choleskyTwin(twinFactor, twinFactor, n); failed|twinFailed != 0 {
				t.Fatalf("order %d: lanes %b failed, and %b in the twin", n, failed, twinFailed)
			}
			SolveLanes(x, factor, n)
			solveLanesGo(twin, twinFactor, n)
			as.checkUntouched(t)
			bs.checkUntouched(t)
			tol := float64(8*n+16) * Roundoff[T]()
			checkClose(t, "twin", twin, x, tol)
			for l := range lanes {
				checkClose(t, "A·x", mulLower(lane(a, l), lane(x, l)), lane(b, l), tol)
			}
		}
	}
}

func TestCholeskyLanesFailAlone(t *testing.T) {
	both(t, testCholeskyLanesFailAlone[float32], testCholeskyLanesFailAlone[float64])
}

func testCholeskyLanesFailAlone[T Float](t *testing.T) {
	nan, inf := T(math.NaN()), T(math.Inf(1))
	bad := [][4]T{
		{1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}, {0, 0, 0, 0}, {-1, 0, 0, 1}, {1, 2, 2, 1},
		{nan, 0, 0, 1}, {1, nan, nan, 1}, {inf, 0, 0, 1}, {1, 0, 0, inf}, {1, inf, inf, 1},
	}
	for _, factor := range []func(l, a []T, n int) LaneSet{CholeskyLanes[T], choleskyTwin[T]} {
		for _, matrix := range bad {
			for l := range Lanes[T]() {
				var a []T
				for i, v := range []T{4, 2, 2, 3} {
					a = append(a, slices.Repeat([]T{v}, Lanes[T]())...)
					group(a, i)[l] = matrix[i]
				}
				if failed := factor(a, a, 2); failed != 1<<l {
					t.Fatalf("%v in lane %d: failed = %b", matrix, l, failed)
				}
				x := append(slices.Repeat([]T{6}, Lanes[T]()), slices.Repeat([]T{5}, Lanes[T]())...)
				SolveLanes(x, a, 2)
				checkClose(t, "the next lane", lane(x, (l+1)%Lanes[T]()), []T{1, 1}, 8*Roundoff[T]())
			}
		}
	}
}

func TestShiftedCholeskyLanes(t *testing.T) {
	both(t, testShiftedCholeskyLanes[float32], testShiftedCholeskyLanes[float64])
}

// On the plane Σx = 1, every eigenvalue of 3·I + c·11ᵀ is 3.
func testShiftedCholeskyLanes[T Float](t *testing.T) {
	lanes := Lanes[T]()
	shift, want := make([]T, lanes), LaneSet(0)
	for l := range shift {
		if shift[l] = 2.99; l%3 == 1 {
			shift[l], want = 3.01, want|1<<l
		}
	}
	for n := 2; n <= 33; n++ {
		a, h, l := slices.Repeat([]T{-7}, n*n*lanes), make([]T, n*n*lanes), make([]T, n*n*lanes)
		for i := range n {
			copy(group(a, i*n+i), slices.Repeat([]T{-4}, lanes))
		}
		EliminateLanes(h, make([]T, n*lanes), a, make([]T, n*lanes), n)
		twin := choleskyLanesGo(l, h, shift, n-1, relativePivot[T](n), T(Tiny[T]()))
		if got := ShiftedCholeskyLanes(l, h, shift, n-1); got != want || LaneSet(twin) != want {
			t.Fatalf("order %d: lanes %b failed, and %b in the twin, want %b", n, got, twin, want)
		}
	}
}
