package bench

import (
	"fmt"
	"testing"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/solve"
	"github.com/localcode/localcode/testkit"
)

// BenchmarkSearch sets the automatic choice of index beside both candidates,
// on normal deviates.
func BenchmarkSearch(b *testing.B) {
	const k, queries = 10, 512
	type index = knn.Index[float32]
	for _, dim := range []int{3, 8} {
		for _, m := range []int{1024, 65536} {
			rng := testkit.Rand(1)
			points, rows := testkit.Normal[float32](rng, m, dim), testkit.Normal[float32](rng, queries, dim)
			for _, kind := range []struct {
				name string
				make func() (index, error)
			}{
				{"flat", func() (index, error) { return knn.NewFlat(points) }},
				{"vptree", func() (index, error) { return knn.NewVPTree(points) }},
				{"auto", func() (index, error) { return knn.New(points, k) }},
			} {
				b.Run(fmt.Sprintf("D=%d/M=%d/k=%d/index=%s", dim, m, k, kind.name), func(b *testing.B) {
					index := testkit.Must(kind.make())
					found := testkit.Must(index.NewNeighbors(queries, k))
					perRow(b, queries, func() error { return index.SearchBatch(found, rows) })
				})
			}
		}
	}
}

func BenchmarkKMeans(b *testing.B) {
	d := testkit.USPS
	b.Run(fmt.Sprintf("D=%d/M=%d/iterations=10", d.Dim, d.Anchors), func(b *testing.B) {
		rows := load[float32](b, d)
		perRow(b, rows.Rows, func() error {
			_, err := kmeans.Fit(b.Context(), rows, d.Anchors, kmeans.Options{Iterations: 10, Workers: 1})
			return err
		})
	})
}

// BenchmarkSolve counts a system as a row.
func BenchmarkSolve(b *testing.B) {
	const count = 1024
	for _, n := range []int{10, 32} {
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			a, rhs := testkit.Normal[float32](testkit.Rand(1), count, n*n), testkit.Normal[float32](testkit.Rand(2), count, n)
			for i := range count {
				for j := range n {
					a.Row(i)[j*n+j] += float32(4 * n)
				}
			}
			batch, x, status := solve.NewBatch[float32](n), blas.NewMatrix[float32](count, n), make([]solve.Status, count)
			perRow(b, count, func() error {
				if failed := batch.Solve(x, status, a, rhs); failed > 0 {
					return fmt.Errorf("%d systems failed", failed)
				}
				return nil
			})
		})
	}
}

// BenchmarkGonum multiplies through the adapter, and counts a row of the result as a row.
func BenchmarkGonum(b *testing.B) {
	for _, n := range []int{16, 256} {
		a, c := testkit.Normal[float64](testkit.Rand(1), n, n).Data, make([]float64, n*n)
		for _, routine := range []struct {
			name string
			call func()
		}{
			{"Dgemm", func() { blas.Gonum{}.Dgemm(gonum.NoTrans, gonum.NoTrans, n, n, n, 1, a, n, a, n, 0, c, n) }},
			{"Dsyrk", func() { blas.Gonum{}.Dsyrk(gonum.Upper, gonum.NoTrans, n, n, 1, a, n, 0, c, n) }},
			{"Dgemv", func() { blas.Gonum{}.Dgemv(gonum.NoTrans, n, n, 1, a, n, a, 1, 0, c, 1) }},
		} {
			b.Run(fmt.Sprintf("%s/n=%d", routine.name, n), func(b *testing.B) {
				perRow(b, n, func() error { routine.call(); return nil })
			})
		}
	}
}
