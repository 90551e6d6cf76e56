// Package kernel provides the SIMD primitives of localcode, for float32 and
// float64 alike.
//
// Every function checks its arguments, panics on misuse, allocates nothing,
// and then runs either generated assembly or a portable twin. [Active] tells
// which. The assembly needs amd64 with AVX2 and FMA. Building with the purego
// tag, or starting a program with LOCALCODE_KERNEL=portable in its
// environment, selects the twins. The two paths agree up to rounding.
//
// # Vectors
//
// [Dot], [SqDist], [Axpy] and their relatives work on plain slices.
//
// # Lanes
//
// The other functions work on many small problems at once, one in each SIMD
// lane. There are [Lanes] of them, 16 in float32 and 8 in float64, and the
// lane is always the innermost index:
//
//	vectors, called a panel:  p[k*lanes + lane]
//	n×n matrices:             a[(i*n + j)*lanes + lane]
//
// Comments write these as p[k][lane] and a[i][j][lane]. Each algorithm is the
// scalar one applied to whole vectors, so no lane affects another, whatever it
// holds. A tile of rows enters through [PackPanel], meets its anchors in
// [MulPanel], and goes on through [SmallestLanes], [GatherLanes],
// [EliminateLanes], [CholeskyLanes] and [SolveLanes] in that layout.
package kernel
