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
