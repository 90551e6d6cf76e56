package llsvm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// Learn exclusive or, which no linear model can, from a stream of batches.
func ExamplePegasos() {
	corners := blas.Matrix[float32]{Rows: 4, Cols: 2, Stride: 2, Data: []float32{-1, -1, -1, 1, 1, -1, 1, 1}}
	coder, err := lpc.New(corners, lpc.WithNearest(2))
	if err != nil {
		log.Fatal(err)
	}
	pegasos, err := llsvm.NewPegasos(coder, 0.01, llsvm.Options{Classes: 2})
	if err != nil {
		log.Fatal(err)
	}
	for range 50 {
		batch := llsvm.Examples[float32]{Rows: corners, Labels: []int{0, 1, 1, 0}}
		if err := pegasos.Learn(context.Background(), batch); err != nil {
			log.Fatal(err)
		}
	}
	classifier, err := pegasos.Classifier()
	if err != nil {
		log.Fatal(err)
	}

	codes := coder.NewCodes(corners.Rows)
	scores := classifier.NewScores(corners.Rows, codes.Width)
	if err := coder.EncodeBatch(codes, corners); err != nil {
		log.Fatal(err)
	}
	if err := classifier.Score(scores, corners, codes); err != nil {
		log.Fatal(err)
	}
	for i := range corners.Rows {
		fmt.Println(corners.Row(i), llsvm.Best(scores.Row(i)))
	}
	// Output:
	// [-1 -1] 0
	// [-1 1] 1
	// [1 -1] 1
	// [1 1] 0
}
