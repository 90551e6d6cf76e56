// Package solve solves symmetric positive definite systems by Cholesky
// factorisation: one at a time with [Cholesky], or many small ones at once,
// one in each SIMD lane, with a [Batch], which can keep their factors. A matrix
// that is not numerically positive definite is reported, never patched.
//
// A [Lasso] minimises a convex quadratic plus a weighted ℓ1 norm, by LARS or
// by feature-sign search. Its matrix may be singular.
//
// [Eigen] finds the eigenvalues and eigenvectors of any symmetric matrix.
//
// Misuse, such as a wrong size, panics.
package solve

const badShape = "solve: matrix is malformed or has the wrong shape"
