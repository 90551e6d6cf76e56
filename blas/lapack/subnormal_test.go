package lapack_test

import (
	"errors"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/testkit"
)

// subnormalOrders lie on each side of the sizes at which LU, QR and Trsm change their ways.
var subnormalOrders = []int{1, 2, 3, 11, 17, 47, 60, 97}

// dominant returns a matrix with 4 on the diagonal and 1 elsewhere, times a scale for each column.
func dominant(m, n int, scale func(j int) float64) *mat.Dense {
	return testkit.Dense(testkit.Generate[float64](m, n, func(i, j int) float64 {
		if i == j {
			return 4 * scale(j)
		}
		return scale(j)
	}))
}

func TestMatSolvesSubnormalSystems(t *testing.T) {
	useOurs()
	for _, n := range testkit.Thin(2, subnormalOrders) {
		subnormal := func(int) float64 { return 1e-310 }
		square, tall := dominant(n, n, subnormal), dominant(n+5, n, subnormal)
		symmetric := mat.NewSymDense(n, square.RawMatrix().Data)
		triangle := mat.NewTriDense(n, mat.Upper, square.RawMatrix().Data)
		var cholesky mat.Cholesky
		if !cholesky.Factorize(symmetric) {
			t.Fatalf("order %d is not definite", n)
		}
		for _, columns := range []int{1, 5} {
			want := testkit.Dense(testkit.Normal[float64](testkit.Rand(1), n, columns))
			for name, a := range map[string]mat.Matrix{"LU": square, "QR": tall, "Cholesky": symmetric, "triangle": triangle} {
				var (
					b, x mat.Dense
					err  error
				)
				switch b.Mul(a, want); name {
				case "Cholesky":
					err = cholesky.SolveTo(&x, &b)
				case "triangle":
					err = triangle.SolveTo(&x, false, &b)
				default:
					err = x.Solve(a, &b)
				}
				what := fmt.Sprintf("%s, order %d, %d columns", name, n, columns)
				testkit.Close(t, what, x.RawMatrix().Data, want.RawMatrix().Data, 1e-9) // the elements have 44 bits
				// For a triangle, mat reports only a zero on the diagonal.
				if name != "triangle" && !errors.As(err, new(mat.Condition)) {
					t.Errorf("%s: the error is %v", what, err)
				}
			}
		}
		if err := new(mat.Dense).Inverse(square); !errors.As(err, new(mat.Condition)) {
			t.Errorf("order %d: the inverse overflows, and the error is %v", n, err)
		}
	}
}

// Scaling a column changes neither the pivots nor L.
func TestLUOfASubnormalColumn(t *testing.T) {
	l := useOurs()
	for _, n := range testkit.Thin(2, subnormalOrders) {
		for _, m := range []int{n, n + 70} {
			factors := func(scale float64) (a *mat.Dense) {
				a = dominant(m, n, func(j int) float64 {
					if j == n/3 {
						return scale
					}
					return 1
				})
				if !l.Dgetrf(m, n, a.RawMatrix().Data, n, make([]int, n)) {
					t.Fatalf("%d×%d is singular", m, n)
				}
				for i := range n/3 + 1 {
					a.Set(i, n/3, a.At(i, n/3)/scale)
				}
				return a
			}
			got, want := factors(0x1p-1030), factors(1)
			testkit.Close(t, fmt.Sprintf("%d×%d", m, n), got.RawMatrix().Data, want.RawMatrix().Data, 1e-11)
		}
	}
}
