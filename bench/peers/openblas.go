package main

/*
#cgo pkg-config: openblas
#include <cblas.h>

static void nothing(void) {}
*/
import "C"

import (
	"unsafe"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// openBLASConfig returns OpenBLAS's version and the kernels that it chose.
func openBLASConfig() string { return C.GoString(C.openblas_get_config()) }

// emptyCall costs what any call to C does.
func emptyCall() { C.nothing() }

// openBLAS returns OpenBLAS's routines under gonum's signatures.
func openBLAS[T kernel.Float]() routines[T] {
	return routines[T]{
		gemm[T], symm[T], trmm[T], trsm[T], syrk[T], syr2k[T],
		gemv[T], ger[T], trsv[T], dot[T], axpy[T], scal[T], nrm2[T], swap[T],
	}
}

func gemm[T kernel.Float](tA, tB gblas.Transpose, m, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sgemm(C.CblasRowMajor, transpose(tA), transpose(tB), integer(m), integer(n), integer(k),
			C.float(alpha), floats(a), integer(lda), floats(b), integer(ldb), C.float(beta), floats(c), integer(ldc))
	} else {
		C.cblas_dgemm(C.CblasRowMajor, transpose(tA), transpose(tB), integer(m), integer(n), integer(k),
			C.double(alpha), doubles(a), integer(lda), doubles(b), integer(ldb), C.double(beta), doubles(c), integer(ldc))
	}
}

func symm[T kernel.Float](s gblas.Side, ul gblas.Uplo, m, n int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_ssymm(C.CblasRowMajor, hand(s), triangle(ul), integer(m), integer(n),
			C.float(alpha), floats(a), integer(lda), floats(b), integer(ldb), C.float(beta), floats(c), integer(ldc))
	} else {
		C.cblas_dsymm(C.CblasRowMajor, hand(s), triangle(ul), integer(m), integer(n),
			C.double(alpha), doubles(a), integer(lda), doubles(b), integer(ldb), C.double(beta), doubles(c), integer(ldc))
	}
}

func trmm[T kernel.Float](s gblas.Side, ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, m, n int,
	alpha T, a []T, lda int, b []T, ldb int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_strmm(C.CblasRowMajor, hand(s), triangle(ul), transpose(tA), diagonal(d), integer(m), integer(n),
			C.float(alpha), floats(a), integer(lda), floats(b), integer(ldb))
	} else {
		C.cblas_dtrmm(C.CblasRowMajor, hand(s), triangle(ul), transpose(tA), diagonal(d), integer(m), integer(n),
			C.double(alpha), doubles(a), integer(lda), doubles(b), integer(ldb))
	}
}

func trsm[T kernel.Float](s gblas.Side, ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, m, n int,
	alpha T, a []T, lda int, b []T, ldb int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_strsm(C.CblasRowMajor, hand(s), triangle(ul), transpose(tA), diagonal(d), integer(m), integer(n),
			C.float(alpha), floats(a), integer(lda), floats(b), integer(ldb))
	} else {
		C.cblas_dtrsm(C.CblasRowMajor, hand(s), triangle(ul), transpose(tA), diagonal(d), integer(m), integer(n),
			C.double(alpha), doubles(a), integer(lda), doubles(b), integer(ldb))
	}
}

func syrk[T kernel.Float](ul gblas.Uplo, tA gblas.Transpose, n, k int,
	alpha T, a []T, lda int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_ssyrk(C.CblasRowMajor, triangle(ul), transpose(tA), integer(n), integer(k),
			C.float(alpha), floats(a), integer(lda), C.float(beta), floats(c), integer(ldc))
	} else {
		C.cblas_dsyrk(C.CblasRowMajor, triangle(ul), transpose(tA), integer(n), integer(k),
			C.double(alpha), doubles(a), integer(lda), C.double(beta), doubles(c), integer(ldc))
	}
}

func syr2k[T kernel.Float](ul gblas.Uplo, tA gblas.Transpose, n, k int,
	alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_ssyr2k(C.CblasRowMajor, triangle(ul), transpose(tA), integer(n), integer(k),
			C.float(alpha), floats(a), integer(lda), floats(b), integer(ldb), C.float(beta), floats(c), integer(ldc))
	} else {
		C.cblas_dsyr2k(C.CblasRowMajor, triangle(ul), transpose(tA), integer(n), integer(k),
			C.double(alpha), doubles(a), integer(lda), doubles(b), integer(ldb), C.double(beta), doubles(c), integer(ldc))
	}
}

func gemv[T kernel.Float](tA gblas.Transpose, m, n int,
	alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sgemv(C.CblasRowMajor, transpose(tA), integer(m), integer(n),
			C.float(alpha), floats(a), integer(lda), floats(x), integer(incX), C.float(beta), floats(y), integer(incY))
	} else {
		C.cblas_dgemv(C.CblasRowMajor, transpose(tA), integer(m), integer(n),
			C.double(alpha), doubles(a), integer(lda), doubles(x), integer(incX), C.double(beta), doubles(y), integer(incY))
	}
}

func ger[T kernel.Float](m, n int, alpha T, x []T, incX int, y []T, incY int, a []T, lda int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sger(C.CblasRowMajor, integer(m), integer(n),
			C.float(alpha), floats(x), integer(incX), floats(y), integer(incY), floats(a), integer(lda))
	} else {
		C.cblas_dger(C.CblasRowMajor, integer(m), integer(n),
			C.double(alpha), doubles(x), integer(incX), doubles(y), integer(incY), doubles(a), integer(lda))
	}
}

func trsv[T kernel.Float](ul gblas.Uplo, tA gblas.Transpose, d gblas.Diag, n int, a []T, lda int, x []T, incX int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_strsv(C.CblasRowMajor, triangle(ul), transpose(tA), diagonal(d), integer(n),
			floats(a), integer(lda), floats(x), integer(incX))
	} else {
		C.cblas_dtrsv(C.CblasRowMajor, triangle(ul), transpose(tA), diagonal(d), integer(n),
			doubles(a), integer(lda), doubles(x), integer(incX))
	}
}

func dot[T kernel.Float](n int, x []T, incX int, y []T, incY int) T {
	if kernel.Bits[T]() == 32 {
		return T(C.cblas_sdot(integer(n), floats(x), integer(incX), floats(y), integer(incY)))
	}
	return T(C.cblas_ddot(integer(n), doubles(x), integer(incX), doubles(y), integer(incY)))
}

func axpy[T kernel.Float](n int, alpha T, x []T, incX int, y []T, incY int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_saxpy(integer(n), C.float(alpha), floats(x), integer(incX), floats(y), integer(incY))
	} else {
		C.cblas_daxpy(integer(n), C.double(alpha), doubles(x), integer(incX), doubles(y), integer(incY))
	}
}

func scal[T kernel.Float](n int, alpha T, x []T, incX int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sscal(integer(n), C.float(alpha), floats(x), integer(incX))
	} else {
		C.cblas_dscal(integer(n), C.double(alpha), doubles(x), integer(incX))
	}
}

func nrm2[T kernel.Float](n int, x []T, incX int) T {
	if kernel.Bits[T]() == 32 {
		return T(C.cblas_snrm2(integer(n), floats(x), integer(incX)))
	}
	return T(C.cblas_dnrm2(integer(n), doubles(x), integer(incX)))
}

func swap[T kernel.Float](n int, x []T, incX int, y []T, incY int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sswap(integer(n), floats(x), integer(incX), floats(y), integer(incY))
	} else {
		C.cblas_dswap(integer(n), doubles(x), integer(incX), doubles(y), integer(incY))
	}
}

func transpose(t gblas.Transpose) C.enum_CBLAS_TRANSPOSE {
	if t == gblas.NoTrans {
		return C.CblasNoTrans
	}
	return C.CblasTrans
}

func triangle(ul gblas.Uplo) C.enum_CBLAS_UPLO {
	if ul == gblas.Upper {
		return C.CblasUpper
	}
	return C.CblasLower
}

func hand(s gblas.Side) C.enum_CBLAS_SIDE {
	if s == gblas.Left {
		return C.CblasLeft
	}
	return C.CblasRight
}

func diagonal(d gblas.Diag) C.enum_CBLAS_DIAG {
	if d == gblas.Unit {
		return C.CblasUnit
	}
	return C.CblasNonUnit
}

func integer(n int) C.blasint { return C.blasint(n) }

func floats[T kernel.Float](x []T) *C.float   { return (*C.float)(unsafe.Pointer(&x[0])) }
func doubles[T kernel.Float](x []T) *C.double { return (*C.double)(unsafe.Pointer(&x[0])) }
