package bench

import (
	"fmt"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// BenchmarkManyPoints searches synthetic embeddings. The largest need 4 GB.
func BenchmarkManyPoints(b *testing.B) {
	for _, size := range [][2]int{{100000, 128}, {100000, 1536}, {1000000, 128}, {1000000, 384}} {
		b.Run(fmt.Sprintf("N=%d/D=%d", size[0], size[1]), func(b *testing.B) {
			const queries = 256
			rows := testkit.Normal[float32](testkit.Rand(1), queries+size[0], size[1])
			for _, metric := range []struct {
				name  string
				build func(blas.Matrix[float32]) (knn.Index[float32], error)
			}{{"euclidean", knn.NewFlat[float32]}, {"cosine", knn.NewCosine[float32]}} {
				b.Run("metric="+metric.name, func(b *testing.B) {
					index := testkit.Must(metric.build(rows.Slice(queries, rows.Rows)))
					for _, c := range [][2]int{{1, 10}, {queries, 10}, {queries, 1000}} {
						b.Run(fmt.Sprintf("queries=%d/k=%d", c[0], c[1]), func(b *testing.B) {
							found := testkit.Must(index.NewNeighbors(c[0], c[1]))
							perRow(b, c[0], func() error { return index.SearchBatch(found, rows.Slice(0, c[0])) })
						})
					}
				})
			}
		})
	}
}
