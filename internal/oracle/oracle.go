// Package oracle is local Laplacian coding as the paper writes it, in float64
// with gonum and with no thought for speed. Tests compare the library with it,
// so it shares no code with the library.
package oracle

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// SqDist returns the sum of squared differences, added in order.
func SqDist(x, y []float64) float64 {
	var sum float64
	for j := range x {
		sum += float64((x[j] - y[j]) * (x[j] - y[j]))
	}
	return sum
}

// Rank returns the index of every point, nearest to x first, then lowest first.
func Rank(points *mat.Dense, x []float64) []int {
	n, _ := points.Dims()
	order, sqDist := make([]int, n), make([]float64, n)
	for i := range order {
		order[i], sqDist[i] = i, SqDist(x, points.RawRowView(i))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(sqDist[a], sqDist[b]), a-b) })
	return order
}

// LPC holds the anchors, their graph and the settings.
type LPC struct {
	Anchors     *mat.Dense // one to a row
	W           *mat.Dense
	T, Lambda   float64
	FullDegrees bool
}

// New builds the heat-kernel graph on the k nearest, with the default t and λ.
func New(anchors *mat.Dense, k int) LPC {
	m, _ := anchors.Dims()
	sqDist := func(i, j int) float64 { return SqDist(anchors.RawRowView(i), anchors.RawRowView(j)) }
	chosen, sqDists := make([][]int, m), make([]float64, m)
	var positive []float64
	for i := range chosen {
		for j := range m {
			sqDists[j] = sqDist(i, j)
		}
		sqDists[i] = math.Inf(1)
		for range min(k, m-1) {
			j := floats.MinIdx(sqDists) // the first among equals
			chosen[i], sqDists[j] = append(chosen[i], j), math.Inf(1)
		}
		for _, j := range chosen[i] {
			if d := sqDist(i, j); d > 0 {
				positive = append(positive, d)
			}
		}
	}
	slices.Sort(positive)
	t := 1.0
	if n := len(positive); n%2 == 1 {
		t = positive[n/2]
	} else if n > 0 {
		t = (positive[n/2-1] + positive[n/2]) / 2
	}
	w := mat.NewDense(m, m, nil)
	for i := range chosen {
		for _, j := range chosen[i] {
			w.Set(i, j, math.Exp(-sqDist(i, j)/t))
			w.Set(j, i, w.At(i, j))
		}
	}
	return LPC{Anchors: anchors, W: w, T: t, Lambda: 0.35 * t}
}

// laplacian returns D − W(I, I).
func (o LPC) laplacian(index []int) *mat.Dense {
	l := mat.NewDense(len(index), len(index), nil)
	for a, i := range index {
		for b, j := range index {
			l.Set(a, b, -o.W.At(i, j))
		}
		degree := -mat.Sum(l.RowView(a))
		if o.FullDegrees {
			degree = mat.Sum(o.W.RowView(i))
		}
		l.Set(a, a, degree)
	}
	return l
}

// system returns the offsets vᵢ − origin, and their Gram matrix plus 2λL.
func (o LPC) system(index []int, origin []float64) (offsets, a *mat.Dense) {
	offsets, a = mat.NewDense(len(index), len(origin), nil), new(mat.Dense)
	offsets.Apply(func(i, j int, _ float64) float64 { return o.Anchors.At(index[i], j) - origin[j] }, offsets)
	a.Mul(offsets, offsets.T())
	l := o.laplacian(index)
	l.Scale(2*o.Lambda, l)
	a.Add(a, l)
	return offsets, a
}

// Eq12 returns the weights of x on the given anchors: the solution of
// (Ψ + 2λL)γ̃ = 1, divided by its sum. It fails where that matrix is singular.
func (o LPC) Eq12(x []float64, index []int) ([]float64, error) {
	_, a := o.system(index, x)
	var code mat.VecDense
	if err := code.SolveVec(a, mat.NewVecDense(len(index), slices.Repeat([]float64{1}, len(index)))); err != nil {
		return nil, err
	}
	code.ScaleVec(1/mat.Sum(&code), &code)
	return code.RawVector().Data, nil
}
