// Package lapack speeds up the factorisations behind gonum's mat: LU, Cholesky
// and QR, with the inverse and the estimates of condition. A program installs
// it beside the BLAS, which the rest of gonum's LAPACK calls:
//
//	blas64.Use(blas.Gonum{})
//	lapack64.Use(lapack.Gonum{})
//
// Gonum factorises a narrow panel of columns at a time, and a column of a
// row-major matrix takes a cache line for each element. The routines here halve
// the matrix recursively, so that nearly all the work is in large products, and
// factorise the remaining panels in a transposed copy.
//
// It is apart from package blas so that importing that does not link gonum's LAPACK.
package lapack
