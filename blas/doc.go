// Package blas provides the row-major [Matrix] that localcode passes rows in,
// and products whose right-hand side is packed once and used many times.
//
// Like gonum, it panics on misuse. [Matrix.Valid] tells in advance whether a
// matrix is well formed.
package blas
