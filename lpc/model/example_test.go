package model_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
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

// A model's anchors lie among the transformed rows. So a decoded code is compared
// with a transformed row, and the anchors start another model on transformed rows.
func ExampleModel_Transform() {
	ctx := context.Background()
	rows := blas.Matrix[float32]{Rows: 4, Cols: 2, Stride: 2, Data: []float32{0, 0, 0, 1000, 1, 0, 1, 1000}}
	m, err := model.Fit(ctx, model.Data[float32]{Rows: rows},
		model.Options{Settings: model.Settings{Preprocessing: model.Standardize, Lambda: new(0.0)}})
	if err != nil {
		log.Fatal(err)
	}
	z := blas.NewMatrix[float32](rows.Rows, m.Anchors().Cols)
	for i := range rows.Rows {
		if err := m.Transform(z.Row(i), rows.Row(i)); err != nil {
			log.Fatal(err)
		}
	}

	codes, decoded := m.NewCodes(rows.Rows), blas.NewMatrix[float32](z.Rows, z.Cols)
	if err := errors.Join(m.EncodeBatch(codes, rows), lpc.Decode(decoded, codes, m.Anchors())); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("transformed %.3f, decoded %.3f\n", z.Row(1), decoded.Row(1))

	// Diagnose transforms the rows itself.
	d, err := scheme.Diagnose(ctx, m, rows, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("reconstruction error %.3f\n", d.Reconstruction)

	// The new model takes transformed rows, and has no preprocessing of its own.
	warm, err := model.Fit(ctx, model.Data[float32]{Rows: z, Anchors: m.Anchors()}, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("same anchors:", slices.Equal(warm.Anchors().Data, m.Anchors().Data))
	// Output:
	// transformed [-0.707 0.707], decoded [-0.707 0.707]
	// reconstruction error 0.000
	// same anchors: true
}
