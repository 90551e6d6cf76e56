// Package lpc writes a feature vector as a few weights on nearby anchors, by
// local Laplacian coding. Equation numbers are those of
//
//	J. Pang, L. Qin, C. Zhang, W. Zhang, Q. Huang and B. Yin, "Local Laplacian
//	coding from theoretical analysis of local coding schemes for locally linear
//	classification", IEEE Transactions on Cybernetics, 2015.
//
// # Codes
//
// Take M anchors, the columns of V, and the Laplacian L of a [Graph] that
// links each to its nearest others. The code γ of a row x minimises
//
//	½‖x − Vγ‖² + λ·γᵀLγ  subject to  Σγ = 1    (eq. 10).
//
// The first term asks the anchors to reconstruct x, and the second asks linked
// anchors for like weights. LPC uses all the anchors. LPC-S, the default, uses
// the s nearest to x and the subgraph on them (eq. 9). Nearness and ties are
// as in package knn.
//
// The paper solves (Ψ + 2λL)γ̃ = 1, with Ψᵢⱼ = (x − vᵢ)·(x − vⱼ), and divides
// by the sum (eq. 12). That matrix is singular whenever x is the mean of its
// anchors. This package eliminates the constraint instead, which gives the
// same code and is singular only where there are several minimisers. The code
// is then the one of least norm; eigenvalues on the plane Σγ = 1 below 1e-10 of
// the largest count as zero. No ridge is ever added.
//
// # Use
//
// [New] makes a coder from anchors, which package knn/kmeans can find. A coder
// is immutable and serves any number of goroutines, each with its own [Codes].
// Encoding allocates nothing, except for a row whose system is nearly singular.
//
// # Accuracy
//
// Let κ be the condition number of a row's system on the plane Σγ = 1. Up to
// κ = 1e5, each weight is within 1e-4·max(1, ‖γ‖∞) of the exact one in float32,
// and within 1e-9 of that scale in float64. Beyond that, the backward error is
// small. The coder estimates the error of every row, and redoes in float64
// those that the fast path cannot deliver.
//
// On one machine a batch gives a row the same bits whatever the rows beside it
// and the number of workers. [Coder.Encode] agrees within the tolerances above.
package lpc
