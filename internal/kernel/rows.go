package kernel

import "math"

// longRow is the length beyond which a few rows are too much for one assembly call.
const longRow = chunk / 8

// DotRows is documented in the public package.
func DotRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, false)
}

// DotRowsTwice is documented in the public package.
func DotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	if len(dst0) != len(dst1) || len(x0) != len(x1) {
		panic(badLength)
	}
	checkRows(len(a), len(dst0), len(x0), stride)
	if len(x0) == 0 || len(x0) > longRow {
		DotRows(dst0, x0, a, stride)
		DotRows(dst1, x1, a, stride)
		return
	}
	for step := 10; len(dst0) > step && len(dst0) > chunk/len(x0); dst0, dst1, a = dst0[step:], dst1[step:], a[step*stride:] {
		dotRowsTwice(dst0[:step], dst1[:step], x0, x1, a, stride)
	}
	dotRowsTwice(dst0, dst1, x0, x1, a, stride)
}

// SqDistRows is documented in the public package.
func SqDistRows[T Float](dst, x, a []T, stride int) {
	eachRowChunk(dst, x, a, stride, true)
}

func eachRowChunk[T Float](dst, x, a []T, stride int, distance bool) {
	checkRows(len(a), len(dst), len(x), stride)
	if len(x) == 0 {
		clear(dst)
		return
	}
	if len(x) > chunk {
		for i := range dst {
			dst[i] = sumChunks(x, a[i*stride:][:len(x)], distance)
		}
		return
	}
	step := len(dst)
	if len(dst)*len(x) > chunk { // it cannot exceed len(a)
		step = chunk / len(x)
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

// SqDistPicked is documented in the public package.
func SqDistPicked[T Float](dst, x, a []T, stride int, index []int32, k int) {
	lanes, rows := Lanes[T](), uint32(0)
	checkRows(min(len(dst), len(index)), k, 1, lanes)
	for j := range k {
		rows = max(rows, uint32(index[j*lanes]))
	}
	if rows >= math.MaxInt32 {
		panic(badIndex)
	}
	checkRows(len(a), min(k, 1)*int(rows+1), len(x), stride)
	if len(x) > longRow {
		for j := 0; j < k*lanes; j += lanes {
			dst[j] = SqDist(x, a[int(index[j])*stride:][:len(x)])
		}
		return
	}
	for step := 5; k > step && int64(k)*int64(len(x)) > chunk; dst, index, k = dst[step*lanes:], index[step*lanes:], k-step {
		sqDistPicked(dst, x, a, stride, index, step)
	}
	sqDistPicked(dst, x, a, stride, index, k)
}

// SqDistPickedLanes is [SqDistPicked] for each of the first lanes, whose x are rows of a matrix. The index
// picks from so many rows of a, in every lane.
func SqDistPickedLanes[T Float](dst, x []T, xStride, lanes int, a []T, stride, rows, cols int, index []int32, k int) {
	checkRows(len(x), lanes, cols, xStride)
	checkRows(len(a), rows, cols, stride)
	checkLanes(dst, k, 1)
	if lanes > Lanes[T]() || len(index) < k*Lanes[T]() {
		panic(badLength)
	}
	if !allBelow(index[:k*Lanes[T]()], rows) {
		panic(badIndex)
	}
	for l := 0; l < lanes && k > 0; l++ {
		if row := x[l*xStride:][:cols]; cols > longRow || int64(k)*int64(cols) > chunk {
			SqDistPicked(dst[l:], row, a, stride, index[l:], k)
		} else {
			sqDistPicked(dst[l:], row, a, stride, index[l:], k)
		}
	}
}

// allBelow reports whether every index of some lanes is from 0 up to n.
func allBelow(index []int32, n int) bool {
	var signs int32
	for last := int32(min(n-1, math.MaxInt32)); len(index) >= 4; index = index[4:] {
		a, b, c, d := index[0], index[1], index[2], index[3]
		signs |= a | b | c | d | (last - a) | (last - b) | (last - c) | (last - d)
	}
	return signs >= 0
}

// AddRows is documented in the public package.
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

// checkPicked panics unless the index has n elements, and each picks a row of cols
// elements from a slice of the given length.
func checkPicked(length, cols, stride int, index []int32, n int) {
	if n != len(index) {
		panic(badLength)
	}
	var last uint32
	for _, i := range index {
		last = max(last, uint32(i))
	}
	if last >= math.MaxInt32 {
		panic(badIndex)
	}
	checkRows(length, min(n, 1)*int(last+1), cols, stride)
}

func addStrip[T Float](y, alpha, a []T, stride int, index []int32) {
	for step := 64; len(index) > step && len(index) > chunk/len(y); alpha, index = alpha[step:], index[step:] {
		addRows(y, alpha[:step], a, stride, index[:step])
	}
	addRows(y, alpha, a, stride, index)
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
