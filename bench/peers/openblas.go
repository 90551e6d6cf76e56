// Package peers measures localcode beside OpenBLAS. It is a module of its own,
// so that its cgo reaches no user of the library. It needs OpenBLAS's headers
// (libopenblas-dev on Debian) and the data sets in LPC_DATA:
//
//	go test -C bench/peers -bench .
package peers

/*
#cgo pkg-config: openblas
#include <cblas.h>
*/
import "C"

import (
	"unsafe"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// useOneThread confines OpenBLAS to the calling thread, and returns its
// version and the kernels that it chose.
func useOneThread() (config string) {
	C.openblas_set_num_threads(1)
	return C.GoString(C.openblas_get_config())
}

// gemm sets c = a·bᵀ.
func gemm[T kernel.Float](c, a, b blas.Matrix[T]) {
	m, n, k := C.blasint(a.Rows), C.blasint(b.Rows), C.blasint(a.Cols)
	lda, ldb, ldc := C.blasint(a.Stride), C.blasint(b.Stride), C.blasint(c.Stride)
	pa, pb, pc := unsafe.Pointer(&a.Data[0]), unsafe.Pointer(&b.Data[0]), unsafe.Pointer(&c.Data[0])
	if kernel.Bits[T]() == 32 {
		C.cblas_sgemm(C.CblasRowMajor, C.CblasNoTrans, C.CblasTrans, m, n, k,
			1, (*C.float)(pa), lda, (*C.float)(pb), ldb, 0, (*C.float)(pc), ldc)
	} else {
		C.cblas_dgemm(C.CblasRowMajor, C.CblasNoTrans, C.CblasTrans, m, n, k,
			1, (*C.double)(pa), lda, (*C.double)(pb), ldb, 0, (*C.double)(pc), ldc)
	}
}
