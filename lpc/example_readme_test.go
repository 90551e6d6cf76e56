package lpc_test

import (
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
)

func Example_encodeRows() {
	// Four anchors at the corners of a square. For real data, kmeans.Fit finds them.
	anchors := blas.Matrix[float32]{Rows: 4, Cols: 2, Stride: 2, Data: []float32{0, 0, 1, 0, 0, 1, 1, 1}}
	rows := blas.Matrix[float32]{Rows: 2, Cols: 2, Stride: 2, Data: []float32{0.3, 0.2, 0.6, 0.9}}

	coder, err := lpc.New(anchors, lpc.WithNearest(3), lpc.WithLambda(0.01))
	if err != nil {
		log.Fatal(err)
	}
	codes := coder.NewCodes(rows.Rows)
	if err := coder.EncodeBatch(codes, rows); err != nil {
		log.Fatal(err)
	}
	for i := range rows.Rows {
		index, weight := codes.Row(i)
		fmt.Printf("anchors %d, weights %.2f\n", index, weight)
	}
	// Output:
	// anchors [0 1 2], weights [0.49 0.30 0.21]
	// anchors [3 2 1], weights [0.49 0.40 0.11]
}
