package main

import (
	"fmt"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
)

// A householder has the routines that find the reflectors of QR or LQ, form their Q, and multiply by it.
type householder struct {
	factor  func(l lapack.Float64, m, n int, a []float64, lda int, tau, work []float64, lwork int)
	form    func(l lapack.Float64, m, n, k int, a []float64, lda int, tau, work []float64, lwork int)
	product func(l lapack.Float64, s gblas.Side, trans gblas.Transpose, m, n, k int,
		a []float64, lda int, tau, c []float64, ldc int, work []float64, lwork int)

	peerFactor, peerForm func(a *columnMajor)
	peerProduct          func(a *columnMajor, trans byte, c *columnMajor)
}

var (
	byQR = householder{
		lapack.Float64.Dgeqrf, lapack.Float64.Dorgqr, lapack.Float64.Dormqr,
		(*columnMajor).geqrf, (*columnMajor).orgqr, (*columnMajor).ormqr,
	}
	byLQ = householder{
		lapack.Float64.Dgelqf, lapack.Float64.Dorglq, lapack.Float64.Dormlq,
		(*columnMajor).gelqf, (*columnMajor).orglq, (*columnMajor).ormlq,
	}
)

// overwriting is the job of a routine that leaves its result in the operand.
func overwriting(routine func(r *rowMajor, lwork int)) lapackJob {
	return func(r *rowMajor) (func() bool, func() []float64) {
		return r.queried(func(lwork int) bool {
			routine(r, lwork)
			return true
		}), lazily(r.matrix)
	}
}

func (h householder) factorForms(m, n int) []form {
	a := normalDense(1, m, n)
	job := overwriting(func(r *rowMajor, lwork int) { h.factor(r.Float64, m, n, r.data, n, r.values, r.work, lwork) })
	return []form{lapackForm("", factorTolerance, a, job, func() side {
		p := byColumns(a)
		return p.side("OpenBLAS", lazily(p.matrix()), func() { h.peerFactor(p) })
	})}
}

// factored returns LAPACK's operand with the reflectors of a normal matrix.
func (h householder) factored(m, n int) *columnMajor {
	p := byColumns(normalDense(1, m, n))
	h.peerFactor(p)
	p.first.Copy(p.current)
	return p
}

func (h householder) formForms(m, n int) []form {
	p := h.factored(m, n)
	job := overwriting(func(r *rowMajor, lwork int) {
		h.form(r.Float64, m, n, min(m, n), r.data, n, p.values, r.work, lwork)
	})
	return []form{lapackForm("", factorTolerance, p.first.T(), job, func() side {
		return p.side("OpenBLAS", lazily(p.matrix()), func() { h.peerForm(p) })
	})}
}

// productForms multiplies one column, as a solve does, and as many as there are reflectors.
func (h householder) productForms(m, n int) (forms []form) {
	p, order, k := h.factored(m, n), max(m, n), min(m, n)
	reflectors := elements(p.matrix())
	for _, columns := range []int{1, k} {
		c := normalDense(2, order, columns)
		for _, trans := range []gblas.Transpose{gblas.NoTrans, gblas.Trans} {
			job := overwriting(func(r *rowMajor, lwork int) {
				h.product(r.Float64, gblas.Left, trans, order, columns, k, reflectors, n, p.values,
					r.data, columns, r.work, lwork)
			})
			forms = append(forms, lapackForm(fmt.Sprintf("%c, n = %d", trans, columns), factorTolerance, c, job, func() side {
				b := byColumns(c)
				return b.side("OpenBLAS", lazily(b.matrix()), func() { h.peerProduct(p, byte(trans), b) })
			}))
		}
	}
	return forms
}
