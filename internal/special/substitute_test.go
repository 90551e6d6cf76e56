package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/oracle"
)

// checkSubstitute puts NaN wherever A must not be read, and checks each row of X against the rows before it.
// The stride of x is cols + 1.
func checkSubstitute[T fp.Float](fatalf func(string, ...any), a Triangle[T], x []T, known, cols int) {
	n, stride := len(a.Reciprocal), cols+1
	at := func(i, k int) *T {
		if a.Transposed {
			i, k = k, i
		}
		return &a.Data[i*a.Stride+k]
	}
	earlier := func(k, i int) bool { return k != i && k > i == a.Upper }
	for i := range n {
		a.Reciprocal[i] = 1 / (1 + T(i%3))
		for k := range n {
			if *at(i, k) /= T(n); !earlier(k, i) {
				*at(i, k) = T(math.NaN())
			}
		}
	}
	b := slices.Clone(x)
	a.Substitute(x, stride, known, cols)
	for place, got := range x {
		i, j := place/stride, place%stride
		want := kerneltest.Exactly(b[place])
		if j < cols && (a.Upper && i < n-known || !a.Upper && i >= known) {
			sum, scaled := kerneltest.SumOf(b[place]), oracle.Sum{}
			for k := range n {
				if earlier(k, i) {
					sum.AddProduct(-float64(*at(i, k)), float64(x[k*stride+j]))
				}
			}
			scaled.AddScaled(float64(a.Reciprocal[i]), sum)
			want = kerneltest.Rounded[T](scaled, n+2)
		}
		if !(want.Exact.Miss(float64(got)) <= want.Tol) {
			fatalf("%d×%d, upper %v, transposed %v: x[%d][%d] is %v, want %v",
				n, cols, a.Upper, a.Transposed, i, j, got, want.Exact.Value())
		}
	}
}

func TestSubstitute(t *testing.T) {
	kerneltest.Both(t, testSubstitute[float32], testSubstitute[float64])
}

func testSubstitute[T fp.Float](t *testing.T) {
	as, xs, scales := kerneltest.NewArena[T](t, 100), kerneltest.NewArena[T](t, 4000), kerneltest.NewArena[T](t, 10)
	for _, cols := range []int{1, 2, 3, 4, 7, 8, 12, 15, 17, 24, 31, 33, 48, 49, 64, 77, 390} {
		for _, n := range []int{1, 4, 9} {
			for form := range 8 {
				at := []int{kerneltest.AtEnd, 0}[form/4]
				a := Triangle[T]{as.Random(n*n, at), n, form&1 != 0, form&2 != 0, scales.Random(n, at)}
				checkSubstitute(t.Fatalf, a, xs.Random(n*(cols+1)-1, at), form%3%n, cols)
			}
			xs.CheckUntouched(t)
		}
	}
}

func (t trial[T]) substitution() {
	n, cols := t.Size("order", 1, 40), t.Size("columns", 1, 100)
	x := t.Values(n*(cols+1) - 1)
	t.Power, t.Mean = -3, 0
	a := Triangle[T]{t.Values(n * (n + 2)), n + 2, t.OneIn("transposed", 2), t.OneIn("upper", 2), t.Values(n)}
	checkSubstitute(t.Fatalf, a, x, t.Rand.IntN(n+1), cols)
}
