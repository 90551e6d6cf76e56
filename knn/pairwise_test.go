package knn_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

func ExamplePairwiseSqDist() {
	a := blas.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: []float32{
		0, 0,
		3, 4,
	}}
	b := blas.Matrix[float32]{Rows: 3, Cols: 2, Stride: 2, Data: []float32{
		3, 4,
		0, 1,
		6, 8,
	}}
	sqDist := blas.NewMatrix[float32](a.Rows, b.Rows)
	if err := knn.PairwiseSqDist(sqDist, a, b); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sqDist.Row(0))
	fmt.Println(sqDist.Row(1))
	// Output:
	// [25 1 100]
	// [0 18 25]
}

// checkPairwise holds every element to the promised error.
func checkPairwise[T kernel.Float](t *testing.T, what string, a, b blas.Matrix[T]) {
	t.Helper()
	dst := testkit.Generate[T](a.Rows, b.Rows, func(_, _ int) float64 { return math.NaN() })
	testkit.NoError(t, knn.PairwiseSqDist(dst, a, b))
	epsilon := 8 * float64(a.Cols+1024) * fp.Roundoff[T]()
	for i := range a.Rows {
		for j, v := range dst.Row(i) {
			got, want := float64(v), kernel.SqDist64(a.Row(i), b.Row(j))
			near := got >= 0 && math.Abs(got-want) <= epsilon*max(want, fp.Tiny[T]())
			overflows := math.IsInf(got, 1) && want*(1+epsilon) > fp.Huge[T]()
			if !near && !overflows || got != 0 && slices.Equal(a.Row(i), b.Row(j)) {
				t.Fatalf("%s, %d×%d×%d: (%d, %d) is %v, want %v", what, a.Rows, b.Rows, a.Cols, i, j, got, want)
			}
		}
		if i > 0 && dst.Stride > dst.Cols && !math.IsNaN(float64(dst.Data[i*dst.Stride-1])) {
			t.Fatalf("%s: the padding before row %d is overwritten", what, i)
		}
	}
}

// pairwiseSizes reach the product and the differences, each plain and transposed, and in several blocks.
var pairwiseSizes = []struct{ a, b, cols int }{
	{67, 70, 17}, {1, 1030, 3}, {1030, 9, 2}, {1030, 2, 5}, {1, 1, 1}, {100, 100, 1}, {17, 270, 65}, {64, 65, 300},
}

func TestPairwiseShapes(t *testing.T) {
	testkit.Both(t, testPairwiseShapes[float32], testPairwiseShapes[float64])
}

func testPairwiseShapes[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	for _, shape := range testkit.SlowShapes() {
		for _, n := range testkit.Thin(2, pairwiseSizes) {
			// Some rows are in both sets.
			rows := testkit.Draw[T](shape, rng, n.a+n.b-min(n.a, n.b)/2, n.cols)
			checkPairwise(t, shape.Name, rows.Slice(0, n.a), rows.Slice(rows.Rows-n.b, rows.Rows))
		}
	}
}

func TestPairwiseCancellation(t *testing.T) {
	testkit.Both(t, testPairwiseCancellation[float32], testPairwiseCancellation[float64])
}

// Two clusters of shrinking spread put distances on both sides of the cutoff. The scales reach
// underflow, and the greatest values that are allowed or that a product can take.
func testPairwiseCancellation[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(2)
	least, greatest := math.Sqrt(fp.Tiny[T]())*math.Sqrt(fp.Roundoff[T]()), min(math.Sqrt(fp.Huge[T]())/12, 1e139)
	for _, scale := range []float64{1, least, 100 * least, greatest} {
		for _, cols := range testkit.Size([]int{1, 8, 62, 200}, []int{8}) {
			rows := testkit.Generate[T](150, cols, func(i, _ int) float64 {
				return scale * (float64(i%4/2*2-1) + rng.Float64()*math.Pow(0.9, float64(i)))
			})
			checkPairwise(t, fmt.Sprint("scale ", scale), rows, rows)
		}
	}
}

// Two long rows, whose distance is finite though a norm or twice their product is not.
func TestPairwiseOverflow(t *testing.T) {
	const cols = 64
	rng := testkit.Rand(3)
	for _, shares := range [][2]float64{{1.1, 0.1}, {0.1, 1.1}, {0.9, 0.9}} {
		a, b := testkit.Normal[float32](rng, 70, cols), testkit.Normal[float32](rng, 70, cols)
		for j := range cols {
			a.Row(1)[j] = float32(math.Sqrt(shares[0] * math.MaxFloat32 / cols))
			b.Row(1)[j] = float32(math.Sqrt(shares[1] * math.MaxFloat32 / cols))
		}
		checkPairwise(t, fmt.Sprint("squared norms of ", shares, " times the greatest"), a, b)
	}
}

func TestPairwiseBadValues(t *testing.T) {
	rng := testkit.Rand(4)
	for value, want := range map[float64]error{
		math.NaN(): knn.ErrNotFinite, math.Inf(-1): knn.ErrNotFinite, 2 * knn.MaxMagnitude: knn.ErrRange,
	} {
		for _, n := range pairwiseSizes[:5] {
			for _, name := range []string{"a", "b"} {
				a, b := testkit.Normal[float64](rng, n.a, n.cols), testkit.Normal[float64](rng, n.b, n.cols)
				bad := map[string]blas.Matrix[float64]{"a": a, "b": b}[name]
				bad.Row(bad.Rows - 1)[n.cols-1] = value
				err := knn.PairwiseSqDist(blas.NewMatrix[float64](n.a, n.b), a, b)
				e, ok := errors.AsType[*knn.RowError](err)
				if !ok || !errors.Is(err, want) || e.Row != bad.Rows-1 || e.Col != n.cols-1 ||
					!strings.HasPrefix(err.Error(), "matrix "+name) {
					t.Errorf("%v in %s of %v: got %v", value, name, n, err)
				}
			}
		}
	}
}

func TestPairwiseBadShapes(t *testing.T) {
	m := blas.NewMatrix[float32]
	short := blas.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: make([]float32, 3)}
	for i, c := range []struct {
		dst, a, b blas.Matrix[float32]
		want      error
	}{
		{m(0, 3), m(0, 0), m(3, 2), nil},
		{m(3, 0), m(3, 2), m(0, 2), nil},
		{m(3, 2), m(2, 4), m(3, 4), knn.ErrShape},
		{m(2, 3), m(2, 4), m(3, 5), knn.ErrShape},
		{m(2, 3), m(2, 0), m(3, 0), knn.ErrShape},
		{short, m(2, 2), m(2, 2), knn.ErrShape},
		{m(2, 2), short, m(2, 2), knn.ErrShape},
		{m(2, 2), m(2, 2), short, knn.ErrShape},
		{m(0, 2), m(0, 2), short, knn.ErrShape},
	} {
		if err := knn.PairwiseSqDist(c.dst, c.a, c.b); !errors.Is(err, c.want) {
			t.Errorf("case %d: got %v, want %v", i, err, c.want)
		}
	}
}
