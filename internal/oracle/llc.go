package oracle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// LLC returns the code of eq. 15 on the given anchors, in anchor order, where
// penalty(j) is the coefficient of the j-th of their squared weights. It returns
// nil if the system, scaled to a unit diagonal, is too ill-conditioned to trust.
func LLC(anchors *mat.Dense, x []float64, index []int, penalty func(j int) float64) []float64 {
	m, _ := anchors.Dims()
	n := len(index)
	offsets := mat.NewDense(n, len(x), nil)
	offsets.Apply(func(i, j int, _ float64) float64 { return anchors.At(index[i], j) - x[j] }, offsets)
	var a mat.Dense
	a.Mul(offsets, offsets.T())
	scale := make([]float64, n)
	for j := range scale {
		a.Set(j, j, min(a.At(j, j)+penalty(j), 1e300))
		scale[j] = 1 / math.Sqrt(a.At(j, j))
	}
	a.Apply(func(i, j int, v float64) float64 { return v * scale[i] * scale[j] }, &a)
	var lu mat.LU
	if lu.Factorize(&a); !(lu.Cond() < 1e6) || slices.Max(scale) < 1e-140 {
		return nil
	}
	var solution mat.VecDense
	if err := lu.SolveVecTo(&solution, false, mat.NewVecDense(n, scale)); err != nil {
		return nil
	}
	solution.MulElemVec(&solution, mat.NewVecDense(n, scale))
	code := make([]float64, m)
	for j, anchor := range index {
		code[anchor] = solution.AtVec(j) / mat.Sum(&solution)
	}
	return code
}
