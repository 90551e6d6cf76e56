package engine_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/testkit"
)

func TestLaplacianOnSomeAnchors(t *testing.T) {
	links := engine.NewLinks(5, []lpc.Edge{{I: 0, J: 1, Weight: 1}, {I: 3, J: 1, Weight: 2}, {I: 3, J: 4, Weight: 4}, {I: 0, J: 3, Weight: 8}, {I: 2, J: 1, Weight: 16}})
	index, weight := []int32{3, 0, 1}, []float64{1, -2, 5}
	for fullDegrees, want := range map[bool][]float64{
		false: {10, -8, -2, -8, 9, -1, -2, -1, 3},
		true:  {14, -8, -2, -8, 9, -1, -2, -1, 19},
	} {
		l, got := engine.NewLaplacian(links, fullDegrees, 3), blas.NewMatrix[float64](3, 3)
		l.On([]int32{4, 2, 0}) // must leave no trace
		l.AddTo(got, 1, index)
		testkit.Close(t, "L", got.Data, want, 0)
		x := mat.NewVecDense(3, weight)
		testkit.Close(t, "γᵀLγ", []float64{l.Form(index, weight)}, []float64{mat.Inner(x, mat.NewDense(3, 3, want), x)}, 0)
	}
}
