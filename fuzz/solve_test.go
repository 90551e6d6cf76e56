package fuzz

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

var solves = property.Property{
	Single: solvesAreStable[float32], Double: solvesAreStable[float64],
	Cases: 1000, Guards: map[string]float64{"system solved": 0.4, "system easy": 0.1, "residual fits": 0.9, "lasso solved": 0.7},
}

func TestSolves(t *testing.T) { solves.Check(t) }
func FuzzSolves(f *testing.F) { solves.Fuzz(f) }

func solvesAreStable[T kernel.Float](c *property.Case) {
	property.Pick(c, "solver", batchIsStable[T], lassoIsOptimal[T])(c)
}

// A system has a small backward error or is flagged, and gets the bits that it
// would get alone, whatever lies in the other lanes.
func batchIsStable[T kernel.Float](c *property.Case) {
	n := c.Size("order", 1, simd.MaxFactorOrder+6)
	count := c.Size("systems", 1, min(2*simd.MaxLanes+1, 2+4096/(n*n)))
	var powerA, powerB int
	if top := math.Ilogb(fp.Huge[T]()); c.OneIn("rescale", 2) {
		powerA, powerB = drawPower(c, -top-20, top), drawPower(c, -top-20, top)
	}
	a, b, easy := blas.NewMatrix[T](count, n*n), blas.NewMatrix[T](count, n), make([]bool, count)
	for i := range count {
		easy[i] = drawSystem(c, a.Row(i), b.Row(i), powerA, powerB)
	}

	batch, x, status := solve.NewBatch[T](n), blas.NewMatrix[T](count, n), make([]solve.Status, count)
	failed := batch.Solve(x, status, a, b)
	checkKeptFactors(c, a, b, x, status)
	for i := range count {
		alone, verdict := blas.NewMatrix[T](1, n), make([]solve.Status, 1)
		batch.Solve(alone, verdict, a.Slice(i, i+1), b.Slice(i, i+1))
		if verdict[0] != status[i] || status[i] == solve.Solved && !slices.Equal(alone.Data, x.Row(i)) {
			c.Fatalf("system %d: %v (%v) in the batch, but %v (%v) alone", i, x.Row(i), status[i], alone.Data, verdict[0])
		}
		if c.Guard("system easy", easy[i]) && status[i] != solve.Solved {
			c.Fatalf("system %d is well conditioned, but %v", i, status[i])
		}
		if c.Guard("system solved", status[i] == solve.Solved) {
			checkResidual(c, a.Row(i), x.Row(i), b.Row(i))
		} else if failed--; slices.ContainsFunc(x.Row(i), func(v T) bool { return !math.IsNaN(float64(v)) }) {
			c.Fatalf("system %d is %v, but its solution is %v", i, status[i], x.Row(i))
		}
	}
	if failed != 0 {
		c.Fatalf("the count of failures is off by %d", failed)
	}
}

// drawSystem makes a the lower triangle of D(UUᵀ + ridge·I)D, and may then spoil
// it or b. It reports whether the system is too easy to excuse a failure.
func drawSystem[T kernel.Float](c *property.Case, a, b []T, powerA, powerB int) (easy bool) {
	n, rng := len(b), c.Rand
	u, ridge := testkit.Normal[float64](rng, n, 1+rng.IntN(n+1)), math.Ldexp(1, -rng.IntN(1<<rng.IntN(7)))
	grading, d := rng.IntN(2)*rng.IntN(60), make([]int, n)
	for i := range n {
		kernel.Normalize(u.Row(i))
		d[i], b[i] = -rng.IntN(grading+1), T(math.Ldexp(rng.NormFloat64(), powerB))
		for j := range n {
			a[i*n+j] = T(math.NaN())
		}
		for j := range i {
			a[i*n+j] = T(math.Ldexp(kernel.Dot(u.Row(i), u.Row(j)), powerA+d[i]+d[j]))
		}
		a[i*n+i] = T(math.Ldexp(1+ridge, powerA+2*d[i]))
	}
	if rng.IntN(4) > 0 {
		return ridge >= 0x1p-7 && grading <= 20 && powerA == 0 && powerB == 0
	}
	i, bad := rng.IntN(n), []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -1, fp.Huge[T](), quantum[T]()}
	*[]*T{&b[i], &a[i*n+i], &a[i*n+rng.IntN(i+1)]}[rng.IntN(3)] = T(bad[rng.IntN(len(bad))])
	return false
}

// checkResidual holds x to the backward error of Cholesky's method. The factor and
// two substitutions change Aᵢⱼ by at most (3n + 1)·u·√(AᵢᵢAⱼⱼ). A multiplier and a
// pivot's reciprocal may be denormal, which costs each 4u more at each use.
func checkResidual[T kernel.Float](c *property.Case, a, x, b []T) {
	n := len(x)
	root := func(i int) float64 { return math.Sqrt(float64(a[i*n+i])) }
	for i := range n {
		var product oracle.Sum
		var size, underflow float64
		for j, v := range x {
			product.AddProduct(float64(a[max(i, j)*n+min(i, j)]), float64(v))
			size += float64(3*n+17) * fp.Roundoff[T]() * root(i) * root(j) * math.Abs(float64(v))
			underflow += (1 + root(i)) * float64(2*n) * quantum[T]() * (1 + root(j))
		}
		if miss := product.Miss(float64(b[i])); !finite(x) || c.Guard("residual fits", product.Size <= math.MaxFloat64) && !(miss <= size+underflow) {
			c.Fatalf("equation %d of %d misses by %g, want at most %g, at %v", i, n, miss, size+underflow, x)
		}
	}
}

// Both lasso solvers meet the optimality conditions, or say that they have not.
func lassoIsOptimal[T kernel.Float](c *property.Case) {
	n := c.Size("variables", 1, 40)
	v, y := drawCloud[T](c, n, 1, c.Size("columns", 1, 40))
	for i := range n {
		if float64(kernel.Dot(v.Row(i), v.Row(i))) < fp.Tiny[T]() {
			clear(v.Row(i)) // or underflow would leave G indefinite
		}
	}
	gram, correlation, penalty := blas.NewMatrix[T](n, n), make([]T, n), make([]T, n)
	kernel.DotRows(correlation, y.Row(0), v.Data, v.Stride)
	weight, even := T(math.Ldexp(1, 1-c.Size("penalty", 0, 40))), c.OneIn("even penalties", 2)
	for i := range n {
		for j := range i + 1 {
			gram.Row(i)[j] = kernel.Dot(v.Row(i), v.Row(j))
			gram.Row(j)[i] = gram.Row(i)[j]
		}
		if penalty[i] = weight * max(correlation[0], -correlation[0]); !even {
			penalty[i] = weight * kernel.SqDist(v.Row(i), y.Row(0))
		}
	}
	if c.OneIn("no penalty", 8) {
		clear(penalty)
	}

	lasso, x := solve.NewLasso[T](n), make([]T, n)
	ok := property.Pick(c, "method", lasso.LARS, lasso.FeatureSign)(x, gram, correlation, penalty)
	if !finite(x) {
		c.Fatalf("the solution is %v", x)
	}
	if c.Guard("lasso solved", ok) {
		checkLasso[T](c, blas.Convert[float64](gram), widen(correlation), widen(penalty), widen(x), lassoError[T](n), 0)
	}
}

// lassoError bounds the miss of a lasso's conditions, in the units of checkLasso.
// The solvers stop within 64 times their estimate of noise, 4√(n + 4)·u, of
// conditions that they evaluate with n + 8 roundings.
func lassoError[T kernel.Float](n int) float64 {
	return (256*math.Sqrt(float64(n+4)) + float64(n+8)) * fp.Roundoff[T]()
}

// checkLasso checks the conditions that [solve.Lasso] states, for an x that was rounded to T.
func checkLasso[T kernel.Float](c *property.Case, gram blas.Matrix[float64], correlation, penalty, x []float64, relative, absolute float64) {
	norm := func(i int) float64 { return math.Sqrt(gram.Row(i)[i]) }
	var largest, size float64
	for j, v := range x {
		if norm(j) > 0 {
			largest = max(largest, math.Abs(correlation[j])/norm(j))
		}
		size += norm(j) * (relative*math.Abs(v) + quantum[T]())
	}
	for i, v := range x {
		var r oracle.Sum
		r.Add(correlation[i])
		for j, g := range gram.Row(i) {
			r.AddProduct(-g, x[j])
		}
		miss := math.Abs(r.Value()) - penalty[i]
		if v != 0 {
			miss = r.Miss(math.Copysign(penalty[i], v))
		}
		if limit := norm(i)*(relative*largest+size+absolute) + float64(len(x))*quantum[float64](); !(miss <= limit) {
			c.Fatalf("variable %d misses its condition by %g, want at most %g, at %v", i, miss, limit, x)
		}
	}
}
