package special

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// checkNearest requires of each lane the nearest row, or a near tie where rounding or the range of T excuses one.
func checkNearest[T fp.Float](fatalf func(string, ...any), index []int32, panels, a []T, stride, rows, cols int) {
	lanes, sqDists := simd.Lanes[T](), make([]float64, rows)
	for n, got := range index {
		x := kerneltest.Lane(panels[n/lanes*lanes*cols:][:lanes*cols], n%lanes)
		for i := range sqDists {
			sqDists[i] = fp.SqDist64(x, a[i*stride:][:cols])
		}
		least := slices.Min(sqDists)
		want := slices.Index(sqDists, least)
		limit := least*(1+16*float64(cols+2)*fp.Roundoff[T]()) + 2*fp.Tiny[T]()
		sqDists[want] = fp.Huge[T]() / 2
		if int(got) != want && (got != NearTie || slices.Min(sqDists) > limit) {
			fatalf("%d×%d, lane %d: got row %d, want %d", rows, cols, n, got, want)
		}
	}
}

func TestNearestLanes(t *testing.T) {
	kerneltest.Both(t, testNearestLanes[float32], testNearestLanes[float64])
}

func testNearestLanes[T fp.Float](t *testing.T) {
	lanes := simd.Lanes[T]()
	panelArena, rowArena := kerneltest.NewArena[T](t, 3*33*lanes), kerneltest.NewArena[T](t, 34*1500)
	indexArena := kerneltest.NewArena[float32](t, 3*lanes)
	for _, rows := range []int{1, 2, 3, 4, 5, 8, 11, 1500} {
		for _, cols := range []int{1, 2, 7, 33} { // the greatest takes two calls
			for _, placement := range []int{kerneltest.AtEnd, 0} {
				n, stride := (2-placement)*lanes, cols+1
				panels, a := panelArena.Random(n*cols, placement), rowArena.Random(rows*stride-1, placement)
				index := simd.Reinterpret[int32](indexArena.Random(n, placement))
				NearestLanes(index, panels, a, stride, rows, cols)
				checkNearest(t.Fatalf, index, panels, a, stride, rows, cols)
				indexArena.CheckUntouched(t)
			}
		}
	}
}

// nearest checks NearestLanes. Its rows may be permutations of each other, whose distances
// from the origin differ only by rounding.
func (t trial[T]) nearest() {
	n, rows, cols := t.Size("panels", 0, 3)*simd.Lanes[T](), t.Size("rows", 1, 70), t.Size("columns", 1, 40)
	a, stride := t.Matrix(rows, cols)
	index, panels := make([]int32, n), t.Values(n*cols)
	if t.OneIn("permute", 2) {
		clear(panels[:len(panels)/2])
		for i := 1; i < rows; i++ {
			for j, from := range t.Rand.Perm(cols) {
				a[i*stride+j] = a[from]
			}
		}
	}
	NearestLanes(index, panels, a, stride, rows, cols)
	checkNearest(t.Fatalf, index, panels, a, stride, rows, cols)
	nearestLanesGo(index, panels, a, stride, rows, cols, nearTieRatio[T](cols), T(fp.Tiny[T]()))
	checkNearest(t.Fatalf, index, panels, a, stride, rows, cols)
}
