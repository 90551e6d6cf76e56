package main

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// A bank steps all its filters together. Each matrix has a row for each filter.
//
// With P laid out in a row, A·P·Bᵀ is that row times (A⊗B)ᵀ. So a product with the model is one
// large product for all the filters.
type bank struct {
	estimates
	q, variance       []float64
	f, ff, h, hh, ih  *blas.Packed[float64] // the transposes of F, F⊗F, H, H⊗H and I⊗H
	predicted         estimates
	y, w, s, ph, gain blas.Matrix[float64] // z − H·x, S⁻¹·y, H·P·Hᵀ + r·I, P·Hᵀ and P·Hᵀ·S⁻¹
	logDet            []float64
	batch             *solve.Batch[float64]
	status            []solve.Status
}

func newBank(mod model, variance []float64) *bank {
	count := len(variance)
	rows := func(cols int) blas.Matrix[float64] { return blas.NewMatrix[float64](count, cols) }
	pack := func(a *mat.Dense) *blas.Packed[float64] {
		r := a.RawMatrix()
		return blas.PackTransposed(blas.Matrix[float64]{Rows: r.Rows, Cols: r.Cols, Stride: r.Stride, Data: r.Data})
	}
	return &bank{
		estimates: newEstimates(count), predicted: newEstimates(count),
		q: mod.q.RawMatrix().Data, variance: variance,
		f: pack(mod.f), ff: pack(kronecker(mod.f, mod.f)),
		h: pack(mod.h), hh: pack(kronecker(mod.h, mod.h)), ih: pack(kronecker(identity(n), mod.h)),
		y: rows(m), w: rows(m), s: rows(m * m), ph: rows(n * m), gain: rows(n * m), logDet: make([]float64, count),
		batch: solve.NewBatch[float64](m), status: make([]solve.Status, count),
	}
}

// step takes a measurement for each filter, and returns the number that were of no use, such as NaNs.
// Those filters keep their predictions.
func (b *bank) step(z blas.Matrix[float64]) (missed int) {
	b.predict()

	blas.Mul(b.y, b.x, b.h)
	blas.Mul(b.s, b.p, b.hh)
	blas.Mul(b.ph, b.p, b.ih)
	for j, v := range z.Data {
		b.y.Data[j] = v - b.y.Data[j]
	}
	for i, r := range b.variance {
		for j := range m {
			b.s.Row(i)[j*m+j] += r
		}
	}

	// One factorisation of S serves three times. Each row of P·Hᵀ is a right-hand side, and gives a row of the gain.
	b.batch.Factorize(b.status, b.s)
	b.batch.LogDetTo(b.logDet)
	b.batch.SolveTo(b.gain, b.status, b.ph)
	missed = b.batch.SolveTo(b.w, b.status, b.y)
	for i, status := range b.status {
		if status == solve.Solved {
			b.update(i)
		}
	}
	return missed
}

// predict sets x = F·x and P = F·P·Fᵀ + Q.
func (b *bank) predict() {
	blas.Mul(b.predicted.x, b.x, b.f)
	blas.Mul(b.predicted.p, b.p, b.ff)
	b.x, b.predicted.x = b.predicted.x, b.x
	b.p, b.predicted.p = b.predicted.p, b.p
	for i := range b.p.Rows {
		kernel.Axpy(b.p.Row(i), 1, b.q)
	}
}

// update sets x += K·y and P −= K·H·P for one filter with the gain K, and adds log N(y; 0, S) to its log-likelihood.
func (b *bank) update(i int) {
	x, p, y, gain, ph := b.x.Row(i), b.p.Row(i), b.y.Row(i), b.gain.Row(i), b.ph.Row(i)
	for j := range n {
		x[j] += dot(gain[j*m:], y)
		for k := range j + 1 {
			p[j*n+k] -= dot(gain[j*m:], ph[k*m:])
			p[k*n+j] = p[j*n+k]
		}
	}
	b.logLikelihood[i] -= (m*log2Pi + b.logDet[i] + dot(y, b.w.Row(i))) / 2
}

var log2Pi = math.Log(2 * math.Pi)

// dot returns the product of two vectors in the space of measurements.
func dot(u, v []float64) float64 { return u[0]*v[0] + u[1]*v[1] + u[2]*v[2] }
