package simd

import (
	"math/bits"
	"unsafe"

	"github.com/localcode/localcode/internal/fp"
)

// Limits of the kernels. The comments of package kernel state them as numbers.
const (
	MaxLanes  = 32   // the greatest value of [Lanes], for sizing arrays
	MaxOrder  = 64   // the greatest order of the coder's systems in lanes
	MaxSelect = 1024 // the most values that a top-k selection chooses from
	SumBlock  = 64   // the products that are summed before they join a result, which keeps the error bound small
	Padding   = 16   // elements that fill whole vectors on every path

	MaxFactorOrder = 128 // the greatest order of a Cholesky factorisation in lanes
)

// Lanes returns the number of lanes: the elements in two vectors, or in four of NEON's.
func Lanes[T fp.Float]() int {
	if Active >= AVX512 {
		return int(128 / unsafe.Sizeof(T(0)))
	}
	return int(64 / unsafe.Sizeof(T(0)))
}

// A LaneSet has bit l set if it holds lane l.
type LaneSet uint64

// FirstLanes returns the set of the lanes below n.
func FirstLanes(n int) LaneSet { return 1<<n - 1 }

// Has reports whether s holds a lane.
func (s LaneSet) Has(lane int) bool { return s>>lane&1 != 0 }

// All yields the lanes of s in ascending order.
func (s LaneSet) All(yield func(lane int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		continue
	}
}

// ChunkGroups is the most groups that one assembly call takes.
const ChunkGroups = Chunk / MaxLanes

// Group returns group i of x: element i of every lane.
func Group[T fp.Float](x []T, i int) []T { return x[i*Lanes[T]():][:Lanes[T]()] }

// Multiply sets x *= y in every lane.
func Multiply[T fp.Float](x, y []T) {
	for l := range x {
		x[l] *= y[l]
	}
}
