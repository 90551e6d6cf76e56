// Package knn finds the exact k nearest points to a query, or all within
// a radius, by Euclidean distance, cosine or inner product.
//
// [New] returns an [Index], choosing between a scan ([NewFlat]) and a tree
// ([NewVPTree]) by what suits the points.
// The choice affects only speed, because every index,
// precision and kernel path ranks by one rule: nearest first by
// [kernel.SqDist64], and the lower index first among equals.
//
// [NewCosine] and [NewInnerProduct] rank by their own sums in the same way.
//
// Computing that sum for every point would be slow. A search works with SIMD
// estimates and a bound on their rounding error, and computes the sum only for
// points that the bound cannot tell apart.
//
// Results come row by row in [Neighbors]. [SearchAll] uses every core.
//
// Bad data is an error, never a panic. It matches [ErrNotFinite], [ErrRange],
// [ErrShape] or [ErrSetting], and a [RowError] says where it is.
package knn
