package special

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// NearTie is what [NearestLanes] gives where rounding leaves the nearest row in doubt.
const NearTie = -1

// NearestLanes sets index, for each lane of some consecutive panels, to the row of a rows×cols matrix
// that is nearest by [fp.SqDist64], or to [NearTie]. The values must be finite. The length of index is
// a multiple of the lanes, and the matrix has from 1 to [simd.Chunk] elements.
func NearestLanes[T fp.Float](index []int32, panels, a []T, stride, rows, cols int) {
	lanes := simd.Lanes[T]()
	if rows < 1 || cols < 1 || rows > simd.Chunk/cols || len(index)%lanes != 0 {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(a), rows, cols, stride)
	simd.CheckLanes(panels, len(index)/lanes, cols)
	for most := simd.Chunk / (rows * cols) * lanes; len(index) > 0; {
		n := min(len(index), most)
		nearestLanes(index[:n], panels, a, stride, rows, cols, nearTieRatio[T](cols), T(fp.Tiny[T]()))
		index, panels = index[n:], panels[n*cols:]
	}
}

// nearTieRatio is the ratio of two rounded squared distances that proves their order. Each has a relative
// error of at most (cols + 2)·u, here and in SqDist64. That makes four errors, and the margin is twice their sum.
func nearTieRatio[T fp.Float](cols int) T { return T(1 + 8*float64(cols+2)*fp.Roundoff[T]()) }

// nearestLanesGo takes it for a near tie unless the second least squared distance exceeds least·ratio + floor.
// The floor covers underflow.
func nearestLanesGo[T fp.Float](index []int32, panels, a []T, stride, rows, cols int, ratio, floor T) {
	lanes := simd.Lanes[T]()
	for first := 0; first < len(index); first += 4 {
		x := panels[first/lanes*lanes*cols+first%lanes:]
		inf := T(math.Inf(1))
		least, second := [4]T{inf, inf, inf, inf}, [4]T{inf, inf, inf, inf}
		for i := range rows {
			var s0, s1, s2, s3 T
			for j, v := range a[i*stride:][:cols] {
				x := x[j*lanes : j*lanes+4]
				d0, d1, d2, d3 := x[0]-v, x[1]-v, x[2]-v, x[3]-v
				s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
			}
			for l, sum := range [4]T{s0, s1, s2, s3} {
				if sum >= second[l] {
					continue
				}
				if second[l] = sum; sum < least[l] {
					least[l], second[l], index[first+l] = sum, least[l], int32(i)
				}
			}
		}
		for l := range least {
			if second[l] <= least[l]*ratio+floor {
				index[first+l] = NearTie
			}
		}
	}
}
