package fuzz

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

var metrics = property.Property{Single: metricsAreExact[float32], Double: metricsAreExact[float64], Cases: 120}

func TestMetrics(t *testing.T) { metrics.Check(t) }
func FuzzMetrics(f *testing.F) { metrics.Fuzz(f) }

// Searches in every metric, for many neighbours, on several workers and within a radius give what brute force gives.
func metricsAreExact[T kernel.Float](c *property.Case) {
	n, dim, count := c.Size("points", 1, 1300), c.Size("columns", 1, 70), c.Size("queries", 1, 40)
	k := c.Size("k", 1, min(n, 400))
	points, queries := drawCloud[T](c, n, count, dim)
	build, distance := knn.NewVPTree[T], oracle.SqDist
	switch property.Pick(c, "index", "cosine", "inner product", "for large k", "tree") {
	case "cosine":
		build, distance = knn.NewCosine[T], oracle.CosineDistance
	case "inner product":
		build, distance = knn.NewInnerProduct[T], oracle.NegativeDot
	case "for large k":
		points, queries = drawCloud[T](c, 4*simd.MaxSelect+n, min(count, 10), min(dim, 20))
		build = func(points blas.Matrix[T]) (knn.Index[T], error) { return knn.New(points, 1000) }
	}
	index := testkit.Must(build(points))
	found, densePoints, denseQueries := testkit.Must(index.NewNeighbors(count, k)), testkit.Dense(points), testkit.Dense(queries)
	must(c, knn.SearchAll(context.Background(), index, found, queries, c.Between("workers", 1, 3)))
	var matches knn.Matches[T]
	for i := range queries.Rows {
		order, distances := oracle.RankBy(distance, densePoints, denseQueries.RawRowView(i))
		if got, _ := found.Row(i); !slices.Equal(got, order[:k]) {
			c.Fatalf("query %d: wrong neighbours %v, want %v at %v", i, got, order[:k], distances[:k])
		}
		_, rounded := found.Row(i)
		for _, limit := range []float64{distances[k-1], float64(rounded[k-1])} {
			must(c, index.Within(&matches, queries.Row(i), limit))
			inside, _ := slices.BinarySearch(distances, math.Nextafter(max(limit, distances[k-1]), math.Inf(1)))
			// Only a search's rounding may bring in a point that lies beyond the limit.
			for inside < len(matches.Index) && T(distances[inside]-found.Slack[i]) <= T(limit) {
				inside++
			}
			if !slices.Equal(matches.Index, order[:inside]) || !slices.Equal(matches.SqDist, distances[:inside]) {
				c.Fatalf("query %d: wrong matches %v, want %v at %v", i, matches.Index, order[:inside], distances[:inside])
			}
		}
	}
}
