package main

import (
	"fmt"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// A layout is a way to ask OpenBLAS for the dot products of rows and anchors.
type layout string

const (
	asStored      layout = "NT"
	preTransposed layout = "NN"
	anchorsFirst  layout = "NT, anchors first" // which gives the transposed product
)

// bareProducts returns OpenBLAS's ways to multiply rows by anchorsᵀ. Blocks
// overwrite each other's results, which therefore stay in cache, and small
// ones reach the kernels that skip packing.
func bareProducts[T kernel.Float](rows, anchors blas.Matrix[T]) (variants []side) {
	product := make([]T, rows.Rows*anchors.Rows)
	for _, order := range []layout{asStored, preTransposed, anchorsFirst} {
		for _, block := range []int{6, 12, 32, 96, 192, 576, 1440} {
			if block < rows.Rows {
				variants = append(variants, bareProduct(product, rows, anchors, order, block))
			}
		}
		variants = append(variants, bareProduct(product, rows, anchors, order, rows.Rows))
	}
	return variants
}

func bareProduct[T kernel.Float](product []T, rows, anchors blas.Matrix[T], order layout, block int) side {
	name := fmt.Sprintf("`%sgemm` %s, %d rows a call", prefix[T](), order, block)
	m, dim, b := anchors.Rows, anchors.Cols, anchors
	if order == preTransposed {
		b = transposed(anchors)
	}
	return local(name, rows.Rows, product[:block*m], func() {
		for lo := 0; lo < rows.Rows; lo += block {
			n, a := min(block, rows.Rows-lo), rows.Data[lo*rows.Stride:]
			switch order {
			case asStored:
				gemm(gblas.NoTrans, gblas.Trans, n, m, dim, 1, a, rows.Stride, b.Data, b.Stride, 0, product, m)
			case preTransposed:
				gemm(gblas.NoTrans, gblas.NoTrans, n, m, dim, 1, a, rows.Stride, b.Data, b.Stride, 0, product, m)
			case anchorsFirst:
				gemm(gblas.NoTrans, gblas.Trans, m, n, dim, 1, b.Data, b.Stride, a, rows.Stride, 0, product, n)
			}
		}
	})
}

// prefix returns the letter that BLAS names a precision by.
func prefix[T kernel.Float]() string {
	if kernel.Bits[T]() == 32 {
		return "s"
	}
	return "d"
}

func transposed[T kernel.Float](m blas.Matrix[T]) blas.Matrix[T] {
	t := blas.NewMatrix[T](m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Row(j)[i] = v
		}
	}
	return t
}

// productFlops counts the operations of one row's product with the anchors.
func productFlops[T kernel.Float](anchors blas.Matrix[T]) float64 {
	return 2 * float64(anchors.Rows) * float64(anchors.Cols)
}
