// Package engine does the work of every coder. Equation numbers are those of package lpc.
//
// A [Coder] checks shapes and takes rows a tile at a time: as many as there are SIMD lanes.
// Each tile goes to the scheme's [Encoder]. batch.go has that loop and the whole route of LPC-S:
//
//	find the neighbours   package knn, through [Search]
//	assemble the systems  assemble.go, with L from laplacian.go
//	solve them in lanes   solve.go, which also estimates their errors
//	redo doubtful rows    system64.go and plane.go, in float64
//
// A row is doubtful if its weights may miss the [Tolerance]. single.go is a shorter route
// for one row, and a [Tape] differentiates the codes. Full LPC is one affine map, in full.go.
//
// Package scheme builds its encoders on [NewProductEncoder], [NewNearestEncoder] and [ByRow].
// score.go applies a linear head to a code, for package llsvm and for the pipeline of a model.
package engine
