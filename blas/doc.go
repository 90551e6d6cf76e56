// Package blas provides row-major matrices and fast products of them, for
// float32 and float64 alike.
//
// # For any gonum program
//
// [Gonum] is gonum's BLAS with its products and triangular solutions on the
// SIMD kernels of package kernel. Once it is installed, gonum's mat and lapack
// packages use it. The subpackage lapack adds faster factorisations:
//
//	blas64.Use(blas.Gonum{})
//	lapack64.Use(lapack.Gonum{})
//
// # For many products with one matrix
//
// A [Matrix] is the view that localcode passes rows in. [Pack] lays one out
// once, and [Mul] then multiplies by it on the calling goroutine, without
// allocating.
//
// Like gonum, the package panics on misuse. [Matrix.Valid] tells in advance
// whether a matrix is well formed.
package blas
