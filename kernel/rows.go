package kernel

import "github.com/localcode/localcode/internal/simd"

// longRow is the length beyond which a few rows are too much for one assembly call.
const longRow = simd.Chunk / 8

// DotRows sets dst[i] to the dot product of x and a[i*stride:][:len(x)].
func DotRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, false)
}

// DotRowsTwice is [DotRows] for two vectors of one length, and reads a only
// once. Neither result depends on the other vector.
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
	for step := 10; len(dst0) > step && len(dst0) > simd.Chunk/len(x0); dst0, dst1, a = dst0[step:], dst1[step:], a[step*stride:] {
		dotRowsTwice(dst0[:step], dst1[:step], x0, x1, a, stride)
	}
	dotRowsTwice(dst0, dst1, x0, x1, a, stride)
}

// SqDistRows sets dst[i] to the squared distance from x to
// a[i*stride:][:len(x)].
func SqDistRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, true)
}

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
	if len(dst)*len(x) > simd.Chunk { // it cannot exceed len(a)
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

func dotRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = dotGo(x, a[i*stride:][:len(x)])
	}
}

func dotRowsTwiceGo[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	dotRowsGo(dst0, x0, a, stride)
	dotRowsGo(dst1, x1, a, stride)
}

func sqDistRowsGo[T Float](dst, x, a []T, stride int) {
	for i := range dst {
		dst[i] = sqDistGo(x, a[i*stride:][:len(x)])
	}
}
