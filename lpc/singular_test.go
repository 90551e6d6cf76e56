package lpc_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// With λ = 0 the code of least norm solves Vγ = x and Σγ = 1, which a small QR
// factorisation does however many the anchors are.
func TestWideSingularSystems(t *testing.T) {
	const m, dim = 150, 3
	points, x := testkit.Normal[float64](testkit.Rand(1), m, dim), []float64{0.5, -20, 1, 1}
	constraints := mat.NewDense(dim+1, m, nil)
	for i := range m {
		points.Row(i)[2] /= 200 // κ = 4e4
		constraints.SetCol(i, append(points.Row(i)[:dim:dim], 1))
	}
	var want mat.VecDense
	testkit.NoError(t, want.SolveVec(constraints, mat.NewVecDense(dim+1, x)))

	for _, scale := range []float64{1, 1e-130, 1e130} {
		anchors := testkit.Generate[float64](m, dim, func(i, j int) float64 { return scale * points.Row(i)[j] })
		for _, width := range []lpc.Option{lpc.WithAllAnchors(), lpc.WithNearest(m)} {
			coder := testkit.Must(lpc.New(anchors, width, lpc.WithLambda(0)))
			codes, got := coder.NewCodes(1), make([]float64, m)
			testkit.NoError(t, coder.Encode(codes, []float64{scale * x[0], scale * x[1], scale * x[2]}))
			for i, weight := range codes.Weight {
				if codes.Index != nil {
					i = int(codes.Index[i])
				}
				got[i] = weight
			}
			testkit.Close(t, "code", got, want.RawVector().Data, 1e-9*max(1, want.Norm(math.Inf(1))))
		}
	}

	same := testkit.Must(lpc.New(testkit.Generate[float64](m, 1, func(int, int) float64 { return 2 }), lpc.WithAllAnchors(), lpc.WithLambda(0)))
	codes := same.NewCodes(1)
	testkit.NoError(t, same.Encode(codes, []float64{5}))
	testkit.Close(t, "equal anchors", codes.Weight, slices.Repeat([]float64{1.0 / m}, m), 1e-15)
}
