package main

/*
#cgo pkg-config: openblas
#include <cblas.h>
*/
import "C"

import (
	"unsafe"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// openBLASConfig returns OpenBLAS's version and the kernels that it chose.
func openBLASConfig() string { return C.GoString(C.openblas_get_config()) }

// openBLAS returns OpenBLAS's routines under gonum's signatures.
func openBLAS[T kernel.Float]() routines[T] { return routines[T]{gemm[T], gemv[T], syrk[T]} }

func gemm[T kernel.Float](tA, tB gblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sgemm(C.CblasRowMajor, transpose(tA), transpose(tB), C.blasint(m), C.blasint(n), C.blasint(k),
			C.float(alpha), floats(a), C.blasint(lda), floats(b), C.blasint(ldb), C.float(beta), floats(c), C.blasint(ldc))
		return
	}
	C.cblas_dgemm(C.CblasRowMajor, transpose(tA), transpose(tB), C.blasint(m), C.blasint(n), C.blasint(k),
		C.double(alpha), doubles(a), C.blasint(lda), doubles(b), C.blasint(ldb), C.double(beta), doubles(c), C.blasint(ldc))
}

func gemv[T kernel.Float](tA gblas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_sgemv(C.CblasRowMajor, transpose(tA), C.blasint(m), C.blasint(n),
			C.float(alpha), floats(a), C.blasint(lda), floats(x), C.blasint(incX), C.float(beta), floats(y), C.blasint(incY))
		return
	}
	C.cblas_dgemv(C.CblasRowMajor, transpose(tA), C.blasint(m), C.blasint(n),
		C.double(alpha), doubles(a), C.blasint(lda), doubles(x), C.blasint(incX), C.double(beta), doubles(y), C.blasint(incY))
}

func syrk[T kernel.Float](ul gblas.Uplo, tA gblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int) {
	if kernel.Bits[T]() == 32 {
		C.cblas_ssyrk(C.CblasRowMajor, triangle(ul), transpose(tA), C.blasint(n), C.blasint(k),
			C.float(alpha), floats(a), C.blasint(lda), C.float(beta), floats(c), C.blasint(ldc))
		return
	}
	C.cblas_dsyrk(C.CblasRowMajor, triangle(ul), transpose(tA), C.blasint(n), C.blasint(k),
		C.double(alpha), doubles(a), C.blasint(lda), C.double(beta), doubles(c), C.blasint(ldc))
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

func floats[T kernel.Float](x []T) *C.float   { return (*C.float)(unsafe.Pointer(&x[0])) }
func doubles[T kernel.Float](x []T) *C.double { return (*C.double)(unsafe.Pointer(&x[0])) }
