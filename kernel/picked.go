package kernel

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
)

// DotPicked computes the dot product of x with each row of a that the index picks:
//
//	dst[i] = Σⱼ a[index[i]*stride+j]·x[j],  j < len(x).
//
// The lengths of dst and index must be equal.
func DotPicked[T Float](dst, x, a []T, stride int, index []int32) {
	checkPicked(len(a), len(x), stride, index, len(dst))
	if fitsChunk(len(index), len(x)) {
		dotPicked(dst, x, a, stride, index)
		return
	}
	for i, row := range index {
		dst[i] = Dot(x, a[int(row)*stride:][:len(x)])
	}
}

func dotPickedGo[T Float](dst, x, a []T, stride int, index []int32) {
	clear(dst)
	for i := 0; i < len(index) && len(x) > 0; i++ {
		dst[i] = dot(x, a[int(index[i])*stride:][:len(x)])
	}
}

// AddRows adds a weighted sum of the rows of a that the index picks to y, in the order of the index:
//
//	y[j] += Σᵢ alpha[i]·a[index[i]*stride+j],  j < len(y).
//
// The lengths of alpha and index must be equal, and y must not overlap a.
func AddRows[T Float](y, alpha, a []T, stride int, index []int32) {
	checkPicked(len(a), len(y), stride, index, len(alpha))
	if len(y) == 0 || len(index) == 0 {
		return
	}
	if fitsChunk(len(index), len(y)) {
		addRows(y, alpha, a, stride, index)
		return
	}
	for strip := longRow / 4; len(y) > strip; y, a = y[strip:], a[strip:] {
		addStrip(y[:strip], alpha, a, stride, index)
	}
	addStrip(y, alpha, a, stride, index)
}

// addStrip is AddRows for a strip of columns. It gives a long index to the assembly in parts.
func addStrip[T Float](y, alpha, a []T, stride int, index []int32) {
	const step = 64
	for len(index) > step && !fitsChunk(len(index), len(y)) {
		addRows(y, alpha[:step], a, stride, index[:step])
		alpha, index = alpha[step:], index[step:]
	}
	addRows(y, alpha, a, stride, index)
}

func addRowsGo[T Float](y, alpha, a []T, stride int, index []int32) {
	for i, row := range index {
		axpyGo(y, alpha[i], a[int(row)*stride:][:len(y)])
	}
}

// SpreadRows adds a multiple of x to each row of a that the index picks, in the order of the index:
//
//	a[index[i]*stride+j] += alpha[i]·x[j],  j < len(x).
//
// It is the transpose of [AddRows]. The lengths of alpha and index must be equal, and x must not
// overlap a. It is fastest if the length of x is a multiple of 16.
func SpreadRows[T Float](a []T, stride int, index []int32, alpha, x []T) {
	checkPicked(len(a), len(x), stride, index, len(alpha))
	if len(x)%simd.Padding == 0 && fitsChunk(len(index), len(x)) {
		spreadRows(a, stride, index, alpha, x)
		return
	}
	for i, row := range index {
		Axpy(a[int(row)*stride:][:len(x)], alpha[i], x)
	}
}

// spreadRowsGo calls axpy, and dotPickedGo calls dot, so that they use NEON, which has no kernel for either.
func spreadRowsGo[T Float](a []T, stride int, index []int32, alpha, x []T) {
	for i := 0; i < len(index) && len(x) > 0; i++ {
		axpy(a[int(index[i])*stride:][:len(x)], alpha[i], x)
	}
}

// checkPicked panics unless the index has n elements, and each picks a row of cols
// elements from a slice of the given length.
func checkPicked(length, cols, stride int, index []int32, n int) {
	if n != len(index) {
		panic(simd.BadLength)
	}
	var last uint32
	// Each comparison with last waits for the one before, so take four at a time.
	for ; len(index) >= 4; index = index[4:] {
		last = max(last, max(max(uint32(index[0]), uint32(index[1])), max(uint32(index[2]), uint32(index[3]))))
	}
	for _, i := range index {
		last = max(last, uint32(i))
	}
	simd.CheckRows(length, rowsPicked(last, n), cols, stride)
}

// rowsPicked returns the rows that n indices need, given the greatest as unsigned. It panics if one is negative.
func rowsPicked(last uint32, n int) int {
	if last >= math.MaxInt32 {
		panic(simd.BadIndex)
	}
	return min(n, 1) * int(last+1)
}

// SqDistPicked computes the squared distance from x to each of k rows of a. Both index and dst are
// panels, of which it uses only lane 0:
//
//	dst[i][0] = Σⱼ (x[j] − a[index[i][0]*stride+j])²,  i < k, j < len(x).
//
// For lane l, such as one of the result of [SmallestLanes], pass dst[l:] and index[l:].
func SqDistPicked[T Float](dst, x, a []T, stride int, index []int32, k int) {
	lanes, last := Lanes[T](), uint32(0)
	simd.CheckRows(min(len(dst), len(index)), k, 1, lanes)
	for j := range k {
		last = max(last, uint32(index[j*lanes]))
	}
	simd.CheckRows(len(a), rowsPicked(last, k), len(x), stride)
	if len(x) > longRow {
		for j := 0; j < k*lanes; j += lanes {
			dst[j] = SqDist(x, a[int(index[j])*stride:][:len(x)])
		}
		return
	}
	const step = 5 // rows in each call: a whole block of the assembly
	for k > step && !fitsChunk(k, len(x)) {
		sqDistPicked(dst, x, a, stride, index, step)
		dst, index, k = dst[step*lanes:], index[step*lanes:], k-step
	}
	sqDistPicked(dst, x, a, stride, index, k)
}

func sqDistPickedGo[T Float](dst, x, a []T, stride int, index []int32, k int) {
	for j := 0; j < k*Lanes[T](); j += Lanes[T]() {
		if dst[j] = 0; len(x) > 0 {
			dst[j] = sqDistGo(x, a[int(index[j])*stride:][:len(x)])
		}
	}
}

// SqDistPickedLanes is [SqDistPicked] for several lanes, each with its own row of the matrix x:
//
//	dst[i][l] = Σⱼ (x[l*xStride+j] − a[index[i][l]*stride+j])²,  i < k, l < lanes, j < cols.
//
// The matrix a is rows×cols, and lanes is at most [Lanes]. Every element of index[:k] must be a row
// of a, in the unused lanes too.
func SqDistPickedLanes[T Float](dst, x []T, xStride, lanes int, a []T, stride, rows, cols int, index []int32, k int) {
	simd.CheckRows(len(x), lanes, cols, xStride)
	simd.CheckRows(len(a), rows, cols, stride)
	simd.CheckLanes(dst, k, 1)
	if lanes > Lanes[T]() || len(index) < k*Lanes[T]() {
		panic(simd.BadLength)
	}
	if !simd.AllBelow(index[:k*Lanes[T]()], rows) {
		panic(simd.BadIndex)
	}
	for l := 0; l < lanes && k > 0; l++ {
		if row := x[l*xStride:][:cols]; cols > longRow || !fitsChunk(k, cols) {
			SqDistPicked(dst[l:], row, a, stride, index[l:], k)
		} else {
			sqDistPicked(dst[l:], row, a, stride, index[l:], k)
		}
	}
}
