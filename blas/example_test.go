package blas_test

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
)

// Pack a matrix once, and multiply many others by it.
func Example() {
	weights := blas.Pack(blas.Matrix[float32]{Rows: 3, Cols: 2, Stride: 2, Data: []float32{
		1, 0,
		0, 1,
		1, 1,
	}})
	result := blas.NewMatrix[float32](1, 2)
	for _, x := range [][]float32{{1, 2, 3}, {4, 5, 6}} {
		blas.Mul(result, blas.RowVector(x), weights)
		fmt.Println(result.Row(0))
	}
	// Output:
	// [4 5]
	// [10 11]
}

func ExampleGonum() {
	blas64.Use(blas.Gonum{})
	blas32.Use(blas.Gonum{})

	a := mat.NewDense(2, 3, []float64{
		1, 2, 3,
		4, 5, 6,
	})
	var c mat.Dense
	c.Mul(a, a.T())
	fmt.Println(mat.Formatted(&c))
	// Output:
	// ⎡14  32⎤
	// ⎣32  77⎦
}
