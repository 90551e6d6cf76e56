package main

import (
	"fmt"
	"slices"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	fastlapack "github.com/localcode/localcode/blas/lapack"
)

func lapackRoutines() []routine {
	return []routine{
		{"Dgetrf", allShapes, getrfForms},
		{"Dgetri", onlySquare, getriForms},
		{"Dpotrf", onlySquare, potrfForms},
		{"Dgeqrf", allShapes, byQR.factorForms},
		{"Dorgqr", []outline{square, tall}, byQR.formForms},
		{"Dormqr", []outline{square, tall}, byQR.productForms},
		{"Dgelqf", allShapes, byLQ.factorForms},
		{"Dorglq", []outline{square, wide}, byLQ.formForms},
		{"Dormlq", []outline{square, wide}, byLQ.productForms},
		{"Dlange", onlySquare, langeForms},
		{"Dlansy", onlySquare, lansyForms},
		{"Dgecon", onlySquare, geconForms},
		{"Dpocon", onlySquare, poconForms},
		{"Dtrcon", onlySquare, trconForms},
		{"Dsyev", onlySquare, syevForms},
		{"Dgesvd", allShapes, gesvdForms},
	}
}

// A rowMajor is an operand of a LAPACK for gonum, with the room that its routines need.
type rowMajor struct {
	lapack.Float64
	first, data, values, work []float64
	matrix                    *mat.Dense // a view of data
	integers                  []int
}

func (r *rowMajor) restore() { copy(r.data, r.first) }

// queried returns the work of a routine that overwrites the operand, in the space that it asks for. Some of
// gonum's clear all that they are given, so more would slow them.
func (r *rowMajor) queried(routine func(lwork int) bool) func() bool {
	routine(-1)
	r.work = make([]float64, int(r.work[0]))
	return func() bool {
		r.restore()
		return routine(len(r.work))
	}
}

// A lapackJob sets up one library's work, and the way to read its result.
type lapackJob func(r *rowMajor) (work func() bool, answer func() []float64)

func lapackForm(name string, tolerance float64, a mat.Matrix, job lapackJob, peer func() side) form {
	m, n := a.Dims()
	in := func(i int, b gblas.Float64, l lapack.Float64) side {
		r := &rowMajor{
			Float64: l, first: elements(a), data: elements(a), integers: make([]int, max(m, n)),
			values: make([]float64, min(m, n)), work: make([]float64, workSize(m, n)),
		}
		r.matrix = mat.NewDense(m, n, r.data)
		work, answer := job(r)
		s := answering(sweepSides[i], answer, nil)
		s.run = sweepClocks[i].repeat(func() error { return succeeded(work()) })
		return installing(b, l, s)
	}
	return form{name, tolerance, func() [3]side {
		fast := fastlapack.Gonum{}
		return [3]side{in(0, blas.Gonum{}, fast), peer(), in(2, gonum.Implementation{}, fast.Implementation)}
	}}
}

const (
	factorTolerance = 1e-7
	// The estimates of a condition number need only be within a factor of 3.
	estimateTolerance = 2.0 / 3
)

// mirror returns LAPACK's letter for the triangle that has the same memory as gonum's ul.
func mirror(ul gblas.Uplo) byte {
	if ul == gblas.Upper {
		return 'L'
	}
	return 'U'
}

func getrfForms(m, n int) []form {
	a := normalDense(1, m, n)
	return []form{lapackForm("", factorTolerance, a, func(r *rowMajor) (func() bool, func() []float64) {
		return func() bool {
			r.restore()
			return r.Dgetrf(m, n, r.data, n, r.integers[:min(m, n)])
		}, lazily(r.matrix)
	}, func() side {
		p := byColumns(a)
		return p.side("dgetrf", lazily(p.matrix()), p.getrf)
	})}
}

// factoredLU returns the factors and pivots of a normal matrix, and LAPACK's operand that holds them.
func factoredLU(n int) (p *columnMajor, pivots []int) {
	p = byColumns(normalDense(1, n, n))
	p.getrf()
	p.first.Copy(p.current)
	for _, row := range p.pivots {
		pivots = append(pivots, int(row)-1)
	}
	return p, pivots
}

func getriForms(_, n int) []form {
	p, pivots := factoredLU(n)
	return []form{lapackForm("", factorTolerance, p.first.T(), func(r *rowMajor) (func() bool, func() []float64) {
		return r.queried(func(lwork int) bool { return r.Dgetri(n, r.data, n, pivots, r.work, lwork) }), lazily(r.matrix)
	}, func() side { return p.side("dgetri", lazily(p.matrix()), p.getri) })}
}

func potrfForms(_, n int) (forms []form) {
	a := definite(n)
	for _, ul := range bothTriangles {
		job := func(r *rowMajor) (func() bool, func() []float64) {
			return func() bool {
				r.restore()
				return r.Dpotrf(ul, n, r.data, n)
			}, lazily(r.matrix)
		}
		forms = append(forms, lapackForm(fmt.Sprintf("%c", ul), factorTolerance, a, job, func() side {
			p := byColumns(a)
			return p.side("dpotrf", lazily(p.current), func() { p.potrf(mirror(ul)) })
		}))
	}
	return forms
}

// scalarForm is for a routine that returns a norm or a condition of p's matrix, and writes none of it.
func scalarForm(tolerance float64, p *columnMajor, ours func(r *rowMajor) float64, theirs func() float64) []form {
	return []form{lapackForm("", tolerance, p.matrix(), func(r *rowMajor) (func() bool, func() []float64) {
		result := make([]float64, 1)
		return func() bool {
			result[0] = ours(r)
			return true
		}, func() []float64 { return slices.Clone(result) }
	}, func() side {
		result := make([]float64, 1)
		return local("OpenBLAS", 1, result, func() { result[0] = theirs() })
	})}
}

func langeForms(_, n int) []form {
	p := byColumns(normalDense(1, n, n))
	return scalarForm(factorTolerance, p, func(r *rowMajor) float64 {
		return r.Dlange(lapack.MaxColumnSum, n, n, r.data, n, r.work)
	}, p.lange)
}

func lansyForms(_, n int) []form {
	p := byColumns(symmetric(n))
	return scalarForm(factorTolerance, p, func(r *rowMajor) float64 {
		return r.Dlansy(lapack.MaxColumnSum, gblas.Upper, n, r.data, n, r.work)
	}, func() float64 { return p.lansy(mirror(gblas.Upper)) })
}

func geconForms(_, n int) []form {
	p, _ := factoredLU(n)
	return scalarForm(estimateTolerance, p, func(r *rowMajor) float64 {
		return r.Dgecon(lapack.MaxColumnSum, n, r.data, n, 1, r.work, r.integers)
	}, func() float64 { return p.gecon(1) })
}

func poconForms(_, n int) []form {
	p := byColumns(definite(n))
	p.potrf('U')
	return scalarForm(estimateTolerance, p, func(r *rowMajor) float64 {
		return r.Dpocon(gblas.Upper, n, r.data, n, 1, r.work, r.integers)
	}, func() float64 { return p.pocon('U', 1) })
}

func trconForms(_, n int) []form {
	p := byColumns(normalDense(1, n, n))
	p.geqrf()
	return scalarForm(estimateTolerance, p, func(r *rowMajor) float64 {
		return r.Dtrcon(lapack.MaxColumnSum, gblas.Upper, gblas.NonUnit, n, r.data, n, r.work, r.integers)
	}, func() float64 { return p.trcon('U') })
}

func syevForms(_, n int) []form {
	a := symmetric(n)
	return []form{lapackForm("", factorTolerance, a, func(r *rowMajor) (func() bool, func() []float64) {
		return r.queried(func(lwork int) bool {
			return r.Dsyev(lapack.EVCompute, gblas.Upper, n, r.data, n, r.values, r.work, lwork)
		}), func() []float64 { return spectrum(r.values, r.matrix) }
	}, func() side { return syevd(a, mirror(gblas.Upper)) })}
}

func gesvdForms(m, n int) []form {
	a, k := normalDense(1, m, n), min(m, n)
	return []form{lapackForm("", factorTolerance, a, func(r *rowMajor) (func() bool, func() []float64) {
		u, vT := make([]float64, m*k), make([]float64, k*n)
		work := r.queried(func(lwork int) bool {
			return r.Dgesvd(lapack.SVDStore, lapack.SVDStore, m, n, r.data, n, r.values, u, k, vT, n, r.work, lwork)
		})
		return work, func() []float64 { return spectrum(r.values, mat.NewDense(m, k, u), mat.NewDense(k, n, vT).T()) }
	}, func() side { return gesdd(a) })}
}
