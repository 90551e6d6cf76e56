package special

import "github.com/localcode/localcode/internal/simd"

// BoxGroup is the number of boxes that lie side by side in the operand of [SqDistBoxes].
const BoxGroup = 32

// SqDistBoxes computes the squared distances from x to boxes whose sides are parallel to the axes. They
// come in whole groups. A group has, for each element of x, the boxes' lower ends and then their upper ends:
//
//	dst[i] = Σₖ (x[k] − min(max(x[k], lower[k][i]), upper[k][i]))².
//
// The relative error is at most (len(x) + 3)·u. It takes from 1 to 64 elements, and no NaN.
func SqDistBoxes(dst, x, boxes []float32) {
	if len(dst)%BoxGroup != 0 || len(x) < 1 || len(x) > simd.SumBlock {
		panic(simd.BadShape)
	}
	simd.CheckRows(len(boxes), len(dst), 2*len(x), 2*len(x))
	const chunk = simd.Chunk / simd.SumBlock
	for i := 0; i < len(dst); i += chunk {
		sqDistBoxes(dst[i:min(i+chunk, len(dst))], x, boxes[2*i*len(x):])
	}
}

func sqDistBoxesGo(dst, x, boxes []float32) {
	clear(dst)
	for ; len(dst) > 0; dst = dst[BoxGroup:] {
		for _, v := range x {
			for i, lower := range boxes[:BoxGroup] {
				gap := v - min(max(v, lower), boxes[BoxGroup+i])
				dst[i] += gap * gap
			}
			boxes = boxes[2*BoxGroup:]
		}
	}
}
