package knn

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// checkSameBitsAlone fails unless each query gets the results of its batch from a batch of its own.
func checkSameBitsAlone[T kernel.Float](t *testing.T, index Index[T], queries blas.Matrix[T]) {
	t.Helper()
	all, one := testkit.Must(index.NewNeighbors(queries.Rows, 7)), testkit.Must(index.NewNeighbors(1, 7))
	testkit.NoError(t, index.Rank(all, queries))
	for i := range queries.Rows {
		testkit.NoError(t, index.Rank(one, queries.Slice(i, i+1)))
		if found, sqDist := all.Row(i); !slices.Equal(found, one.Index) || !slices.Equal(sqDist, one.SqDist) || all.Slack[i] != one.Slack[0] {
			t.Fatalf("%d points: query %d has %v ± %v in a tile, and %v ± %v alone", index.Points().Rows, i, sqDist, all.Slack[i], one.SqDist, one.Slack[0])
		}
	}
}

// From the middle of a thin shell, the gaps are about as wide as the error of a selection's keys.
func TestProductGivesTheSameBitsAlone(t *testing.T) {
	rng := testkit.Rand(5)
	points, queries := testkit.Normal[float32](rng, simd.MaxSelect, 3), testkit.Normal[float32](rng, 640, 3)
	for i := range points.Rows {
		kernel.Normalize(points.Row(i))
		kernel.Rescale(points.Row(i), points.Row(i), 0, 1+0.2*rng.Float32())
	}
	kernel.Rescale(queries.Data, queries.Data, 0, 0.01)
	checkSameBitsAlone(t, Index[float32](newFlat(points)), queries)
}
