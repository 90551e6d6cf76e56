package kernel

import (
	"iter"
	"math/bits"
	"unsafe"
)

// MaxLanes is the greatest value of [Lanes], for sizing arrays.
const MaxLanes = 32

// Lanes returns the number of problems that the lane kernels work on at once.
// It depends on the [Active] path, and is a power of two, at least 8.
func Lanes[T Float]() int { return int(groupBytes() / unsafe.Sizeof(T(0))) }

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

// checkLanes panics unless x holds at least rows×cols elements in each lane.
func checkLanes[T Float](x []T, rows, cols int) {
	high, groups := bits.Mul(uint(rows), uint(cols))
	if rows|cols < 0 || high != 0 || groups > uint(len(x)) || uint64(groups)*uint64(Lanes[T]()) > uint64(len(x)) {
		panic(badLength)
	}
}

// partGroups is the most elements of each lane that one assembly call takes.
const partGroups = chunk / MaxLanes

// parts yields x[:n] in parts for an assembly call each, with their lengths.
func parts[T Float](x []T, n int) iter.Seq2[[]T, int] {
	return func(yield func([]T, int) bool) {
		for i := 0; i < n && yield(x[i*Lanes[T]():], min(partGroups, n-i)); i += partGroups {
			continue
		}
	}
}

// group returns element i of every lane.
func group[T Float](x []T, i int) []T { return x[i*Lanes[T]():][:Lanes[T]()] }
