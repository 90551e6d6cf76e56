package lpc_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

func checkSum[T kernel.Float](t *testing.T, code []float64) {
	t.Helper()
	testkit.Close(t, "Σγ", []float64{floats.Sum(code)}, []float64{1}, testkit.Allowed[T](code))
}

// A trial is a coder's settings. The zero s stands for full LPC.
type trial struct {
	s                    int
	noGraph, fullDegrees bool
}

// compare encodes the rows singly and as a batch, and checks each code against
// the weights that reference gives on the oracle's anchors. Where it gives nil,
// it has checked the code itself. The result is the greatest error, as a
// fraction of that allowed.
func compare[T kernel.Float](t *testing.T, o oracle.LPC, tr trial, anchors, rows blas.Matrix[T],
	reference func(o oracle.LPC, x []float64, index []int, codes [2][]float64) []float64,
) (worst float64) {
	t.Helper()
	settings := options(lpc.WithAllAnchors())
	if tr.s > 0 {
		settings = options(lpc.WithNearest(tr.s))
	}
	if tr.noGraph {
		o.Lambda, settings = 0, append(settings, lpc.WithLambda(0))
	}
	if tr.fullDegrees {
		o.FullDegrees, settings = true, append(settings, lpc.WithFullDegrees())
	}
	coder := testkit.Must(lpc.New(anchors, settings...))
	batch, one, denseRows := coder.NewCodes(rows.Rows), coder.NewCodes(1), testkit.Dense(rows)
	testkit.NoError(t, coder.EncodeBatch(batch, rows))

	for i := range rows.Rows {
		what := fmt.Sprintf("%+v on %d×%d, row %d", tr, anchors.Rows, anchors.Cols, i)
		testkit.NoError(t, coder.Encode(one, rows.Row(i)))
		x := denseRows.RawRowView(i)
		want := oracle.Rank(o.Anchors, x)[:batch.Width]
		index, weight := batch.Row(i)
		if tr.s == 0 {
			slices.Sort(want)
		} else if !slices.Equal(index, one.Index) || !slices.EqualFunc(index, want, func(a int32, b int) bool { return int(a) == b }) {
			t.Fatalf("%s: anchors %v in a batch and %v alone, want %v", what, index, one.Index, want)
		}
		codes := [2][]float64{blas.Convert[float64](blas.RowVector(weight)).Data, blas.Convert[float64](blas.RowVector(one.Weight)).Data}
		exact := reference(o, x, want, codes)
		for _, code := range codes {
			checkSum[T](t, code)
			if exact != nil {
				testkit.Close(t, what, code, exact, testkit.Allowed[T](exact))
				worst = max(worst, floats.Distance(code, exact, math.Inf(1))/testkit.Allowed[T](exact))
			}
		}
	}
	return worst
}

func TestEq12(t *testing.T) { testkit.Both(t, testEq12[float32], testEq12[float64]) }

func testEq12[T kernel.Float](t *testing.T) {
	run := func(t *testing.T, train, rows blas.Matrix[T], m, s int) {
		anchors := testkit.Must(kmeans.Fit(t.Context(), train, m, kmeans.Options{Iterations: 3}))
		o := oracle.New(testkit.Dense(anchors), 5)
		eq12 := func(o oracle.LPC, x []float64, index []int, _ [2][]float64) []float64 {
			return testkit.Must(o.Eq12(x, index))
		}
		worst := compare(t, o, trial{s: s}, anchors, rows, eq12)
		worst = max(worst, compare(t, o, trial{s: 2 * s, fullDegrees: true}, anchors, rows.Slice(0, 100), eq12))
		// The literal form of full LPC takes cubic time a row.
		worst = max(worst, compare(t, o, trial{}, anchors, rows.Slice(0, 2048/m), eq12))
		t.Logf("the greatest error is %.2g of the tolerance", worst)
	}
	t.Run("synthetic", func(t *testing.T) {
		rng := testkit.Rand(1)
		run(t, testkit.Normal[T](rng, 1000, 37), testkit.Normal[T](rng, testkit.Size(200, 100), 37), 50, 7)
	})
	for _, d := range testkit.Datasets {
		t.Run(d.Name, func(t *testing.T) {
			rows := testkit.Load[T](t, d, 4000)
			run(t, rows.Slice(0, 3000), rows.Slice(3000, 4000), d.Anchors, d.Nearest)
		})
	}
}

// leastNorm is the reference for systems of any condition.
func leastNorm[T kernel.Float](t *testing.T) func(oracle.LPC, []float64, []int, [2][]float64) []float64 {
	return func(o oracle.LPC, x []float64, index []int, codes [2][]float64) []float64 {
		if len(index) == 1 {
			return []float64{1}
		}
		problem := o.Problem(x, index)
		if exact, condition := problem.Minimizer(); condition <= 1e5 {
			return exact
		}
		// Dropping an eigenvalue of 1e-10 can leave its square root in the residual.
		for _, code := range codes {
			if e := problem.BackwardError(code); !(e <= 1e-5) {
				t.Fatalf("backward error %g on anchors %v", e, index)
			}
		}
		return nil
	}
}

func TestShapes(t *testing.T) { testkit.Both(t, testShapes[float32], testShapes[float64]) }

func testShapes[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		t.Run(shape.Name, func(t *testing.T) {
			rng, worst := testkit.Rand(2), 0.0
			for _, size := range []struct {
				m, dim int
				trials []trial
			}{
				{30, 2, []trial{{s: 1}, {s: 2}, {s: 3, noGraph: true}, {s: 10}, {s: 10, noGraph: true}, {}, {noGraph: true}}},
				{70, 17, []trial{{s: 10}, {s: 10, fullDegrees: true}, {s: 18, noGraph: true}, {s: 33}}},
				{40, 300, []trial{{s: 3, noGraph: true}, {s: 10}}},
			} {
				anchors, rows := testkit.Draw[T](shape, rng, size.m, size.dim), testkit.Draw[T](shape, rng, testkit.Size(35, 7), size.dim)
				copy(rows.Row(1), anchors.Row(7))
				kernel.Rescale(rows.Row(2), rows.Row(2), 0, 30)
				o := oracle.New(testkit.Dense(anchors), 5)
				for _, tr := range size.trials {
					worst = max(worst, compare(t, o, tr, anchors, rows, leastNorm[T](t)))
				}
			}
			t.Logf("the greatest error is %.2g of the tolerance", worst)
		})
	}
}

// These sizes leave one selection, the table of pairs, the flat scan or the SIMD lanes behind.
func TestLargeSizes(t *testing.T) { testkit.Both(t, testLargeSizes[float32], testLargeSizes[float64]) }

func testLargeSizes[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(3)
	for _, size := range testkit.Size([][2]int{{1100, 20}, {2100, 2}, {3000, 20}}, [][2]int{{1030, 12}, {2100, 2}}) {
		anchors, rows := testkit.Normal[T](rng, size[0], size[1]), testkit.Normal[T](rng, testkit.Size(20, 3), size[1])
		o := oracle.New(testkit.Dense(anchors), 5)
		for _, tr := range []trial{{s: 6}, {s: 6, fullDegrees: true}, {s: simd.MaxOrder}, {s: simd.MaxOrder + 1}} {
			compare(t, o, tr, anchors, rows, leastNorm[T](t))
		}
	}
}

// The fast path trusts an estimate of its error. Sweeping the size of the
// data's offsets and of its thinnest direction carries rows across the line
// where it stops trusting, and on neither side may they come near the tolerance.
func TestErrorEstimate(t *testing.T) {
	rng, worst := testkit.Rand(4), 0.0
	for _, dim := range []int{2, 8, 64, 600} {
		for _, run := range []int{1, dim / 2} { // equal neighbouring columns round alike
			for power := 0; power < 12; power += testkit.Size(1, 5) {
				apart, thin := math.Pow(2, float64(power)), math.Pow(2, -float64(power))
				for _, f := range []func(i, j int) float64{
					func(i, _ int) float64 { return apart*float64(i%2) + rng.NormFloat64() },
					func(_, j int) float64 { return math.Pow(thin, float64(min(j, 1))) * rng.NormFloat64() },
				} {
					var value float64
					draw := func(i, j int) float64 {
						if j%run == 0 {
							value = f(i, j)
						}
						return value
					}
					anchors, rows := testkit.Generate[float32](24, dim, draw), testkit.Generate[float32](16, dim, draw)
					o := oracle.New(testkit.Dense(anchors), 5)
					for _, tr := range []trial{{s: 3, noGraph: true}, {s: 8, noGraph: true}, {s: 10}} {
						worst = max(worst, compare(t, o, tr, anchors, rows, leastNorm[float32](t)))
					}
				}
			}
		}
	}
	if t.Logf("the greatest error is %.2g of the tolerance", worst); worst > 0.5 {
		t.Error("that leaves too little margin")
	}
}
