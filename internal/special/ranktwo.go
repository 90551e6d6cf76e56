package special

import "github.com/localcode/localcode/internal/simd"

// VectorBlock divides the lengths of the vectors of [UpdateGemv], [UpdateSymv] and [Reflect].
const VectorBlock = 8

// UpdateGemv sets A −= p·xᵀ + q·yᵀ and then dst = A·v, in one pass over A.
func UpdateGemv(dst, a []float64, stride int, p, x, q, y, v []float64) {
	checkRankTwo(a, stride, dst, p, x, q, y, v)
	clear(dst)
	for i := 0; i < len(dst); i += VectorBlock {
		updateAndMul(dst[i:], a[i*stride:], stride, p[i:], x, q[i:], y, v, false)
	}
}

// UpdateSymv sets A −= y·xᵀ + x·yᵀ and then dst = A·v, in one pass over a symmetric A. It uses the
// blocks of order [VectorBlock] on the diagonal, and what lies above them.
func UpdateSymv(dst, a []float64, stride int, x, y, v []float64) {
	checkRankTwo(a, stride, dst, y, x, x, y, v)
	clear(dst)
	for i := 0; i < len(dst); i += VectorBlock {
		updateAndMul(dst[i:], a[i*stride+i:], stride, y[i:], x[i:], x[i:], y[i:], v[i:], true)
	}
}

func checkRankTwo(a []float64, stride int, dst, p, x, q, y, v []float64) {
	rows, cols := len(dst), len(v)
	if len(p) != rows || len(q) != rows || len(x) != cols || len(y) != cols || (rows|cols)%VectorBlock != 0 {
		panic(simd.BadLength)
	}
	simd.CheckRows(len(a), rows, cols, stride)
}

// updateAndMulGo updates one block of rows, and adds its share of the product to dst. If A is symmetric,
// the rows begin with a block of its diagonal, and the rest of them stands for its own transpose too.
func updateAndMulGo(dst, a []float64, stride int, p, x, q, y, v []float64, symmetric bool) {
	x, y = x[:len(v)], y[:len(v)]
	for i := 0; i < VectorBlock; i += 2 {
		row0, row1 := a[i*stride:][:len(v)], a[(i+1)*stride:][:len(v)]
		p0, p1, q0, q1 := p[i], p[i+1], q[i], q[i+1]
		var dot0, dot1 float64
		for j, vj := range v {
			a0, a1 := row0[j]-p0*x[j]-q0*y[j], row1[j]-p1*x[j]-q1*y[j]
			row0[j], row1[j] = a0, a1
			dot0 += a0 * vj
			dot1 += a1 * vj
			if symmetric && j >= VectorBlock {
				dst[j] += a0*v[i] + a1*v[i+1]
			}
		}
		dst[i] += dot0
		dst[i+1] += dot1
	}
}
