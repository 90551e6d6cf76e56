package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

func TestMulAndSelect(t *testing.T) {
	kerneltest.Both(t, testMulAndSelect[float32], testMulAndSelect[float64])
}

func testMulAndSelect[T Float](t *testing.T) {
	const most, deepest = 13, 41
	lanes := Lanes[T]()
	as, panels := kerneltest.NewArena[T](t, simd.MaxSelect*(deepest+1)), kerneltest.NewArena[T](t, deepest*lanes)
	valueArena := kerneltest.NewArena[T](t, simd.MaxSelect*lanes)
	leasts, indexArena := kerneltest.NewArena[T](t, most*lanes), kerneltest.NewArena[float32](t, most*lanes)
	for _, n := range []int{7, 8, 9, 12, 15, 16, 23, 100, simd.MaxSelect} {
		for k := 1; k <= min(n, most); k++ {
			if kerneltest.Trimmed(n == simd.MaxSelect && k != 9) {
				continue
			}
			depth, placement := []int{1, 2, 17, 18, 19, deepest - 1, deepest}[(n+k)%7], kerneltest.Placements[k%2]
			stride := depth + n%2
			a, panel := as.Random((n-1)*stride+depth, placement), panels.Random(depth*lanes, placement)
			panel[0], panel[1], panel[2] = T(math.NaN()), T(math.Inf(1)), 0
			index := simd.Reinterpret[int32](indexArena.Random(k*lanes, placement))
			checkMulAndSelect(t, index, leasts.Random(k*lanes, placement), valueArena.Random(n*lanes, placement), a,
				stride, panel, a[:len(a)*(k%3)/2])
			indexArena.CheckUntouched(t)
			leasts.CheckUntouched(t)
			valueArena.CheckUntouched(t)
		}
	}
}

// checkMulAndSelect holds the kernel, and its twin, to the bits of its two parts.
func checkMulAndSelect[T Float](
	t interface{ Fatalf(string, ...any) }, index []int32, least, values, a []T, stride int, panel, ahead []T,
) {
	lanes := Lanes[T]()
	k, n, depth := len(index)/lanes, len(values)/lanes, len(panel)/lanes
	wantIndex, wantLeast, wantValues := make([]int32, k*lanes), make([]T, k*lanes), make([]T, n*lanes)
	check := func(name string) {
		if !slices.Equal(index, wantIndex) || slices.Compare(least, wantLeast) != 0 || slices.Compare(values, wantValues) != 0 {
			t.Fatalf("%s, %d of %d at depth %d: got %v, want %v", name, k, n, depth, index, wantIndex)
		}
	}
	MulAndSelect(index, least, values, a, stride, panel, k, n, depth, ahead)
	MulPanel(wantValues, lanes, a, stride, panel, n, depth, nil)
	SmallestLanes(wantIndex, wantLeast, wantValues, k, n)
	check("MulAndSelect")

	mulPanelGo(wantValues, lanes, a, stride, panel, n, depth, false, nil, 0)
	smallestLanesGo(wantIndex, wantLeast, wantValues, k, n, simd.PositionMask(n))
	copy(values, wantValues)
	clear(values[:n/selectBlockRows*selectBlockRows*lanes])
	mulAndSelectGo(index, least, values, a, stride, panel, k, n, depth, simd.PositionMask(n), nil, 0)
	check("its twin")
}
