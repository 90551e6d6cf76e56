package main

/*
#include <cblas.h>

void dgesv_(blasint *n, blasint *nrhs, double *a, blasint *lda, blasint *ipiv, double *b, blasint *ldb, blasint *info);
void dgetrf_(blasint *m, blasint *n, double *a, blasint *lda, blasint *ipiv, blasint *info);
void dgetri_(blasint *n, double *a, blasint *lda, blasint *ipiv, double *work, blasint *lwork, blasint *info);
void dpotrf_(char *uplo, blasint *n, double *a, blasint *lda, blasint *info, size_t uplo_length);
void dgeqrf_(blasint *m, blasint *n, double *a, blasint *lda, double *tau, double *work, blasint *lwork, blasint *info);
*/
import "C"

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas/lapack"
)

// The peer gets its operands by columns, copies them
// and does the bare routine, while mat also estimates the condition.

// A factorization is a job for gonum's mat on a matrix of order n.
type factorization struct {
	name    string
	contest func(n int) contest
}

var factorizations = []factorization{
	{"Solve for one column", func(n int) contest { return solveContest(n, 1) }},
	{"Solve for a square", func(n int) contest { return solveContest(n, n) }},
	{"Inverse", inverseContest},
	{"Cholesky", factorCholeskyContest},
	{"QR", qrContest},
}

func factorRows() (rows []row) {
	const n = 1024
	for _, f := range factorizations {
		work := fmt.Sprintf("mat: %s, %d", f.name, n)
		rows = append(rows, row{work, func(l *lab) ([]line, error) {
			result, err := f.contest(n).measure(l, work, asSpeed)
			return []line{append(result, "", "")}, err // gonum's own does not run
		}})
	}
	return rows
}

func solveContest(n, columns int) contest {
	a, b := normalDense(1, n, n), normalDense(2, n, columns)
	var x mat.Dense
	lu, solution, pivots := byColumns(a), byColumns(b), make([]C.blasint, n)
	peer := inLAPACK("`dgesv`", solution.matrix, func(info *C.blasint) {
		C.dgesv_(integer(n), integer(columns), lu.fresh(), integer(n), &pivots[0], solution.fresh(), integer(n), info)
	})
	ours := inMat(func() mat.Matrix { return &x }, func() error { return x.Solve(a, b) })
	return contest{ours, []side{peer}, 2*cube(n)/3 + 2*float64(n*n*columns), 64}
}

func inverseContest(n int) contest {
	a := normalDense(1, n, n)
	var x mat.Dense
	lu, pivots, work := byColumns(a), make([]C.blasint, n), make([]float64, workColumns*n)
	peer := inLAPACK("`dgetrf`, `dgetri`", lu.matrix, func(info *C.blasint) {
		factors := lu.fresh()
		C.dgetrf_(integer(n), integer(n), factors, integer(n), &pivots[0], info)
		C.dgetri_(integer(n), factors, integer(n), &pivots[0], doubles(work), integer(len(work)), info)
	})
	ours := inMat(func() mat.Matrix { return &x }, func() error { return x.Inverse(a) })
	return contest{ours, []side{peer}, 2 * cube(n), 64}
}

func factorCholeskyContest(n int) contest {
	var (
		a        mat.SymDense
		cholesky mat.Cholesky
		peers    []side
	)
	a.SymOuterK(1, normalDense(1, n, 2*n))
	for _, uplo := range triangles {
		factor, letter := byColumns(&a), C.char(uplo)
		u := func() mat.Matrix {
			if uplo == 'L' {
				return upper(factor.matrix().T())
			}
			return upper(factor.matrix())
		}
		peers = append(peers, inLAPACK(fmt.Sprintf("`dpotrf` %c", uplo), u, func(info *C.blasint) {
			C.dpotrf_(&letter, integer(n), factor.fresh(), integer(n), info, 1)
		}))
	}
	ours := inMat(func() mat.Matrix { return cholesky.RawU() }, func() error {
		if !cholesky.Factorize(&a) {
			return errors.New("the matrix is not definite")
		}
		return nil
	})
	return contest{ours, peers, cube(n) / 3, 64}
}

func qrContest(n int) contest {
	a := normalDense(1, n, n)
	var qr mat.QR
	factors, tau, work := byColumns(a), make([]float64, n), make([]float64, workColumns*n)
	peer := inLAPACK("`dgeqrf`", func() mat.Matrix { return upper(factors.matrix()) }, func(info *C.blasint) {
		C.dgeqrf_(integer(n), integer(n), factors.fresh(), integer(n), doubles(tau), doubles(work), integer(len(work)), info)
	})
	r := func() mat.Matrix {
		var r mat.Dense
		qr.RTo(&r)
		return &r
	}
	return contest{inMat(r, func() error { qr.Factorize(a); return nil }), []side{peer}, 4 * cube(n) / 3, 64}
}

// workColumns exceeds the width of LAPACK's blocks.
const workColumns = 128

// inMat returns our side. The adapter is installed only while it runs, since
// other rows time gonum as it comes.
func inMat(result func() mat.Matrix, work func() error) side {
	return matrixSide("mat", result, func() error {
		defer blas64.Use(blas64.Implementation())
		defer lapack64.Use(lapack.Gonum{}.Implementation)
		blas64.Use(adapter)
		lapack64.Use(lapack.Gonum{})
		return work()
	})
}

func inLAPACK(name string, result func() mat.Matrix, work func(info *C.blasint)) side {
	return matrixSide(name, result, func() error {
		var info C.blasint
		work(&info)
		if info != 0 {
			return fmt.Errorf("%s returned %d", name, info)
		}
		return nil
	})
}

func matrixSide(name string, result func() mat.Matrix, work func() error) side {
	return side{
		name: name, units: 1, run: clock(cpuClock).repeat(work),
		answer: func() ([]float64, error) { return mat.DenseCopyOf(result()).RawMatrix().Data, nil },
	}
}

// A columnMajor is an operand that LAPACK overwrites, with its first contents.
type columnMajor struct{ first, current *mat.Dense }

func byColumns(a mat.Matrix) columnMajor {
	return columnMajor{mat.DenseCopyOf(a.T()), mat.DenseCopyOf(a.T())}
}

// fresh restores the operand, and returns its elements.
func (c columnMajor) fresh() *C.double {
	c.current.Copy(c.first)
	return doubles(c.current.RawMatrix().Data)
}

func (c columnMajor) matrix() mat.Matrix { return c.current.T() }

// upper returns the upper triangle of a square.
func upper(a mat.Matrix) mat.Matrix {
	n, _ := a.Dims()
	u := mat.NewTriDense(n, mat.Upper, nil)
	u.Copy(mat.DenseCopyOf(a))
	return u
}

func normalDense(seed uint64, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, normal[float64](seed, rows, cols).Data)
}

func integer(n int) *C.blasint { return new(C.blasint(n)) }

func cube(n int) float64 { return float64(n) * float64(n) * float64(n) }
