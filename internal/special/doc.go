// Package special holds the kernels that are too specialised to be public, with their portable twins.
// Most serve one caller:
//
//	quantize.go     knn: vectors rounded to 16-bit integers
//	int16.go        knn: products of those, which bound distances from below
//	int8.go         knn: the same with 8-bit points
//	block.go        knn: lower bounds for a block of points, tested against a threshold
//	box.go          knn: distances to the boxes around blocks
//	mask.go         knn: which of some bounds are within a limit
//	ties.go         knn: near ties among the distances
//	nearest.go      kmeans: the nearest centre to short rows
//	offsets.go      kmeans: the sums for a mean
//	system.go       the engine: the linear systems of LPC-S, in lanes
//	single.go       the engine and knn: the same steps for a single row
//	decay.go        scheme, softmax and knn: least values, and weights that fall with distance
//	interpolate.go  training: linear interpolation in a table, and its transpose
//	adam.go         training: a step of AdamW
//	knots.go        transform: the search among the knots of curves
//	clamp.go        transform: bounds on the elements of a row
//	substitute.go   blas: triangular solutions for many right-hand sides
//	cholesky.go     cholesky: the factorisation of a panel, and its copies
//	eliminate.go    lapack: a step of LU on a panel
//	magnitude.go    lapack: sums of magnitudes, and the search for a pivot
//	sqnorm.go       check: the quick test of a row's values
//	rotate.go       lapack: sweeps of plane rotations, for eigenvectors and singular vectors
//	reflect.go      lapack: a Householder reflection of rows
//	ranktwo.go      lapack: a step of the reductions to tridiagonal and bidiagonal form
//	prefetch.go     any caller that knows which memory comes next
//
// Package kernel has the general ones, and explains lanes, paths and twins.
package special
