// Package kernel holds every SIMD primitive, with its portable twin and the bound
// on its rounding error. The public package of the same name offers those of
// general use, and explains lanes and paths.
//
// For LPC-S, a tile of rows enters through [PackPanel], meets its anchors in
// [MulPanel] or [ScreenPanel], goes on through [SmallestLanes], [GatherLanes],
// [EliminateLanes], [CholeskyLanes], [SolveLanes] and [RestoreLanes], and leaves
// through [Transpose].
package kernel
