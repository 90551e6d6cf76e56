package kerneltest

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// Lane returns lane l of a panel.
func Lane[T fp.Float](panel []T, l int) []T { return Every(panel, l, simd.Lanes[T]()) }

// Every returns x[first], x[first+step] and so on.
func Every[E fp.Float | int32](x []E, first, step int) (picked []E) {
	for ; first < len(x); first += step {
		picked = append(picked, x[first])
	}
	return picked
}

// MakeDefinite turns random lanes into diagonally dominant lower triangles,
// with NaN above them.
func MakeDefinite[T fp.Float](a []T, n int) {
	for i := range n {
		for l := range simd.Lanes[T]() {
			simd.Group(a, i*n+i)[l] += T(3*n + 5)
			for j := i + 1; j < n; j++ {
				simd.Group(a, i*n+j)[l] = T(math.NaN())
			}
		}
	}
}

// MulLower returns A·x for the symmetric A whose lower triangle is a.
func MulLower[T fp.Float](a, x []T) []float64 {
	n := len(x)
	y := make([]float64, n)
	for i := range n {
		for j, v := range x {
			y[i] += float64(a[max(i, j)*n+min(i, j)]) * float64(v)
		}
	}
	return y
}

// EachLower visits where each element of the lower triangles of order n lies, with its row and column.
func EachLower[T fp.Float](n int, visit func(at, i, j, l int)) {
	lanes := simd.Lanes[T]()
	for at := range n * n * lanes {
		if i, j := at/lanes/n, at/lanes%n; j <= i {
			visit(at, i, j, at%lanes)
		}
	}
}
