package main

// #include "fortran.h"
import "C"

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// A columnMajor is an operand of OpenBLAS's LAPACK, with the room that its routines need. It is stored as
// LAPACK likes from the start, so the peer never pays for a transposition.
type columnMajor struct {
	m, n           C.int
	first, current *mat.Dense // the transposes of its first contents, and of what the routines have left
	pivots         []C.int
	values         []float64 // tau, eigenvalues or singular values
	work           C.scratch
	err            error // the first that a routine reported
}

func byColumns(a mat.Matrix) *columnMajor {
	m, n := a.Dims()
	k := min(m, n)
	size := workSize(m, n)
	return &columnMajor{
		m: C.int(m), n: C.int(n), first: mat.DenseCopyOf(a.T()), current: mat.DenseCopyOf(a.T()),
		pivots: make([]C.int, k), values: make([]float64, k),
		work: C.scratch{reals: doubles(make([]float64, size)), integers: &make([]C.int, size)[0], size: C.int(size)},
	}
}

// workSize exceeds what any routine, of LAPACK's or gonum's, asks for to run its fastest on an m×n matrix.
func workSize(m, n int) int { return m*n + 4*min(m, n)*min(m, n) + 128*(m+n) + 8192 }

func (c *columnMajor) data() *C.double    { return doubles(c.current.RawMatrix().Data) }
func (c *columnMajor) matrix() mat.Matrix { return c.current.T() }
func (c *columnMajor) restore()           { copy(c.current.RawMatrix().Data, c.first.RawMatrix().Data) }

func (c *columnMajor) check(info C.int) {
	if info != 0 && c.err == nil {
		c.err = fmt.Errorf("LAPACK's info is %d", info)
	}
}

// side restores the operand before each run of the work.
func (c *columnMajor) side(name string, answer func() []float64, work func()) side {
	return answering(name, answer, func() error {
		c.restore()
		work()
		return c.err
	})
}

func (c *columnMajor) lange() float64  { return float64(C.lange(c.n, c.data(), c.work)) }
func (c *columnMajor) getrf()          { c.check(C.getrf(c.m, c.n, c.data(), &c.pivots[0])) }
func (c *columnMajor) getri()          { c.check(C.getri(c.n, c.data(), &c.pivots[0], c.work)) }
func (c *columnMajor) geqrf()          { c.check(C.geqrf(c.m, c.n, c.data(), doubles(c.values), c.work)) }
func (c *columnMajor) gelqf()          { c.check(C.gelqf(c.m, c.n, c.data(), doubles(c.values), c.work)) }
func (c *columnMajor) orgqr()          { c.check(C.orgqr(c.m, c.n, c.data(), doubles(c.values), c.work)) }
func (c *columnMajor) orglq()          { c.check(C.orglq(c.m, c.n, c.data(), doubles(c.values), c.work)) }
func (c *columnMajor) potrf(uplo byte) { c.check(C.potrf(C.char(uplo), c.n, c.data())) }

func (c *columnMajor) lansy(uplo byte) float64 {
	return float64(C.lansy(C.char(uplo), c.n, c.data(), c.work))
}

func (c *columnMajor) getrs(b *columnMajor) {
	c.check(C.getrs(c.n, b.n, c.data(), &c.pivots[0], b.data()))
}

func (c *columnMajor) ormqr(trans byte, b *columnMajor) {
	b.check(C.ormqr(C.char(trans), c.m, c.n, c.data(), doubles(c.values), b.n, b.data(), c.work))
}

func (c *columnMajor) ormlq(trans byte, b *columnMajor) {
	b.check(C.ormlq(C.char(trans), c.m, c.n, c.data(), doubles(c.values), b.n, b.data(), c.work))
}

func (c *columnMajor) gecon(norm float64) float64 {
	return float64(C.gecon(c.n, c.data(), C.double(norm), c.work))
}

func (c *columnMajor) pocon(uplo byte, norm float64) float64 {
	return float64(C.pocon(C.char(uplo), c.n, c.data(), C.double(norm), c.work))
}

func (c *columnMajor) trcon(uplo byte) float64 {
	return float64(C.trcon(C.char(uplo), c.n, c.data(), c.work))
}

func (c *columnMajor) syevd(uplo byte) {
	c.check(C.syevd(C.char(uplo), c.n, c.data(), doubles(c.values), c.work))
}

// gesdd leaves U and Vᵀ by columns, which is their transposes by rows.
func (c *columnMajor) gesdd(uT, v *mat.Dense) {
	u, vT := doubles(uT.RawMatrix().Data), doubles(v.RawMatrix().Data)
	c.check(C.gesdd(c.m, c.n, c.data(), doubles(c.values), u, vT, c.work))
}
