package special

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// offsetsStep is the number of elements that the assembly takes at a time.
const offsetsStep = 8

// AddOffsets computes sum += weight·(x − origin) in float64, and returns ‖x − origin‖². The lengths must be equal.
func AddOffsets[T fp.Float](sum []float64, x []T, origin []float64, weight float64) (sqLength float64) {
	if len(sum) != len(x) || len(origin) != len(x) {
		panic(simd.BadLength)
	}
	for len(x) >= offsetsStep {
		n := min(len(x), simd.Chunk) &^ (offsetsStep - 1)
		sqLength += addOffsets(sum, x[:n], origin, weight)
		sum, x, origin = sum[n:], x[n:], origin[n:]
	}
	return sqLength + addOffsetsGo(sum, x, origin, weight)
}

func addOffsetsGo[T fp.Float](sum []float64, x []T, origin []float64, weight float64) (sqLength float64) {
	for j, v := range x {
		offset := float64(v) - origin[j]
		sum[j] += weight * offset
		sqLength += offset * offset
	}
	return sqLength
}
