package main

import (
	"fmt"
	"slices"
	"strings"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// routines are the parts of a BLAS that the adapter speeds up.
type routines[T kernel.Float] struct {
	gemm func(tA, tB gblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	symm func(s gblas.Side, ul gblas.Uplo, m, n int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	trmm func(s gblas.Side, ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, m, n int,
		alpha T, a []T, lda int, b []T, ldb int)
	trsm func(s gblas.Side, ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, m, n int,
		alpha T, a []T, lda int, b []T, ldb int)
	syrk  func(ul gblas.Uplo, tA gblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
	syr2k func(ul gblas.Uplo, tA gblas.Transpose, n, k int,
		alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemv func(tA gblas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	ger  func(m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int)
	trsv func(ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, n int, a []T, lda int, x []T, incX int)
	dot  func(n int, x []T, incX int, y []T, incY int) T
	axpy func(n int, alpha T, x []T, incX int, y []T, incY int)
	scal func(n int, alpha T, x []T, incX int)
	nrm2 func(n int, x []T, incX int) T
	swap func(n int, x []T, incX int, y []T, incY int)
}

func single(b gblas.Float32) routines[float32] {
	return routines[float32]{
		b.Sgemm, b.Ssymm, b.Strmm, b.Strsm, b.Ssyrk, b.Ssyr2k,
		b.Sgemv, b.Sger, b.Strsv, b.Sdot, b.Saxpy, b.Sscal, b.Snrm2, b.Sswap,
	}
}

func double(b gblas.Float64) routines[float64] {
	return routines[float64]{
		b.Dgemm, b.Dsymm, b.Dtrmm, b.Dtrsm, b.Dsyrk, b.Dsyr2k,
		b.Dgemv, b.Dger, b.Dtrsv, b.Ddot, b.Daxpy, b.Dscal, b.Dnrm2, b.Dswap,
	}
}

var (
	bothSides     = []gblas.Side{gblas.Left, gblas.Right}
	bothTriangles = []gblas.Uplo{gblas.Upper, gblas.Lower}
	bothWays      = []gblas.Transpose{gblas.NoTrans, gblas.Trans}
)

// pageAligned is a length that Go aligns to a page, so that no side's result alone straddles two.
const pageAligned = 1 << 14

// A blasSweep makes the forms of the routines in one precision.
type blasSweep[T kernel.Float] struct {
	ours, open, gonums routines[T]
	deviates           []T // which all operands share
	results            [3][]T
}

func blasRoutines() []routine {
	s := blasSweep[float32]{ours: single(blas.Gonum{}), open: openBLAS[float32](), gonums: single(gonum.Implementation{})}
	d := blasSweep[float64]{ours: double(blas.Gonum{}), open: openBLAS[float64](), gonums: double(gonum.Implementation{})}
	return slices.Concat(d.routines(), s.routines())
}

func (s *blasSweep[T]) routines() []routine {
	p := strings.ToUpper(prefix[T]())
	return []routine{
		{p + "gemm", allShapes, s.gemm},
		{p + "symm", allShapes, s.symm},
		{p + "trmm", allShapes, func(m, n int) []form { return s.triangular(m, n, false) }},
		{p + "trsm", allShapes, func(m, n int) []form { return s.triangular(m, n, true) }},
		{p + "syrk", allShapes, func(n, k int) []form { return s.rankUpdate(n, k, false) }},
		{p + "syr2k", allShapes, func(n, k int) []form { return s.rankUpdate(n, k, true) }},
		{p + "gemv", allShapes, s.gemv},
		{p + "ger", allShapes, s.ger},
		{p + "trsv", onlySquare, s.trsv},
		s.level1(p+"dot", func(r *routines[T], x, y []T) { y[0] = r.dot(len(x), x, 1, x, 1) }),
		s.level1(p+"axpy", func(r *routines[T], x, y []T) { r.axpy(len(x), 0.5, x, 1, y, 1) }),
		s.level1(p+"scal", func(r *routines[T], _, y []T) { r.scal(len(y), -1, y, 1) }),
		s.level1(p+"nrm2", func(r *routines[T], x, y []T) { y[0] = r.nrm2(len(x), x, 1) }),
		s.level1(p+"swap", func(r *routines[T], x, y []T) { r.swap(len(x), x, 1, y, 1) }),
	}
}

// operands returns n normal deviates for each of A, B and C. They are only to be read.
func (s *blasSweep[T]) operands(n int) (a, b, c []T) {
	step := (n + 63) / 64 * 64
	if len(s.deviates) < 3*step {
		s.deviates = normal[T](1, 3, step).Data
	}
	return s.deviates[:n], s.deviates[step:][:n], s.deviates[2*step:][:n]
}

// form returns the one in which each library updates its own copy of start.
func (s *blasSweep[T]) form(name string, start []T, do func(r *routines[T], result []T)) form {
	return form{name, 1e4 * simd.MulError[T](1), func() (sides [3]side) {
		for i, r := range []*routines[T]{&s.ours, &s.open, &s.gonums} {
			if len(s.results[i]) < len(start) {
				s.results[i] = make([]T, max(len(start), pageAligned))
			}
			result := s.results[i][:copy(s.results[i], start)]
			sides[i] = timedBy(sweepClocks[i], sweepSides[i], 1, result, func() error { do(r, result); return nil })
		}
		return sides
	}}
}

// gemm has an m×k matrix A, and a B that is as wide as either of A's sides.
func (s *blasSweep[T]) gemm(m, k int) (forms []form) {
	for _, n := range slices.Compact([]int{m, k}) {
		a, b, c := s.operands(max(m*k, k*n, m*n))
		for _, tA := range bothWays {
			for _, tB := range bothWays {
				lda, ldb := strideOf(tA, m, k), strideOf(tB, k, n)
				forms = append(forms, s.form(fmt.Sprintf("%c%c, n = %d", tA, tB, n), c[:m*n], func(r *routines[T], c []T) {
					r.gemm(tA, tB, m, n, k, 1, a, lda, b, ldb, 0, c, n)
				}))
			}
		}
	}
	return forms
}

// strideOf returns that of the matrix which is rows×cols once t is applied.
func strideOf(t gblas.Transpose, rows, cols int) int {
	if t == gblas.NoTrans {
		return cols
	}
	return rows
}

// orderOn returns the order of a square matrix on one side of an m×n matrix.
func orderOn(hand gblas.Side, m, n int) int {
	if hand == gblas.Left {
		return m
	}
	return n
}

func (s *blasSweep[T]) symm(m, n int) (forms []form) {
	a, b, c := s.operands(max(m, n) * max(m, n))
	for _, hand := range bothSides {
		for _, ul := range bothTriangles {
			forms = append(forms, s.form(fmt.Sprintf("%c%c", hand, ul), c[:m*n], func(r *routines[T], c []T) {
				r.symm(hand, ul, m, n, 1, a, orderOn(hand, m, n), b, n, 0, c, n)
			}))
		}
	}
	return forms
}

// dominant returns a square whose triangles are both well conditioned.
func (s *blasSweep[T]) dominant(n int) []T {
	deviates, _, _ := s.operands(n * n)
	a := make([]T, n*n)
	kernel.Rescale(a, deviates, 0, 1/T(n))
	for i := range n {
		a[i*n+i] += 2
	}
	return a
}

func (s *blasSweep[T]) triangular(m, n int, inverse bool) (forms []form) {
	_, b, _ := s.operands(m * n)
	for _, hand := range bothSides {
		order := orderOn(hand, m, n)
		a := s.dominant(order)
		for _, ul := range bothTriangles {
			for _, tA := range bothWays {
				forms = append(forms, s.form(fmt.Sprintf("%c%c%c", hand, ul, tA), b, func(r *routines[T], x []T) {
					copy(x, b)
					if inverse {
						r.trsm(hand, ul, tA, gblas.NonUnit, m, n, 1, a, order, x, n)
					} else {
						r.trmm(hand, ul, tA, gblas.NonUnit, m, n, 1, a, order, x, n)
					}
				}))
			}
		}
	}
	return forms
}

func (s *blasSweep[T]) rankUpdate(n, k int, twice bool) (forms []form) {
	a, b, c := s.operands(n * max(n, k))
	for _, ul := range bothTriangles {
		for _, tA := range bothWays {
			lda := strideOf(tA, n, k)
			forms = append(forms, s.form(fmt.Sprintf("%c%c", ul, tA), c[:n*n], func(r *routines[T], c []T) {
				if twice {
					r.syr2k(ul, tA, n, k, 1, a, lda, b, lda, 0, c, n)
				} else {
					r.syrk(ul, tA, n, k, 1, a, lda, 0, c, n)
				}
			}))
		}
	}
	return forms
}

func (s *blasSweep[T]) gemv(m, n int) (forms []form) {
	a, x, y := s.operands(m * n)
	for _, tA := range bothWays {
		forms = append(forms, s.form(fmt.Sprintf("%c", tA), y[:strideOf(tA, n, m)], func(r *routines[T], y []T) {
			r.gemv(tA, m, n, 1, a, n, x, 1, 0, y, 1)
		}))
	}
	return forms
}

func (s *blasSweep[T]) ger(m, n int) []form {
	x, y, a := s.operands(m * n)
	return []form{s.form("", a, func(r *routines[T], a []T) { r.ger(m, n, 0.5, x, 1, y, 1, a, n) })}
}

func (s *blasSweep[T]) trsv(_, n int) (forms []form) {
	a := s.dominant(n)
	_, b, _ := s.operands(n)
	for _, ul := range bothTriangles {
		for _, tA := range bothWays {
			for _, d := range []gblas.Diag{gblas.NonUnit, gblas.Unit} {
				forms = append(forms, s.form(fmt.Sprintf("%c%c%c", ul, tA, d), b, func(r *routines[T], x []T) {
					copy(x, b)
					r.trsv(ul, tA, d, n, a, n, x, 1)
				}))
			}
		}
	}
	return forms
}

// level1 returns a routine on two vectors, both of which it may write.
func (s *blasSweep[T]) level1(name string, do func(r *routines[T], x, y []T)) routine {
	return routine{name, onlySquare, func(_, n int) []form {
		both, _, _ := s.operands(2 * n)
		return []form{s.form("", both, func(r *routines[T], both []T) { do(r, both[:n], both[n:]) })}
	}}
}
