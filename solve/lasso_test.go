package solve_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

type lassoSolver[T kernel.Float] func(x []T, gram blas.Matrix[T], c, penalty []T) bool

func lassoSolvers[T kernel.Float](n int) map[string]lassoSolver[T] {
	s := solve.NewLasso[T](n)
	return map[string]lassoSolver[T]{"LARS": s.LARS, "FeatureSign": s.FeatureSign}
}

type lassoProblem[T kernel.Float] struct {
	gram       blas.Matrix[T]
	c, penalty []T
}

// A penaltyRule draws the penalty of an atom at a squared distance from the target.
type penaltyRule func(rng *rand.Rand, sqDist float64) float64

var penaltyRules = map[string]penaltyRule{
	"none":      func(*rand.Rand, float64) float64 { return 0 },
	"slight":    func(*rand.Rand, float64) float64 { return 1e-6 },
	"equal":     func(*rand.Rand, float64) float64 { return 0.25 },
	"local":     func(_ *rand.Rand, sqDist float64) float64 { return 0.01 * sqDist },
	"some zero": func(rng *rand.Rand, _ float64) float64 { return float64(rng.IntN(3)) },
	"uneven":    func(rng *rand.Rand, _ float64) float64 { return math.Pow(10, 24*rng.Float64()-16) },
	"some infinite": func(rng *rand.Rand, _ float64) float64 {
		return []float64{0.1, math.Inf(1)}[rng.IntN(2)]
	},
}

// coding returns the problem of coding the last of the rows on the others.
func coding[T kernel.Float](rng *rand.Rand, rows blas.Matrix[T], rule penaltyRule) lassoProblem[T] {
	n := rows.Rows - 1
	p := lassoProblem[T]{c: make([]T, n), penalty: make([]T, n)}
	p.gram = testkit.Generate[T](n, n, func(i, j int) float64 { return float64(kernel.Dot(rows.Row(i), rows.Row(j))) })
	for i := range n {
		p.c[i] = kernel.Dot(rows.Row(i), rows.Row(n))
		p.penalty[i] = T(rule(rng, kernel.SqDist64(rows.Row(i), rows.Row(n))))
	}
	return p
}

// violation returns the worst miss of the optimality conditions, in the unit
// of rounding error that [solve.Lasso] documents.
func (p lassoProblem[T]) violation(x []T) (worst float64) {
	norm := func(i int) float64 { return math.Sqrt(float64(p.gram.Row(i)[i])) }
	var largest, sum float64
	for i, v := range x {
		if norm(i) > 0 {
			largest = max(largest, math.Abs(float64(p.c[i]))/norm(i))
		}
		sum += norm(i) * math.Abs(float64(v))
	}
	for i, v := range x {
		r, penalty := float64(p.c[i]), float64(p.penalty[i])
		for j, g := range p.gram.Row(i) {
			r -= float64(g) * float64(x[j])
		}
		miss := math.Abs(r) - penalty
		if v != 0 {
			miss = math.Abs(r - math.Copysign(penalty, float64(v)))
		}
		if !(miss <= 0) {
			worst = max(worst, miss/norm(i)/(largest+sum)/fp.Roundoff[T]())
		}
	}
	return worst
}

// check requires both solvers to meet the optimality conditions.
func (p lassoProblem[T]) check(t *testing.T, what string) {
	t.Helper()
	n := len(p.c)
	for name, solver := range lassoSolvers[T](n) {
		x := slices.Repeat([]T{T(math.NaN())}, n)
		if ok, miss := solver(x, p.gram, p.c, p.penalty), p.violation(x); !ok || !(miss <= 8*math.Sqrt(float64(n+4))) {
			t.Errorf("%s, %s: ok is %v, and the conditions are missed by %.3g roundoffs", name, what, ok, miss)
		}
	}
}

func TestLassoShapes(t *testing.T) {
	testkit.Both(t, testLassoShapes[float32], testLassoShapes[float64])
}

func testLassoShapes[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		if kernel.Bits[T]() == 32 && slices.Contains([]string{"huge", "tiny", "denormal"}, shape.Name) {
			continue // G is out of range
		}
		for name, rule := range penaltyRules {
			rng := testkit.Rand(1)
			for _, size := range [][2]int{{1, 1}, {2, 1}, {3, 2}, {9, 3}, {12, 12}, {30, 256}, {100, 2}, {100, 16}, {60, 64}} {
				rows := testkit.Draw[T](shape, rng, size[0]+1, size[1])
				coding(rng, rows, rule).check(t, fmt.Sprintf("%s %v, penalty %s", shape.Name, size, name))
			}
		}
	}
}

func TestLassoDegenerate(t *testing.T) {
	testkit.Both(t, testLassoDegenerate[float32], testLassoDegenerate[float64])
}

// Small integers give exact ties, and zero, repeated and opposite columns.
func testLassoDegenerate[T kernel.Float](t *testing.T) {
	for name, rule := range penaltyRules {
		rng := testkit.Rand(2)
		for trial := range 300 {
			rows := testkit.Generate[T](2+rng.IntN(30), 1+rng.IntN(6), func(int, int) float64 { return float64(rng.IntN(3) - 1) })
			coding(rng, rows, rule).check(t, fmt.Sprintf("trial %d, penalty %s", trial, name))
		}
	}
}

func TestLassoLarge(t *testing.T) { testkit.Both(t, testLassoLarge[float32], testLassoLarge[float64]) }

func testLassoLarge[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(3)
	for _, size := range [][2]int{{testkit.Size(1000, 300), 3}, testkit.Size([2]int{500, 200}, [2]int{150, 70})} {
		coding(rng, testkit.Normal[T](rng, size[0]+1, size[1]), penaltyRules["equal"]).check(t, fmt.Sprint(size))
	}
}

func TestLassoScale(t *testing.T) { testkit.Both(t, testLassoScale[float32], testLassoScale[float64]) }

// Multiplying G by g, and c and the penalties by h, multiplies x by h/g.
func testLassoScale[T kernel.Float](t *testing.T) {
	const n = 40
	far := map[int]float64{32: 1e30, 64: 1e280}[kernel.Bits[T]()]
	rng := testkit.Rand(4)
	p := coding(rng, testkit.Normal[T](rng, n+1, 5), penaltyRules["local"])
	for name, solver := range lassoSolvers[T](n) {
		want, x := make([]T, n), make([]T, n)
		solver(want, p.gram, p.c, p.penalty)
		for _, g := range []float64{far, 1 / far} {
			for _, h := range []float64{g, math.Sqrt(g), 1} {
				gram := testkit.Generate[T](n, n, func(i, j int) float64 { return g * float64(p.gram.Row(i)[j]) })
				c, penalty := make([]T, n), make([]T, n)
				kernel.Axpy(c, T(h), p.c)
				kernel.Axpy(penalty, T(h), p.penalty)
				if !solver(x, gram, c, penalty) {
					t.Errorf("%s failed at g = %g, h = %g", name, g, h)
				}
				kernel.Rescale(x, x, 0, T(g/h))
				testkit.Close(t, fmt.Sprintf("%s at g = %g, h = %g", name, g, h), x, want, 1e3*fp.Roundoff[T]())
			}
		}
	}
}

func TestLassoCases(t *testing.T) { testkit.Both(t, testLassoCases[float32], testLassoCases[float64]) }

func testLassoCases[T kernel.Float](t *testing.T) {
	nan, inf, huge := math.NaN(), math.Inf(1), fp.Huge[T]()
	solvers := lassoSolvers[T](2) // shared, so that a failure must leave nothing behind
	for _, test := range []struct {
		name                   string
		gram, c, penalty, want []float64 // want is nil if there is no minimiser
	}{
		{"NaN in G", []float64{1, nan, nan, 1}, []float64{1, 1}, []float64{0, 0}, nil},
		{"tied correlations", []float64{1, 0, 0, 1}, []float64{1, 1}, []float64{0.25, 0.25}, []float64{0.75, 0.75}},
		{"infinite G", []float64{inf, 0, 0, 1}, []float64{1, 1}, []float64{0, 0}, nil},
		{"negative diagonal", []float64{-1, 0, 0, 1}, []float64{1, 1}, []float64{0, 0}, nil},
		{"NaN in c", []float64{1, 0, 0, 1}, []float64{nan, 1}, []float64{0, 0}, nil},
		{"infinite c", []float64{1, 0, 0, 1}, []float64{1, inf}, []float64{0, 0}, nil},
		{"NaN penalty", []float64{1, 0, 0, 1}, []float64{1, 1}, []float64{0, nan}, nil},
		{"the cheaper duplicate", []float64{1, 1, 1, 1}, []float64{-1, -1}, []float64{0.5, 0.25}, []float64{0, -0.75}},
		{"c out of range", []float64{1, 1, 1, 1}, []float64{1, -1}, []float64{0, 0}, nil},
		{"the longer collinear column", []float64{1, 2, 2, 4}, []float64{1, 2}, []float64{0.5, 0.5}, []float64{0, 0.375}},
		{"c on a zero column", []float64{0, 0, 0, 1}, []float64{1, 1}, []float64{0.5, 0}, nil},
		{"x overflows", []float64{0.25, 0, 0, 1}, []float64{huge / 3, 1}, []float64{0, 0}, nil},
		{"all zero", []float64{0, 0, 0, 0}, []float64{0, 0}, []float64{0, 0}, []float64{0, 0}},
	} {
		for name, solver := range solvers {
			x, what := make([]T, 2), name+", "+test.name
			ok := solver(x, testkit.Matrix[T](2, test.gram...), testkit.Matrix[T](2, test.c...).Data, testkit.Matrix[T](2, test.penalty...).Data)
			if ok != (test.want != nil) {
				t.Errorf("%s: ok is %v, with x = %v", what, ok, x)
			}
			if test.want != nil {
				testkit.Close(t, what, x, test.want, 16*fp.Roundoff[T]())
			} else {
				testkit.Close(t, what, x, []T{0, 0}, huge)
			}
		}
	}
}

func TestLassoDoesNotAllocate(t *testing.T) {
	const n = 50
	rng := testkit.Rand(5)
	p, x := coding(rng, testkit.Normal[float64](rng, n+1, 16), penaltyRules["slight"]), make([]float64, n)
	for name, solver := range lassoSolvers[float64](n) {
		if allocs := testing.AllocsPerRun(2, func() { solver(x, p.gram, p.c, p.penalty) }); allocs != 0 {
			t.Errorf("%s: %v allocations", name, allocs)
		}
	}
}

func TestLassoMisuse(t *testing.T) {
	s, gram, v := solve.NewLasso[float64](2), testkit.Matrix[float64](2, 1, 0, 0, 1), []float64{1, 1}
	for name, misuse := range map[string]func(){
		"negative size":    func() { solve.NewLasso[float64](-1) },
		"short x":          func() { s.LARS(v[:1], gram, v, v) },
		"short c":          func() { s.FeatureSign(v, gram, v[:1], v) },
		"oblong G":         func() { s.LARS(v, gram.Slice(0, 1), v, v) },
		"negative penalty": func() { s.FeatureSign(v, gram, v, []float64{1, -1}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, ours := recover().(string); !ours {
					t.Error("no panic with a message")
				}
			}()
			misuse()
		})
	}
}

func BenchmarkLasso(b *testing.B) {
	for _, size := range [][2]int{{100, 2}, {100, 16}, {100, 256}, {1000, 128}} {
		rng, n := testkit.Rand(6), size[0]
		p, x := coding(rng, testkit.Normal[float64](rng, n+1, size[1]), penaltyRules["local"]), make([]float64, n)
		for _, name := range []string{"LARS", "FeatureSign"} {
			b.Run(fmt.Sprintf("n=%d/D=%d/solver=%s", n, size[1], name), func(b *testing.B) {
				solver := lassoSolvers[float64](n)[name]
				for b.Loop() {
					solver(x, p.gram, p.c, p.penalty)
				}
				b.ReportMetric(float64(len(slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return v == 0 }))), "active")
			})
		}
	}
}

// The vector (2, 1) is coded on the atoms (1, 0), (0, 1) and (1, 1).
func ExampleLasso() {
	gram := blas.Matrix[float64]{Rows: 3, Cols: 3, Stride: 3, Data: []float64{
		1, 0, 1,
		0, 1, 1,
		1, 1, 2,
	}}
	c, penalty := []float64{2, 1, 3}, []float64{0.1, 0.1, 0.1}
	lasso, x := solve.NewLasso[float64](3), make([]float64, 3)

	ok := lasso.LARS(x, gram, c, penalty)
	fmt.Printf("%.2f %v\n", x, ok)

	penalty[2] = 1 // the third atom now costs more than the two that add up to it
	ok = lasso.FeatureSign(x, gram, c, penalty)
	fmt.Printf("%.2f %v\n", x, ok)
	// Output:
	// [0.90 0.00 1.00] true
	// [1.90 0.90 0.00] true
}
