package kernel_test

import (
	"fmt"

	"github.com/localcode/localcode/kernel"
)

func ExampleSqDistRows() {
	points := []float32{
		6, 8,
		3, 4,
		0, 0,
	}
	distances := make([]float32, 3)
	kernel.SqDistRows(distances, []float32{0, 0}, points, 2)
	fmt.Println(distances)
	// Output: [100 25 0]
}
