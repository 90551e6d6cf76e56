// Package knn finds the exact k nearest points to a query, or all within
// a radius, by Euclidean distance, cosine or inner product.
//
// [New] returns an [Index], choosing between a flat one ([NewFlat]) and a tree
// ([NewVPTree]) by what suits the points. The choice affects only speed, because
// every index, precision and kernel path ranks by one rule: nearest first by
// [kernel.SqDist64], and the lower index first among equals.
//
// [NewCosine] and [NewInnerProduct] rank by their own sums in the same way.
//
// Computing that sum for every point would be slow. A search works with SIMD
// estimates and a bound on their error, the slack. It computes the exact sum only
// at a near tie: where two estimates are too close to prove which point is nearer.
//
// Results come row by row in [Neighbors]. [SearchAll] uses every core. [Index.Filter]
// restricts an index to some of its points. [PairwiseSqDist] gives all the distances between two sets.
//
// Bad data is an error, never a panic. It matches [ErrNotFinite], [ErrRange],
// [ErrShape] or [ErrSetting], and a [RowError] says where it is.
//
// # Implementation
//
// There are three indexes, each in the files that begin with its name:
//
//   - flat is brute force on points that fit in cache, such as a coder's anchors.
//   - scan skips most points by lower bounds. It serves many points, many neighbours or another metric.
//   - vptree is a vantage-point tree, for points of low intrinsic dimension.
//
// The file choose.go picks among them, by the costs in cost.go.
// Every search enters at searcher.go, with one query or a tile of them: one in
// each SIMD lane. To measure a distance is to sum it from differences, in the
// points' precision. That is slower than an estimate from a product, and closer.
package knn
