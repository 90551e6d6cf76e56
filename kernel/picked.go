package kernel

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
)

// SqDistPicked measures x against the k rows of a that a lane picks, given index
// and dst from that lane on:
//
//	dst[j][0] = ‖x − a[index[j][0]*stride:][:len(x)]‖²,  j < k.
func SqDistPicked[T Float](dst, x, a []T, stride int, index []int32, k int) {
	lanes, rows := Lanes[T](), uint32(0)
	simd.CheckRows(min(len(dst), len(index)), k, 1, lanes)
	for j := range k {
		rows = max(rows, uint32(index[j*lanes]))
	}
	if rows >= math.MaxInt32 {
		panic(simd.BadIndex)
	}
	simd.CheckRows(len(a), min(k, 1)*int(rows+1), len(x), stride)
	if len(x) > longRow {
		for j := 0; j < k*lanes; j += lanes {
			dst[j] = SqDist(x, a[int(index[j])*stride:][:len(x)])
		}
		return
	}
	for step := 5; k > step && int64(k)*int64(len(x)) > simd.Chunk; dst, index, k = dst[step*lanes:], index[step*lanes:], k-step {
		sqDistPicked(dst, x, a, stride, index, step)
	}
	sqDistPicked(dst, x, a, stride, index, k)
}

// SqDistPickedLanes is [SqDistPicked] for each of the first lanes, whose x are rows of a matrix. The index
// picks from so many rows of a, in every lane.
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
		if row := x[l*xStride:][:cols]; cols > longRow || int64(k)*int64(cols) > simd.Chunk {
			SqDistPicked(dst[l:], row, a, stride, index[l:], k)
		} else {
			sqDistPicked(dst[l:], row, a, stride, index[l:], k)
		}
	}
}

// AddRows adds Σ alpha[i]·a[index[i]*stride:][:len(y)] to y, in that order.
// The lengths of alpha and index must be equal, and y must not overlap a.
func AddRows[T Float](y, alpha, a []T, stride int, index []int32) {
	checkPicked(len(a), len(y), stride, index, len(alpha))
	if len(y) == 0 || len(index) == 0 {
		return
	}
	for strip := longRow / 4; len(y) > strip; y, a = y[strip:], a[strip:] {
		addStrip(y[:strip], alpha, a, stride, index)
	}
	addStrip(y, alpha, a, stride, index)
}

// SpreadRows adds alpha[i]·x to a[index[i]*stride:][:len(x)] for each i in order,
// which is the transpose of [AddRows]. It is fastest if the length of x is a multiple of 16.
func SpreadRows[T Float](a []T, stride int, index []int32, alpha, x []T) {
	checkPicked(len(a), len(x), stride, index, len(alpha))
	if len(x)%simd.Padding == 0 && int64(len(index))*int64(len(x)) <= simd.Chunk {
		spreadRows(a, stride, index, alpha, x)
		return
	}
	for i, row := range index {
		Axpy(a[int(row)*stride:][:len(x)], alpha[i], x)
	}
}

// DotPicked sets dst[i] to the dot product of x and a[index[i]*stride:][:len(x)].
func DotPicked[T Float](dst, x, a []T, stride int, index []int32) {
	checkPicked(len(a), len(x), stride, index, len(dst))
	if int64(len(index))*int64(len(x)) <= simd.Chunk {
		dotPicked(dst, x, a, stride, index)
		return
	}
	for i, row := range index {
		dst[i] = Dot(x, a[int(row)*stride:][:len(x)])
	}
}

// checkPicked panics unless the index has n elements, and each picks a row of cols
// elements from a slice of the given length.
func checkPicked(length, cols, stride int, index []int32, n int) {
	if n != len(index) {
		panic(simd.BadLength)
	}
	var last uint32
	for _, i := range index {
		last = max(last, uint32(i))
	}
	if last >= math.MaxInt32 {
		panic(simd.BadIndex)
	}
	simd.CheckRows(length, min(n, 1)*int(last+1), cols, stride)
}

func addStrip[T Float](y, alpha, a []T, stride int, index []int32) {
	for step := 64; len(index) > step && len(index) > simd.Chunk/len(y); alpha, index = alpha[step:], index[step:] {
		addRows(y, alpha[:step], a, stride, index[:step])
	}
	addRows(y, alpha, a, stride, index)
}

func sqDistPickedGo[T Float](dst, x, a []T, stride int, index []int32, k int) {
	for j := 0; j < k*Lanes[T](); j += Lanes[T]() {
		if dst[j] = 0; len(x) > 0 {
			dst[j] = sqDistGo(x, a[int(index[j])*stride:][:len(x)])
		}
	}
}

func addRowsGo[T Float](y, alpha, a []T, stride int, index []int32) {
	for i, row := range index {
		axpyGo(y, alpha[i], a[int(row)*stride:][:len(y)])
	}
}

func spreadRowsGo[T Float](a []T, stride int, index []int32, alpha, x []T) {
	for i := 0; i < len(index) && len(x) > 0; i++ {
		axpy(a[int(index[i])*stride:][:len(x)], alpha[i], x)
	}
}

func dotPickedGo[T Float](dst, x, a []T, stride int, index []int32) {
	clear(dst)
	for i := 0; i < len(index) && len(x) > 0; i++ {
		dst[i] = dot(x, a[int(index[i])*stride:][:len(x)])
	}
}
