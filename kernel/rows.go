package kernel

import "github.com/localcode/localcode/internal/simd"

// longRow is the length beyond which a few rows are too much for one assembly call.
const longRow = simd.Chunk / 8

// fitsChunk reports whether one assembly call may read rows×cols elements.
func fitsChunk(rows, cols int) bool { return int64(rows)*int64(cols) <= simd.Chunk }

// DotRows multiplies a matrix of len(dst) rows by a vector:
//
//	dst[i] = Σⱼ a[i*stride+j]·x[j],  j < len(x).
func DotRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, false)
}

func dotRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = dotGo(x, a[i*stride:][:len(x)])
	}
}

// SqDistRows computes the squared distance from x to each of len(dst) rows of a matrix:
//
//	dst[i] = Σⱼ (x[j] − a[i*stride+j])²,  j < len(x).
func SqDistRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, true)
}

func sqDistRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = sqDistGo(x, a[i*stride:][:len(x)])
	}
}

// eachRowChunk is SqDistRows if distance is set, and otherwise DotRows.
func eachRowChunk[T Float](dst, x, a []T, stride int, distance bool) {
	simd.CheckRows(len(a), len(dst), len(x), stride)
	if len(x) == 0 {
		clear(dst)
		return
	}
	if len(x) > simd.Chunk {
		for i := range dst {
			dst[i] = sumChunks(x, a[i*stride:][:len(x)], distance)
		}
		return
	}
	step := len(dst)
	if !fitsChunk(len(dst), len(x)) {
		step = simd.Chunk / len(x)
	}
	for i := 0; i < len(dst); i += step {
		part := dst[i:min(i+step, len(dst))]
		if distance {
			sqDistRows(part, x, a[i*stride:], stride)
		} else {
			dotRows(part, x, a[i*stride:], stride)
		}
	}
}

// DotRowsTwice computes dst0 = A·x0 and dst1 = A·x1 as [DotRows] does, but reads the matrix only once.
// The two vectors must have one length, and so must the two results. Neither result depends on the
// other vector.
func DotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	if len(dst0) != len(dst1) || len(x0) != len(x1) {
		panic(simd.BadLength)
	}
	simd.CheckRows(len(a), len(dst0), len(x0), stride)
	if len(x0) == 0 || len(x0) > longRow {
		DotRows(dst0, x0, a, stride)
		DotRows(dst1, x1, a, stride)
		return
	}
	const step = 10 // rows in each call: whole blocks of the assembly
	for len(dst0) > step && !fitsChunk(len(dst0), len(x0)) {
		dotRowsTwice(dst0[:step], dst1[:step], x0, x1, a, stride)
		dst0, dst1, a = dst0[step:], dst1[step:], a[step*stride:]
	}
	dotRowsTwice(dst0, dst1, x0, x1, a, stride)
}

func dotRowsTwiceGo[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	dotRowsGo(dst0, x0, a, stride)
	dotRowsGo(dst1, x1, a, stride)
}
