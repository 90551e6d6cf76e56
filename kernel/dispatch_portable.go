//go:build !amd64 || purego

package kernel

const useAVX2 = false

func dot[T Float](x, y []T) T {
	return dotGo(x, y)
}

func sqDist[T Float](x, y []T) T {
	return sqDistGo(x, y)
}

func dotRows[T Float](dst, x, a []T, stride int) {
	dotRowsGo(dst, x, a, stride)
}

func dotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	dotRowsTwiceGo(dst0, dst1, x0, x1, a, stride)
}

func sqDistRows[T Float](dst, x, a []T, stride int) {
	sqDistRowsGo(dst, x, a, stride)
}

func axpy[T Float](y []T, alpha T, x []T) {
	axpyGo(y, alpha, x)
}

func addRows[T Float](y, alpha, a []T, stride int, index []int32) {
	addRowsGo(y, alpha, a, stride, index)
}

func rescale[T Float](dst, x []T, origin, factor T) {
	rescaleGo(dst, x, origin, factor)
}

func packPanel[T Float](panel, a []T, stride int, origin []T) {
	packPanelGo(panel, a, Lanes[T](), stride, origin)
}

func sqDistPanel[T Float](dst, x, panel []T) {
	sqDistPanelGo(dst, x, panel)
}

func mulPanel[T Float](c []T, cStride int, a []T, aStride int, panel []T, rows, depth int, add bool) {
	mulPanelGo(c, cStride, a, aStride, panel, rows, depth, add)
}

func smallestLanes[T Float](keys, values, floor []T, k, n int) {
	smallestLanesGo(keys, values, floor, k, n)
}

func choleskyLanes[T Float](a []T, n int) uint64 {
	return choleskyLanesGo(a, n)
}

func solveLanes[T Float](b, l []T, n int) {
	solveLanesGo(b, l, n)
}

func gatherLanes[T Float](a, largest, table []T, m int, index []int32, n int) {
	gatherLanesGo(a, largest, table, m, index, n)
}

func eliminateLanes[T Float](h, b, a, g, shift []T, n int) {
	eliminateLanesGo(h, b, a, g, shift, n)
}

func prefetch[E Float | int32]([]E) {}

func least[T Float](x []T) T {
	return leastGo(x)
}

func absSum[T Float](x []T) T {
	return absSumGo(x)
}

func reciprocal[T Float](dst, x []T, origin, factor T) {
	reciprocalGo(dst, x, origin, factor)
}

func exp[T Float](dst, x []T, origin, factor T) {
	expGo(dst, x, origin, factor)
}
