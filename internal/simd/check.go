package simd

import (
	"math"
	"math/bits"

	"github.com/localcode/localcode/internal/fp"
)

// Messages of the panics on misuse.
const (
	BadLength = "kernel: slice has the wrong length"
	BadShape  = "kernel: size or stride out of range"
	BadIndex  = "kernel: index out of range"
)

// CheckRows panics unless a slice of length n holds rows×cols elements at the
// stride. No step can overflow.
func CheckRows(n, rows, cols, stride int) {
	if rows < 0 || cols < 0 || stride < cols {
		panic(BadShape)
	}
	if rows == 0 || cols == 0 {
		return
	}
	if high, low := bits.Mul(uint(rows-1), uint(stride)); n < cols || high != 0 || low > uint(n-cols) {
		panic(BadLength)
	}
}

// CheckLanes panics unless x holds at least rows×cols elements in each lane.
func CheckLanes[T fp.Float](x []T, rows, cols int) {
	high, groups := bits.Mul(uint(rows), uint(cols))
	if rows|cols < 0 || high != 0 || groups > uint(len(x)) || uint64(groups)*uint64(Lanes[T]()) > uint64(len(x)) {
		panic(BadLength)
	}
}

// CheckOrder panics unless a holds an n×n matrix in each lane, with n at most [MaxOrder].
func CheckOrder[T fp.Float](a []T, n int) {
	if n > MaxOrder {
		panic(BadShape)
	}
	CheckLanes(a, n, n)
}

// AllBelow reports whether 0 ≤ index[i] < n for every i. The length is a multiple of 4, as whole groups are.
func AllBelow(index []int32, n int) bool {
	var signs int32
	for last := int32(min(n-1, math.MaxInt32)); len(index) >= 4; index = index[4:] {
		a, b, c, d := index[0], index[1], index[2], index[3]
		signs |= a | b | c | d | (last - a) | (last - b) | (last - c) | (last - d)
	}
	return signs >= 0
}
