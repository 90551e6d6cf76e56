package fuzz

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// checkKeptFactors requires that they give the solutions x and the outcomes of a solve in one step.
func checkKeptFactors[T kernel.Float](c *property.Case, a, b, x blas.Matrix[T], want []solve.Status) {
	batch, status := solve.NewBatch[T](b.Cols), make([]solve.Status, a.Rows)
	l, again, logDet := a.Clone(), b.Clone(), make([]T, a.Rows)
	batch.Factorize(status, a)
	batch.LTo(l)
	batch.LogDetTo(logDet)
	batch.SolveTo(again, status, again)
	for i, s := range status {
		if s != want[i] || s == solve.Solved && !slices.Equal(again.Row(i), x.Row(i)) {
			c.Fatalf("system %d: %v (%v) from its factor, but %v (%v) at once", i, again.Row(i), s, x.Row(i), want[i])
		}
		if s != solve.NotDefinite {
			checkFactor(c, a.Row(i), l.Row(i), b.Cols, float64(logDet[i]))
		} else if slices.ContainsFunc(append(l.Row(i), logDet[i]), func(v T) bool { return !math.IsNaN(float64(v)) }) {
			c.Fatalf("system %d is %v, but has the factor %v and log det %v", i, s, l.Row(i), logDet[i])
		}
	}
}

// checkFactor holds a row of L·Lᵀ to A as [checkResidual] does, and the log-determinant to the diagonal of L.
// It divides row i of L by √Aᵢᵢ, so that nothing overflows.
func checkFactor[T kernel.Float](c *property.Case, a, l []T, n int, logDet float64) {
	root := func(i int) float64 { return math.Sqrt(float64(a[i*n+i])) }
	var logs oracle.Sum
	i := c.Rand.IntN(n)
	for j := range n {
		var product oracle.Sum
		for k := range n {
			product.AddProduct(float64(l[i*n+k])/root(i), float64(l[j*n+k])/root(j))
		}
		want := float64(a[max(i, j)*n+min(i, j)]) / max(root(i), root(j)) / min(root(i), root(j))
		if miss := product.Miss(want); !(miss <= float64(3*n+17)*fp.Roundoff[T]()) {
			c.Fatalf("element (%d, %d) of L·Lᵀ of order %d misses by %g of its scale", i, j, n, miss)
		}
		logs.Add(2 * math.Log(float64(l[j*n+j])))
	}
	if miss := logs.Miss(logDet); !(miss <= 8*fp.Roundoff[T]()*(float64(n)+logs.Size)) {
		c.Fatalf("the log-determinant of order %d is %v, want %v", n, logDet, logs.Value())
	}
}
