package oracle

import (
	"math/big"
	"slices"
)

// Exact returns the weights of eq. 12 from 256-bit arithmetic, which is exact as
// far as float64 can tell. The minimiser must be unique. It is far slower than Eq12.
func (o LPC) Exact(x []float64, index []int) []float64 {
	number := func(v float64) *big.Float { return new(big.Float).SetPrec(256).SetFloat64(v) }
	addProduct := func(sum, a, b *big.Float) { sum.Add(sum, new(big.Float).Mul(a, b)) }
	n := len(index)
	offsets := make([][]*big.Float, n)
	for i, anchor := range index {
		for k, v := range o.Anchors.RawRowView(anchor) {
			offsets[i] = append(offsets[i], number(0).Sub(number(v), number(x[k])))
		}
	}

	// The rows of (Ψ + 2λL + t·11ᵀ | 1). The third term changes no code, and keeps the matrix definite.
	a := make([][]*big.Float, n)
	for i, anchor := range index {
		for j, other := range index {
			element := number(o.T)
			for k := range x {
				addProduct(element, offsets[i][k], offsets[j][k])
			}
			addProduct(element, number(-2*o.Lambda), number(o.W.At(anchor, other)))
			a[i] = append(a[i], element)
		}
		for other, weight := range o.W.RawRowView(anchor) {
			if o.FullDegrees || slices.Contains(index, other) {
				addProduct(a[i][i], number(2*o.Lambda), number(weight))
			}
		}
		a[i] = append(a[i], number(1))
	}
	for k, pivot := range a { // Gauss–Jordan
		for i, row := range a {
			ratio := number(0).Quo(row[k], pivot[k])
			ratio.Neg(ratio)
			for j := k; j <= n && i != k; j++ {
				addProduct(row[j], ratio, pivot[j])
			}
		}
	}

	sum, code := number(0), make([]float64, n)
	for i, row := range a {
		sum.Add(sum, row[n].Quo(row[n], row[i]))
	}
	for i, row := range a {
		code[i], _ = row[n].Quo(row[n], sum).Float64()
	}
	return code
}
