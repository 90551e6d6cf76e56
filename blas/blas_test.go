package blas_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestMul(t *testing.T) { testkit.Both(t, testMul[float32], testMul[float64]) }

func testMul[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	for _, m := range []int{1, 5, 48, 49, 103} {
		for _, n := range []int{1, 7, 8, 16, 17, 100} {
			for _, k := range []int{1, 3, 64, 131} {
				a, b, c := testkit.Normal[T](rng, m, k), testkit.Normal[T](rng, k, n), testkit.Normal[T](rng, m, n)
				transposed := testkit.Generate[T](n, k, func(i, j int) float64 { return float64(b.Row(j)[i]) })
				var want mat.Dense
				want.Mul(testkit.Dense(a), testkit.Dense(b))
				for _, packed := range []*blas.Packed[T]{blas.Pack(b), blas.PackTransposed(transposed)} {
					if rows, cols := packed.Dims(); rows != k || cols != n {
						t.Fatalf("packed %d×%d as %d×%d", k, n, rows, cols)
					}
					for i := range m {
						clear(c.Row(i))
					}
					if allocs := testing.AllocsPerRun(5, func() { blas.Mul(c, a, packed) }); allocs != 0 {
						t.Errorf("%v allocations", allocs)
					}
					what := fmt.Sprintf("%d×%d×%d", m, n, k)
					testkit.Close(t, what, c.Clone().Data, want.RawMatrix().Data, float64(4*k)*simd.MulError[T](k))
					if m > 1 && !math.IsNaN(float64(c.Data[n])) {
						t.Fatalf("%s: wrote between the rows", what)
					}
				}
			}
		}
	}
}

func TestMulWithEmptyDimension(t *testing.T) {
	for _, size := range [][3]int{{0, 20, 3}, {60, 0, 3}, {60, 20, 0}} {
		m, n, k := size[0], size[1], size[2]
		c := testkit.Normal[float32](testkit.Rand(1), m, n)
		blas.Mul(c, blas.NewMatrix[float32](m, k), blas.Pack(blas.NewMatrix[float32](k, n)))
		testkit.Close(t, "product", c.Clone().Data, make([]float32, m*n), 0)
	}
}

func TestValid(t *testing.T) {
	for _, test := range []struct {
		rows, cols, stride, length int
		want                       bool
	}{
		{0, 0, 0, 0, true}, {0, 3, 3, 0, true}, {2, 3, 5, 8, true}, {3, 0, 0, 0, true},
		{2, 3, 5, 7, false}, {1, 3, 3, 2, false}, {2, 3, 2, 9, false}, {-1, 3, 3, 9, false}, {1, -1, 3, 9, false},
		{5, 1, math.MaxInt/2 + 1, 9, false},
	} {
		m := blas.Matrix[float64]{Rows: test.rows, Cols: test.cols, Stride: test.stride, Data: make([]float64, test.length)}
		if m.Valid() != test.want {
			t.Errorf("%+v: Valid() = %v", test, m.Valid())
		}
	}
}

func TestViewsAndCopies(t *testing.T) {
	m := testkit.Matrix[float32](2, 1, 2, 3, 4, 5, 6)
	clone, chosen := m.Clone(), m.Select([]int{2, 0})
	m.Slice(1, 3).Row(1)[0] = 9
	testkit.Close(t, "through a view", m.Row(2), []float32{9, 6}, 0)
	testkit.Close(t, "Clone", clone.Data, []float32{1, 2, 3, 4, 5, 6}, 0)
	testkit.Close(t, "Select", chosen.Data, []float32{5, 6, 1, 2}, 0)
}

func TestMisusePanics(t *testing.T) {
	m := blas.NewMatrix[float32](3, 2)
	for name, misuse := range map[string]func(){
		"NewMatrix": func() { blas.NewMatrix[float32](math.MaxInt/2+1, 4) },
		"Row":       func() { m.Slice(0, 2).Row(2) },
		"Slice":     func() { m.Slice(2, 4) },
		"Pack":      func() { blas.Pack(blas.Matrix[float32]{Rows: 1, Cols: 1, Stride: 1}) },
		"Mul":       func() { blas.Mul(m, m, blas.Pack(m)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("no panic from the argument check")
				}
			}()
			misuse()
		})
	}
}

func ExampleMul() {
	b := blas.Pack(blas.Matrix[float32]{Rows: 2, Cols: 3, Stride: 3, Data: []float32{
		1, 0, 1,
		0, 1, 1,
	}})
	c := blas.NewMatrix[float32](1, 3)
	for _, x := range [][]float32{{1, 2}, {3, 4}} {
		blas.Mul(c, blas.RowVector(x), b)
		fmt.Println(c.Row(0))
	}
	// Output:
	// [1 2 3]
	// [3 4 7]
}

func TestMulAllOnSeveralWorkers(t *testing.T) {
	rng := testkit.Rand(1)
	a, b := testkit.Normal[float32](rng, 200, 5), blas.Pack(testkit.Normal[float32](rng, 5, 3))
	got, want := blas.NewMatrix[float32](200, 3), blas.NewMatrix[float32](200, 3)
	blas.Mul(want, a, b)
	testkit.NoError(t, blas.MulAll(t.Context(), got, a, b, 3))
	testkit.Close(t, "product", got.Data, want.Data, 0)

	defer func() {
		if recover() == nil {
			t.Error("no panic for a result with too many rows")
		}
	}()
	_ = blas.MulAll(t.Context(), got, a.Slice(0, 10), b, 3)
}
