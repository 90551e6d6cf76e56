// Package lapack speeds up the factorisations behind gonum's mat: LU, Cholesky,
// QR, LQ, the symmetric eigenproblem and the SVD, with the inverse and the
// estimates of condition. A program installs it beside the BLAS, which the rest
// of gonum's LAPACK calls:
//
//	blas64.Use(blas.Gonum{})
//	lapack64.Use(lapack.Gonum{})
//
// Gonum factorises a narrow panel of columns at a time, and a column of a
// row-major matrix takes a cache line for each element. LU and QR here factorise
// their panels in a transposed copy, and do nearly all the rest in large products.
// Cholesky is that of package solve, whose kernel keeps its tiles in registers.
//
// The eigensolver and the SVD reduce a matrix to a band, with one pass over it
// for each step, and then use the QR algorithm, as gonum does. They save up its
// rotations, and apply several sweeps at once to vectors held in registers.
// [Eigen] is the eigensolver in a form that can be cancelled.
//
// It is apart from package blas so that importing that does not link gonum's LAPACK.
package lapack
