// Package kernel provides the SIMD primitives of localcode, for float32 and
// float64 alike.
//
// Every function checks its arguments, panics on misuse, allocates nothing,
// and then runs either generated assembly or a portable twin. [Active] tells
// which. The assembly needs amd64, with AVX2 and FMA or with AVX-512, or else
// arm64, where the main kernels use NEON and the others their twins. Starting a
// program with LOCALCODE_KERNEL=avx2 or portable in its environment rules out the
// paths above that one, as GODEBUG=cpu.avx2=off and the like do. Building with the
// purego tag leaves only the twins. The paths agree up to rounding.
//
// # Vectors
//
// [Dot], [SqDist], [Axpy] and their relatives work on plain slices.
//
// # Lanes
//
// The other functions work on many small problems at once, one in each SIMD
// lane. There are [Lanes] of them, and the lane is always the innermost index:
//
//	vectors, called a panel:  p[k*lanes + lane]
//	n×n matrices:             a[(i*n + j)*lanes + lane]
//
// Comments write these as p[k][lane] and a[i][j][lane]. Each algorithm is the
// scalar one applied to whole vectors, so no lane affects another, whatever it
// holds. A tile of rows enters through [PackPanel] and leaves through [Transpose].
package kernel
