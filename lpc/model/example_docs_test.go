package model_test

import (
	"context"
	"fmt"
	"log"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/model"
)

func Example() {
	// The label says whether a point lies inside the unit circle.
	data := model.Data[float32]{Rows: blas.NewMatrix[float32](400, 2)}
	for i := range data.Rows.Rows {
		x, y := float32(i%20)/5-2, float32(i/20)/5-2
		copy(data.Rows.Row(i), []float32{x, y})
		data.Labels = append(data.Labels, fmt.Sprint(x*x+y*y < 1))
	}
	m, _, err := model.Train(context.Background(), data, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Predict([]float32{0.3, -0.1})) // from any goroutine, with no allocation once warm
	// Output: true <nil>
}
