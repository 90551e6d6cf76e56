package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/model"
)

func ExampleFit() {
	rows := blas.Matrix[float32]{Rows: 4, Cols: 2, Stride: 2, Data: []float32{
		0, 0,
		0, 1000,
		1, 0,
		1, 1000,
	}}
	fitted, err := model.Fit(context.Background(), model.Data[float32]{Rows: rows},
		model.Options{Anchors: 4, Preprocessing: model.Standardize})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := fitted.Save(&file); err != nil {
		log.Fatal(err)
	}

	m, err := model.Load[float32](&file)
	if err != nil {
		log.Fatal(err)
	}
	codes := m.NewCodes(1)
	if err := m.Encode(codes, []float32{0.5, 500}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", codes.Weight)
	// Output: [0.25 0.25 0.25 0.25]
}
