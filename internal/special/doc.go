// Package special holds the kernels that serve one caller each, with their portable twins:
//
//	screen.go, coarse.go, ties.go  knn: distances in 16 and 8 bits, and near ties
//	system.go, single.go           the engine: the systems of LPC-S, in lanes and for one row
//	decay.go                       scheme: weights that fall with distance
//	descent.go                     training: interpolation in a table, and Adam
//	knots.go, clamp.go             transform: curves and clamps
//	sqnorm.go                      check: the quick test of a row
//
// Package kernel has the general ones, and explains lanes and paths.
package special
