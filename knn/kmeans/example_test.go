package kmeans_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn/kmeans"
)

func ExampleFit() {
	rows := blas.Matrix[float64]{Rows: 6, Cols: 1, Stride: 1, Data: []float64{1, 2, 3, 11, 12, 13}}
	centers, err := kmeans.Fit(context.Background(), rows, 2, kmeans.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	slices.Sort(centers.Data)
	fmt.Println(centers.Data)
	// Output: [2 12]
}

func ExampleCluster() {
	rows := blas.Matrix[float64]{Rows: 6, Cols: 1, Stride: 1, Data: []float64{1, 2, 3, 11, 12, 13}}
	result, err := kmeans.Cluster(context.Background(), rows, 2, kmeans.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for i, center := range result.Nearest {
		fmt.Println(rows.Row(i), "belongs to", result.Centers.Row(int(center)))
	}
	fmt.Println("inertia", result.Inertia, "converged", result.Converged)
	// Output:
	// [1] belongs to [2]
	// [2] belongs to [2]
	// [3] belongs to [2]
	// [11] belongs to [12]
	// [12] belongs to [12]
	// [13] belongs to [12]
	// inertia 4 converged true
}

// Yesterday's centres follow today's rows, and keep their order.
func ExampleClusterFrom() {
	yesterday := blas.Matrix[float64]{Rows: 2, Cols: 1, Stride: 1, Data: []float64{12, 2}}
	today := blas.Matrix[float64]{Rows: 4, Cols: 1, Stride: 1, Data: []float64{2, 4, 13, 15}}
	result, err := kmeans.ClusterFrom(context.Background(), today, yesterday, kmeans.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Centers.Data, result.Nearest)
	// Output: [14 3] [1 1 0 0]
}
