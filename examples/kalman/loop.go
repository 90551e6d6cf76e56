package main

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
)

// A loop steps the filters of a [bank] one by one, with mat. It reuses its matrices.
type loop struct {
	estimates
	model
	variance []float64

	fx, y, w          mat.VecDense
	square, hp, s, kt mat.Dense // kt is the transposed gain
	factor            mat.Cholesky
}

func newLoop(mod model, variance []float64) *loop {
	return &loop{estimates: newEstimates(len(variance)), model: mod, variance: variance}
}

func (l *loop) step(z blas.Matrix[float64]) {
	for i := range z.Rows {
		x, p := mat.NewVecDense(n, l.x.Row(i)), mat.NewDense(n, n, l.p.Row(i))
		l.fx.MulVec(l.f, x)
		x.CopyVec(&l.fx)
		l.square.Mul(l.f, p)
		p.Mul(&l.square, l.f.T())
		p.Add(p, l.q)
		if !floats.HasNaN(z.Row(i)) {
			l.logLikelihood[i] += l.update(x, p, mat.NewVecDense(m, z.Row(i)), l.variance[i])
		}
	}
}

// update corrects x and P by a measurement with the variance r, and returns its log-likelihood.
func (l *loop) update(x *mat.VecDense, p *mat.Dense, z *mat.VecDense, r float64) float64 {
	l.y.MulVec(l.h, x)
	l.y.SubVec(z, &l.y)
	l.hp.Mul(l.h, p)
	l.s.Mul(&l.hp, l.h.T())
	for j := range m {
		l.s.Set(j, j, l.s.At(j, j)+r)
	}
	if !l.factor.Factorize(mat.NewSymDense(m, l.s.RawMatrix().Data)) ||
		l.factor.SolveTo(&l.kt, &l.hp) != nil || l.factor.SolveVecTo(&l.w, &l.y) != nil {
		return 0
	}
	l.fx.MulVec(l.kt.T(), &l.y)
	x.AddVec(x, &l.fx)
	l.square.Mul(l.kt.T(), &l.hp)
	p.Sub(p, &l.square)
	for j := range n { // rounding would otherwise build up between the triangles
		for k := range j {
			p.Set(k, j, p.At(j, k))
		}
	}
	return -(m*log2Pi + l.factor.LogDet() + mat.Dot(&l.y, &l.w)) / 2
}
