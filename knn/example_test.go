package knn_test

import (
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

func Example() {
	points := blas.Matrix[float32]{Rows: 3, Cols: 2, Stride: 2, Data: []float32{
		6, 8,
		3, 4,
		0, 0,
	}}
	const k = 2
	index, err := knn.New(points, k)
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.NewNeighbors(1, k)
	if err != nil {
		log.Fatal(err)
	}
	if err := index.Search(found, []float32{0, 1}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Row(0))
	// Output: [2 1] [1 18]
}
