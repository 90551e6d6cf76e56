package lapack_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/blas/lapack"
)

func Example() {
	blas64.Use(blas.Gonum{})
	lapack64.Use(lapack.Gonum{})

	a := mat.NewDense(2, 2, []float64{
		2, 1,
		1, 3,
	})
	var x mat.VecDense
	if err := x.SolveVec(a, mat.NewVecDense(2, []float64{4, 7})); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", x.RawVector().Data)
	// Output: [1.000 2.000]
}
