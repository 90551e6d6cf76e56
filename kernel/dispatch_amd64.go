//go:build !purego

package kernel

import (
	"os"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

var useAVX2 = cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) && os.Getenv("LOCALCODE_KERNEL") != string(Portable)

// The calls below are direct because one through a func value would make its
// arguments escape to the heap.

func f32[T Float](x []T) *float32 { return (*float32)(unsafe.Pointer(unsafe.SliceData(x))) }
func f64[T Float](x []T) *float64 { return (*float64)(unsafe.Pointer(unsafe.SliceData(x))) }

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

func dot[T Float](x, y []T) T {
	switch {
	case !useAVX2:
		return dotGo(x, y)
	case is32[T]():
		return T(dotF32(f32(x), f32(y), len(x)))
	default:
		return T(dotF64(f64(x), f64(y), len(x)))
	}
}

func sqDist[T Float](x, y []T) T {
	switch {
	case !useAVX2:
		return sqDistGo(x, y)
	case is32[T]():
		return T(sqDistF32(f32(x), f32(y), len(x)))
	default:
		return T(sqDistF64(f64(x), f64(y), len(x)))
	}
}

func dotRows[T Float](dst, x, a []T, stride int) {
	switch {
	case !useAVX2:
		dotRowsGo(dst, x, a, stride)
	case is32[T]():
		dotRowsF32(f32(dst), f32(x), f32(a), len(dst), len(x), stride)
	default:
		dotRowsF64(f64(dst), f64(x), f64(a), len(dst), len(x), stride)
	}
}

func dotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	switch {
	case !useAVX2:
		dotRowsTwiceGo(dst0, dst1, x0, x1, a, stride)
	case is32[T]():
		dotRowsTwiceF32(f32(dst0), f32(dst1), f32(x0), f32(x1), f32(a), len(dst0), len(x0), stride)
	default:
		dotRowsTwiceF64(f64(dst0), f64(dst1), f64(x0), f64(x1), f64(a), len(dst0), len(x0), stride)
	}
}

func sqDistRows[T Float](dst, x, a []T, stride int) {
	switch {
	case !useAVX2:
		sqDistRowsGo(dst, x, a, stride)
	case is32[T]():
		sqDistRowsF32(f32(dst), f32(x), f32(a), len(dst), len(x), stride)
	default:
		sqDistRowsF64(f64(dst), f64(x), f64(a), len(dst), len(x), stride)
	}
}

func axpy[T Float](y []T, alpha T, x []T) {
	switch {
	case !useAVX2:
		axpyGo(y, alpha, x)
	case is32[T]():
		axpyF32(f32(y), float32(alpha), f32(x), len(x))
	default:
		axpyF64(f64(y), float64(alpha), f64(x), len(x))
	}
}

func addRows[T Float](y, alpha, a []T, stride int, index []int32) {
	switch {
	case !useAVX2:
		addRowsGo(y, alpha, a, stride, index)
	case is32[T]():
		addRowsF32(f32(y), f32(alpha), f32(a), unsafe.SliceData(index), len(index), len(y), stride)
	default:
		addRowsF64(f64(y), f64(alpha), f64(a), unsafe.SliceData(index), len(index), len(y), stride)
	}
}

func rescale[T Float](dst, x []T, origin, factor T) {
	switch {
	case !useAVX2:
		rescaleGo(dst, x, origin, factor)
	case is32[T]():
		rescaleF32(f32(dst), f32(x), float32(origin), float32(factor), len(x))
	default:
		rescaleF64(f64(dst), f64(x), float64(origin), float64(factor), len(x))
	}
}

func packPanel[T Float](panel, a []T, stride int, origin []T) {
	done := 0 // the assembly takes columns 16 bytes at a time
	switch {
	case !useAVX2:
	case is32[T]():
		done = len(origin) &^ 3
		packPanelF32(f32(panel), f32(a), f32(origin), done, stride)
	default:
		done = len(origin) &^ 1
		packPanelF64(f64(panel), f64(a), f64(origin), done, stride)
	}
	if done < len(origin) {
		packPanelGo(panel[done*Lanes[T]():], a[done:], Lanes[T](), stride, origin[done:])
	}
}

func sqDistPanel[T Float](dst, x, panel []T) {
	switch {
	case !useAVX2:
		sqDistPanelGo(dst, x, panel)
	case is32[T]():
		sqDistPanelF32(f32(dst), f32(x), f32(panel), len(x))
	default:
		sqDistPanelF64(f64(dst), f64(x), f64(panel), len(x))
	}
}

func mulPanel[T Float](c []T, cStride int, a []T, aStride int, panel []T, rows, depth int, add bool) {
	switch {
	case !useAVX2:
		mulPanelGo(c, cStride, a, aStride, panel, rows, depth, add)
	case is32[T]():
		mulPanelF32(f32(c), f32(a), f32(panel), rows, depth, cStride, aStride, flag(add))
	default:
		mulPanelF64(f64(c), f64(a), f64(panel), rows, depth, cStride, aStride, flag(add))
	}
}

func smallestLanes[T Float](keys, values, floor []T, k, n int) {
	switch {
	case !useAVX2:
		smallestLanesGo(keys, values, floor, k, n)
	case is32[T]():
		smallestLanesF32(f32(keys), f32(values), f32(floor), k, n)
	default:
		smallestLanesF64(f64(keys), f64(values), f64(floor), k, n)
	}
}

func choleskyLanes[T Float](a []T, n int) uint64 {
	switch {
	case !useAVX2:
		return choleskyLanesGo(a, n)
	case is32[T]():
		return choleskyLanesF32(f32(a), n, float32(relativePivot[T](n)), float32(Tiny[T]()))
	default:
		return choleskyLanesF64(f64(a), n, float64(relativePivot[T](n)), float64(Tiny[T]()))
	}
}

func solveLanes[T Float](b, l []T, n int) {
	switch {
	case !useAVX2:
		solveLanesGo(b, l, n)
	case is32[T]():
		solveLanesF32(f32(b), f32(l), n)
	default:
		solveLanesF64(f64(b), f64(l), n)
	}
}

func gatherLanes[T Float](a, largest, table []T, m int, index []int32, n int) {
	switch {
	case !useAVX2:
		gatherLanesGo(a, largest, table, m, index, n)
	case is32[T]():
		gatherLanesF32(f32(a), f32(largest), f32(table), unsafe.SliceData(index), n, m)
	default:
		gatherLanesF64(f64(a), f64(largest), f64(table), unsafe.SliceData(index), n, m)
	}
}

func eliminateLanes[T Float](h, b, a, g, shift []T, n int) {
	switch {
	case !useAVX2:
		eliminateLanesGo(h, b, a, g, shift, n)
	case is32[T]():
		eliminateLanesF32(f32(h), f32(b), f32(a), f32(g), f32(shift), n)
	default:
		eliminateLanesF64(f64(h), f64(b), f64(a), f64(g), f64(shift), n)
	}
}

func prefetch[E Float | int32](x []E) {
	if useAVX2 && len(x) > 0 {
		prefetchBytes((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(x[0])))
	}
}

func least[T Float](x []T) T {
	switch {
	case !useAVX2:
		return leastGo(x)
	case is32[T]():
		return T(leastF32(f32(x), len(x)))
	default:
		return T(leastF64(f64(x), len(x)))
	}
}

func absSum[T Float](x []T) T {
	switch {
	case !useAVX2:
		return absSumGo(x)
	case is32[T]():
		return T(absSumF32(f32(x), len(x)))
	default:
		return T(absSumF64(f64(x), len(x)))
	}
}

func reciprocal[T Float](dst, x []T, origin, factor T) {
	switch {
	case !useAVX2:
		reciprocalGo(dst, x, origin, factor)
	case is32[T]():
		reciprocalF32(f32(dst), f32(x), float32(origin), float32(factor), len(x))
	default:
		reciprocalF64(f64(dst), f64(x), float64(origin), float64(factor), len(x))
	}
}

func exp[T Float](dst, x []T, origin, factor T) {
	switch {
	case !useAVX2:
		expGo(dst, x, origin, factor)
	case is32[T]():
		expF32(f32(dst), f32(x), float32(origin), float32(factor), len(x))
	default:
		expF64(f64(dst), f64(x), float64(origin), float64(factor), len(x))
	}
}
