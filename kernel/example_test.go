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

// Each lane holds one query, and finds its two nearest points.
func Example_nearestInLanes() {
	const dim, k = 2, 2
	points := [][]float32{{0, 0}, {3, 4}, {6, 8}, {1, 0}}
	queries := []float32{
		0, 1,
		6, 7,
	}
	rows, lanes := len(queries)/dim, kernel.Lanes[float32]()

	panel := make([]float32, dim*lanes)
	kernel.PackPanel(panel, queries, rows, dim, make([]float32, dim))

	sqDist := make([]float32, len(points)*lanes)
	for i, point := range points {
		kernel.SqDistPanel(sqDist[i*lanes:], point, panel)
	}
	index, least := make([]int32, k*lanes), make([]float32, k*lanes)
	kernel.SmallestLanes(index, least, sqDist, k, len(points))

	nearest := make([]int32, rows*k)
	kernel.Transpose(nearest, k, index, lanes, k, rows)
	fmt.Println(nearest[:k], nearest[k:])
	// Output: [0 3] [2 1]
}

func ExampleMulMatrix() {
	a := []float64{
		1, 2, 3,
		4, 5, 6,
	}
	b := []float64{
		1, 0,
		0, 1,
		1, 1,
	}
	const rows, cols, depth = 2, 2, 3
	c := make([]float64, rows*cols)
	kernel.MulMatrix(c, cols, a, depth, b, cols, rows, cols, depth, 1, false)
	fmt.Println(c)
	// Output: [4 5 10 11]
}

// Each lane holds one system A·x = b. The second matrix is not positive definite, and fails alone.
func ExampleCholeskyLanes() {
	const n, systems = 2, 2
	matrices := []float64{
		4, 2, 2, 3,
		1, 2, 2, 1,
	}
	rightSides := []float64{
		8, 8,
		1, 1,
	}
	lanes := kernel.Lanes[float64]()
	a, x := make([]float64, n*n*lanes), make([]float64, n*lanes)
	kernel.Transpose(a, lanes, matrices, n*n, systems, n*n)
	kernel.Transpose(x, lanes, rightSides, n, systems, n)

	failed := kernel.CholeskyLanes(a, a, n)
	kernel.SolveLanes(x, a, n)
	for lane := range systems {
		if failed>>lane&1 != 0 {
			fmt.Println("not positive definite")
		} else {
			fmt.Println(x[lane], x[lanes+lane])
		}
	}
	// Output:
	// 1 2
	// not positive definite
}
