package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
)

// checkCholesky packs, factorises and unpacks the first rows columns of the lower triangle l, whose
// stride is rows + 1. It makes the diagonal dominant first, and fills all else with NaN.
func checkCholesky[T fp.Float](fatalf func(string, ...any), l, u, reciprocal []T, rows, cols int) {
	stride, uStride, greatest := rows+1, Padded(cols), T(fp.Tiny[T]())
	for _, v := range l {
		greatest = max(greatest, v, -v)
	}
	for place := range l {
		if i, j := place/stride, place%stride; j > i || j == rows {
			l[place] = T(math.NaN())
		} else if i == j {
			l[place] = greatest * T(cols+1)
		}
	}
	a := slices.Clone(l)
	copy(u, kerneltest.NaNs[T](len(u)))
	PackLower(u, uStride, l, stride, rows, cols)
	Cholesky(u, uStride, reciprocal, rows, cols)
	UnpackLower(u, uStride, l, stride, rows, cols)
	for place, want := range a {
		i, j := place/stride, place%stride
		if math.IsNaN(float64(want)) {
			if !math.IsNaN(float64(l[place])) {
				fatalf("%d×%d: l[%d][%d] was written", cols, rows, i, j)
			}
			continue
		}
		product := kerneltest.Rounded[T](kerneltest.Products(l[i*stride:][:j+1], l, j*stride, 1), rows+8)
		if !(product.Exact.Miss(float64(want)) <= product.Tol) || i == j && reciprocal[i] != 1/l[place] {
			fatalf("%d×%d: (L·Lᵀ)[%d][%d] is %v, want %v", cols, rows, i, j, product.Exact.Value(), want)
		}
	}
}

func TestCholesky(t *testing.T) { kerneltest.Both(t, testCholesky[float32], testCholesky[float64]) }

func testCholesky[T fp.Float](t *testing.T) {
	shapes := [][2]int{{16, 17}, {32, 61}, {16, transposeChunk + 21}, {101, 101}}
	for n := 1; n <= 35; n++ {
		shapes = append(shapes, [2]int{n, n})
	}
	ls, us, rs := kerneltest.NewArena[T](t, 13000), kerneltest.NewArena[T](t, 13001), kerneltest.NewArena[T](t, 112)
	for _, shape := range shapes {
		for _, at := range []int{kerneltest.AtEnd, 0} {
			rows, cols := shape[0], shape[1]
			l, u := ls.Random(cols*(rows+1)-1, at), us.Random(Padded(rows)*Padded(cols), at)
			checkCholesky(t.Fatalf, l, u, rs.Random(Padded(rows), at), rows, cols)
			ls.CheckUntouched(t)
			us.CheckUntouched(t)
			rs.CheckUntouched(t)
		}
	}
}

func (t trial[T]) cholesky() {
	rows := t.Size("order", 1, 70)
	cols := rows
	if t.OneIn("trapezoid", 3) {
		rows = Padded(rows)
		cols = rows + t.Size("more columns", 0, 200)
	}
	u, reciprocal := t.Values(Padded(rows)*Padded(cols)), t.Values(Padded(rows))
	checkCholesky(t.Fatalf, t.Values(cols*(rows+1)-1), u, reciprocal, rows, cols)
}
