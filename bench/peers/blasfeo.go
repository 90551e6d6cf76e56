package main

/*
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "blasfeo.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

var errNoBLASFEO = errors.New("no BLASFEO: LPC_BLASFEO does not name its shared library")

// openBLASFEO loads the library, and describes it. BLASFEO is built for one
// instruction set, so it is the same at every level.
var openBLASFEO = sync.OnceValues(func() (string, error) {
	path := os.Getenv("LPC_BLASFEO")
	if path == "" {
		return "", errNoBLASFEO
	}
	path, err := filepath.EvalSymlinks(path) // to the name that has the version
	if err != nil {
		return "", fmt.Errorf("LPC_BLASFEO: %w", err)
	}
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var features [256]C.char
	if failure := C.open_blasfeo(name, &features[0]); failure != nil {
		return "", fmt.Errorf("LPC_BLASFEO: %s", C.GoString(failure))
	}
	built := strings.TrimSpace(C.GoString(&features[0]))
	return fmt.Sprintf("BLASFEO: %s, built for %s", filepath.Base(path), built), nil
})

// blasfeoFactorLoop packs and factors the symmetric matrices of order n in the rows of a, which has no padding.
// The factors stay in BLASFEO's own layout, unless unpack is set. The answer is their lower triangles.
func blasfeoFactorLoop[T kernel.Float](a blas.Matrix[T], n int, unpack bool) (side, error) {
	size, room, err := blasfeoRoom[T](n)
	if err != nil {
		return side{}, err
	}
	factors := a.Clone()
	factor := func(to unsafe.Pointer) { C.blasfeo_factor_each(size, C.int(a.Rows), C.int(n), first(a.Data), to, room) }
	name, to := "BLASFEO's pack and `potrf`", unsafe.Pointer(nil)
	if unpack {
		name, to = "BLASFEO's pack, `potrf` and unpack", first(factors.Data)
	}
	s := local(name, a.Rows, factors.Data, func() { factor(to) })
	s.answer = func() ([]float64, error) {
		factor(first(factors.Data))
		return lowerTriangles(factors, n, 1, n), nil
	}
	return s, nil
}

// lowerTriangles lists those of the n×n matrices in the rows of a. Element (i, j) of one is at i·down + j·across.
func lowerTriangles[T kernel.Float](a blas.Matrix[T], n, down, across int) (elements []float64) {
	for system := range a.Rows {
		for i := range n {
			for j := range i + 1 {
				elements = append(elements, float64(a.Row(system)[i*down+j*across]))
			}
		}
	}
	return elements
}

// blasfeoSolveLoop packs, factors and solves the systems in the rows of a and b, which have no padding.
func blasfeoSolveLoop[T kernel.Float](a, b blas.Matrix[T]) (side, error) {
	if kernel.Bits[T]() == 32 && b.Cols%8 >= 6 { // seen in 0.1.4.3, built for AVX2
		return side{}, errors.New("BLASFEO's strsv_ltn is wrong at orders of 6 or 7 modulo 8")
	}
	size, room, err := blasfeoRoom[T](b.Cols)
	x := make([]T, len(b.Data))
	return local("BLASFEO in a C loop", b.Rows, x, func() {
		C.blasfeo_solve_each(size, C.int(b.Rows), C.int(b.Cols), first(a.Data), first(b.Data), first(x), room)
	}), err
}

// blasfeoRoom returns the size of a T, and workspace for order n.
func blasfeoRoom[T kernel.Float](n int) (size C.int, room unsafe.Pointer, err error) {
	if _, err := openBLASFEO(); err != nil {
		return 0, nil, err
	}
	size = C.int(kernel.Bits[T]() / 8)
	return size, first(make([]byte, C.blasfeo_room(size, C.int(n)))), nil
}

func first[E any](x []E) unsafe.Pointer { return unsafe.Pointer(&x[0]) }
