// Package kernel provides SIMD kernels for float32 and float64: dot products, squared distances,
// matrix products, top-k selection and small Cholesky factorisations. The rest of localcode is built
// on them.
//
// The functions take plain slices, with the destination first. Each checks its arguments, panics on
// misuse, allocates nothing and starts no goroutine. The stated error bounds hold apart from overflow
// and underflow. Their unit roundoff u is 2⁻²⁴ for float32 and 2⁻⁵³ for float64.
//
// # Vectors and matrices
//
// A matrix is a slice in row-major order, with a stride: row i begins at a[i*stride]. The stride is at
// least the number of columns. In a product, depth is the dimension that is summed over.
//
//   - Vectors: [Dot], [SqDist], [SqDist64], [Axpy], [Rescale], [Normalize].
//   - A vector and every row of a matrix: [DotRows], [DotRowsTwice], [SqDistRows], [MulRow].
//   - A vector and the rows that an index picks: [DotPicked], [AddRows], [SpreadRows].
//   - Matrices: [MulMatrix], [Transpose].
//
// # Lanes
//
// A problem of ten unknowns is too small to fill SIMD registers. So the other functions work on many
// small problems at once, one in each SIMD lane. There are [Lanes] of them, and the lane is always the
// innermost index:
//
//	vectors, called a panel:  p[k*lanes + lane]
//	n×n matrices:             a[(i*n + j)*lanes + lane]
//
// Comments write these as p[k][lane] and a[i][j][lane], and p[:n] is the first n elements of every
// lane. Each algorithm is the scalar one applied to whole vectors, so no lane affects another,
// whatever it holds.
//
//   - Into lanes: [PackPanel] for rows, [PackColumns] for columns. Out of them: [Transpose].
//   - Distances: [SqDistPanel], [SqDistPicked], [SqDistPickedLanes].
//   - Products: [MulPanel], [MulPanels].
//   - Top-k selection: [SmallestLanes], [Smallest], [MulAndSelect].
//   - Linear systems: [CholeskyLanes], [ShiftedCholeskyLanes], [SolveLanes], [SolveManyLanes].
//
// # Paths
//
// The work is done by generated assembly, or by its twin in portable Go. A process chooses one [Path] at
// start-up, and [Active] tells which. The assembly needs amd64 with AVX2 and FMA or with AVX-512, or
// else arm64, where most kernels use NEON and the others their twins. The paths agree up to rounding,
// and [SqDist64] gives the same bits on all of them.
//
// Starting a program with LOCALCODE_KERNEL=avx2 or LOCALCODE_KERNEL=portable in its environment rules
// out the paths above that one, as GODEBUG=cpu.avx2=off and the like do. Building with the purego tag
// leaves only the twins.
package kernel

// In the source, an exported Foo checks its arguments and splits long work, since the runtime cannot
// preempt assembly. It calls foo, which is generated in dispatch_*.go and chooses between the assembly
// and the twin fooGo. The generators are in the folder asm.
