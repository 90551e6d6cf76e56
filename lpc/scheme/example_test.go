package scheme_test

import (
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/scheme"
)

// Describe an image by pooling the codes of its descriptors.
func Example() {
	anchors := blas.Matrix[float32]{Rows: 4, Cols: 1, Stride: 1, Data: []float32{0, 1, 2, 3}}
	descriptors := blas.Matrix[float32]{Rows: 2, Cols: 1, Stride: 1, Data: []float32{0.25, 1.5}}
	coder, err := scheme.New(scheme.LLC, anchors, scheme.Params{Nearest: 2})
	if err != nil {
		log.Fatal(err)
	}
	codes, image := coder.NewCodes(descriptors.Rows), make([]float32, anchors.Rows)
	if err := coder.EncodeBatch(codes, descriptors); err != nil {
		log.Fatal(err)
	}
	if err := scheme.MaxPool(image, codes, 0, descriptors.Rows); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", image)
	// Output: [0.75 0.50 0.50 0.00]
}
