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
		model.Options{Settings: model.Settings{Anchors: 4, Preprocessing: model.Standardize}})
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

func ExampleTrain() {
	data := model.Data[float32]{Rows: blas.NewMatrix[float32](100, 1)}
	for celsius := range data.Rows.Rows {
		label := "uncomfortable"
		if 16 <= celsius && celsius <= 28 {
			label = "comfortable"
		}
		data.Rows.Data[celsius], data.Labels = float32(celsius), append(data.Labels, label)
	}
	m, _, err := model.Train(context.Background(), data, model.Options{Balanced: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, celsius := range []float32{4, 21.5, 60} {
		label, err := m.Predict([]float32{celsius})
		fmt.Println(celsius, label, err)
	}
	// Output:
	// 4 uncomfortable <nil>
	// 21.5 comfortable <nil>
	// 60 uncomfortable <nil>
}
