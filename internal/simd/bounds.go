package simd

import (
	"math/bits"

	"github.com/localcode/localcode/internal/fp"
)

// The error bounds of package kernel, on which exact search and the engine rely. They hold on
// every path, apart from overflow and underflow.

// SqDistError bounds the relative error of a squared distance over n elements. Every path keeps at
// least four partial sums, and ten roundings cover the differences, the tail and the final additions.
func SqDistError[T fp.Float](n int) float64 { return float64(n/4+10) * fp.Roundoff[T]() }

// PairError is [SqDistError] for kernel.SqDist and kernel.Dot alone, which on amd64 keep two groups of partial sums.
func PairError[T fp.Float](n int) float64 {
	if Active < AVX2 {
		return SqDistError[T](n)
	}
	return min(SqDistError[T](n), float64(n/(2*Lanes[T]())+n/Chunk+14)*fp.Roundoff[T]())
}

// MulError bounds the error of an element of kernel.MulPanel, as a fraction of Σₖ |a[k]·panel[k]|.
func MulError[T fp.Float](depth int) float64 {
	return float64(min(depth, SumBlock)+depth/SumBlock+1) * fp.Roundoff[T]()
}

// KeyError bounds the relative difference between two normal magnitudes, out of n, that
// kernel.SmallestLanes puts in the wrong order.
func KeyError[T fp.Float](n int) float64 {
	return float64((PositionMask(n)+1)<<DroppedBits[T]()) * 2 * fp.Roundoff[T]()
}

// PositionMask returns the low bits of a sort key that hold a position below n.
func PositionMask(n int) int { return 1<<bits.Len(uint(max(n, MaxLanes)-1)) - 1 }

// DroppedBits is the number of bits that a magnitude loses to become a sort key, before its position
// takes more. AVX2 compares 64-bit keys as floats, and without two bits they are all finite.
func DroppedBits[T fp.Float]() int {
	if fp.Is32[T]() {
		return 0
	}
	return 2
}
