package lpc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
)

func Example() {
	anchors := blas.Matrix[float32]{Rows: 6, Cols: 2, Stride: 2, Data: []float32{
		0, 0, 2, 0, 0, 1, 3, 2, -1, 3, 5, 5,
	}}
	coder, err := lpc.New(anchors, lpc.WithNearest(4), lpc.WithGraphNeighbors(2))
	if err != nil {
		log.Fatal(err)
	}
	codes := coder.NewCodes(1)
	if err := coder.Encode(codes, []float32{1.25, 0.5}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("anchors %d, weights %.3f\n", codes.Index, codes.Weight)

	err = coder.Encode(codes, []float32{1, float32(math.NaN())})
	fmt.Println(errors.Is(err, lpc.ErrNotFinite), err)
	// Output:
	// anchors [1 0 2 3], weights [0.281 0.267 0.241 0.211]
	// true row 0, column 1: NaN is not a finite number
}

// Find anchors on a circle, encode its points on all cores, and decode them.
func ExampleEncodeAll() {
	ctx, rows := context.Background(), blas.NewMatrix[float64](1000, 2)
	for i := range rows.Rows {
		rows.Row(i)[0], rows.Row(i)[1] = math.Sincos(float64(i))
	}
	anchors, err := kmeans.Fit(ctx, rows, 20, kmeans.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	coder, err := lpc.New(anchors, lpc.WithNearest(3), lpc.WithLambda(0))
	if err != nil {
		log.Fatal(err)
	}
	codes := coder.NewCodes(rows.Rows)
	if err := lpc.EncodeAll(ctx, coder, codes, rows, 0); err != nil {
		log.Fatal(err)
	}
	decoded := blas.NewMatrix[float64](rows.Rows, 2)
	if err := lpc.Decode(decoded, codes, anchors); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f from %d weights, for %.4f\n", decoded.Row(1), codes.Width, rows.Row(1))
	// Output: [0.8415 0.5403] from 3 weights, for [0.8415 0.5403]
}
