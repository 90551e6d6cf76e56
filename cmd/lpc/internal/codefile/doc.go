// Package codefile streams codes into files that other tools read: a dense npy
// array, a compressed sparse row matrix in SciPy's npz, or LIBSVM text.
//
// The number of rows need not be known in advance, and memory does not grow
// with it. The formats are described in docs/data-files.md.
package codefile
