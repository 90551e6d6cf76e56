package special

import "github.com/localcode/localcode/internal/simd"

// Reflect applies the reflector I − tau·v·vᵀ to each row of a matrix. The length of v is a positive
// multiple of [VectorBlock], and at most [simd.Chunk].
func Reflect(a []float64, stride, rows int, tau float64, v []float64) {
	if len(v) == 0 || len(v)%VectorBlock != 0 || len(v) > simd.Chunk {
		panic(simd.BadLength)
	}
	simd.CheckRows(len(a), rows, len(v), stride)
	for rows > 1 && rows*len(v) > simd.Chunk {
		step := simd.Chunk / len(v)
		reflectRows(a, stride, step, tau, v)
		a, rows = a[step*stride:], rows-step
	}
	reflectRows(a, stride, rows, tau, v)
}

func reflectRowsGo(a []float64, stride, rows int, tau float64, v []float64) {
	for i := range rows {
		row := a[i*stride:][:len(v)]
		var s0, s1, s2, s3 float64
		for x, y := row, v; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
			s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
		}
		w := tau * ((s0 + s1) + (s2 + s3))
		for j, vj := range v {
			row[j] -= w * vj
		}
	}
}
