package main

// #include "lapack.h"
import "C"

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// LAPACK has separate code for each triangle, and either may be the faster.
var triangles = []byte{'L', 'U'}

// sposvLoop solves the systems in the rows of a and b, which have no padding.
func sposvLoop(uplo byte, a, b blas.Matrix[float32]) side {
	x := make([]float32, len(b.Data))
	return fallible(fmt.Sprintf("`sposv` %c in a C loop", uplo), b.Rows, x, func() error {
		return unsolved(int(C.solve_each(C.char(uplo), C.int(b.Rows), C.int(b.Cols), floats(a.Data), floats(b.Data), floats(x))))
	})
}

// sposvWeights turns each row's s neighbours into its LPC-S weights. Like the
// coder, it builds the systems from tables and never reads the rows again.
func sposvWeights(uplo byte, coder *lpc.LPC[float32], s int, index []int64, sqDist []float32) side {
	anchors := coder.Anchors()
	m, rows := anchors.Rows, len(index)/s
	halfSqDist, edge, weight := make([]float32, m*m), make([]float32, m*m), make([]float32, len(index))
	for i := range m {
		for j := range m {
			halfSqDist[i*m+j] = float32(kernel.SqDist64(anchors.Row(i), anchors.Row(j)) / 2)
			edge[i*m+j] = float32(2 * coder.Lambda() * coder.Graph().Weight(i, j))
		}
	}
	return fallible(fmt.Sprintf("`sposv` %c", uplo), rows, weight, func() error {
		return unsolved(int(C.weigh_each(C.char(uplo), C.int(rows), C.int(s), C.int(m),
			(*C.int64_t)(&index[0]), floats(sqDist), floats(halfSqDist), floats(edge), floats(weight))))
	})
}

func unsolved(count int) error {
	if count > 0 {
		return fmt.Errorf("%d systems were not solved", count)
	}
	return nil
}
