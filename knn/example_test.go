package knn_test

import (
	"context"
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

func ExampleNewCosine() {
	embeddings := blas.Matrix[float32]{Rows: 3, Cols: 2, Stride: 2, Data: []float32{
		0, 5,
		30, 40,
		2, 0,
	}}
	index, err := knn.NewCosine(embeddings)
	if err != nil {
		log.Fatal(err)
	}
	queries := blas.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: []float32{1, 0, 0, 1}}
	found, err := index.NewNeighbors(queries.Rows, 2)
	if err != nil {
		log.Fatal(err)
	}
	if err := knn.SearchAll(context.Background(), index, found, queries, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Row(0))
	fmt.Println(found.Row(1))

	var similar knn.Matches[float32] // those whose cosine is at least 0.7
	if err := index.Within(&similar, []float32{0, 1}, 1-0.7); err != nil {
		log.Fatal(err)
	}
	fmt.Println(similar.Index)
	// Output:
	// [2 1] [0 0.4]
	// [0 1] [0 0.2]
	// [0 1]
}

func ExampleIndex_Filter() {
	points := blas.Matrix[float32]{Rows: 4, Cols: 1, Stride: 1, Data: []float32{0, 1, 2, 3}}
	tenants := []string{"a", "b", "a", "b"}
	all, err := knn.New(points, 1)
	if err != nil {
		log.Fatal(err)
	}
	index, err := all.Filter(func(row int) bool { return tenants[row] == "b" })
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.NewNeighbors(1, 2)
	if err != nil {
		log.Fatal(err)
	}
	if err := index.Search(found, []float32{0}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Row(0))
	// Output: [1 3] [1 9]
}
