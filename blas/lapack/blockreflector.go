package lapack

import (
	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// narrow is the most columns that take the reflectors of a block one by one. More repay the cost of joining them.
const narrow = 32

// A blockReflector is the product of a few reflectors, with room to apply it.
type blockReflector struct {
	tau     []float64
	vt      matrix    // the reflectors as padded rows, with their zeros and ones
	long    []float64 // room for V, or else for a narrow Cᵀ
	t, gram matrix
	w, tw   matrix // for Vᵀ·C and op(T)·Vᵀ·C
	scratch *matrix
}

// getBlockReflector returns room for a block of so many reflectors, which act on c. It chooses the block's width:
// a greater one makes faster products, but costs more to set up.
func getBlockReflector(count int, c matrix) (h blockReflector) {
	m, cols, k := c.Rows, c.Cols, 16
	if cols > 320 {
		k = 32
	}
	k = max(1, min(k, count))
	var long matrix
	size := min(cols, narrow) * scratchStride(m)
	if cols > narrow {
		size = max(size, m*k)
	}
	h.scratch = getMatrices(shaped{&h.vt, k, m}, shaped{&long, 1, size},
		shaped{&h.t, k, k}, shaped{&h.gram, k, k}, shaped{&h.w, k, cols}, shaped{&h.tw, k, cols})
	h.long = long.Data
	return h
}

func (h *blockReflector) width() int { return h.vt.Rows }

func (h *blockReflector) release() { scratches.Put(h.scratch) }

// sized returns the room for reflectors of order m, one for each tau.
func (h *blockReflector) sized(tau []float64, m int) blockReflector {
	part := *h
	part.tau, part.vt = tau, h.vt.slice(0, len(tau), 0, m)
	return part
}

// reflect applies reflector j to each of some padded rows.
func (h *blockReflector) reflect(j int, rows matrix) {
	if rows.Rows == 0 || h.tau[j] == 0 {
		return
	}
	from := j / block * block
	v := h.vt.Data[j*h.vt.Stride:][from:padded(h.vt.Cols)]
	if len(v) <= simd.Chunk {
		special.Reflect(rows.Data[from:], rows.Stride, rows.Rows, h.tau[j], v)
		return
	}
	for i := range rows.Rows {
		row := rows.Data[i*rows.Stride+from:][:len(v)]
		kernel.Axpy(row, -h.tau[j]*kernel.Dot(row, v), v)
	}
}

// apply multiplies c from the left by the product, or its transpose.
func (h *blockReflector) apply(ex executor, trans blas.Transpose, c matrix) {
	k := len(h.tau)
	if c.Cols <= narrow {
		ct := matrix{c.Cols, c.Rows, scratchStride(c.Rows), h.long}
		ct.setTransposed(c)
		ct.clearPadding()
		for i := range k {
			h.reflect(inTurn(trans, i, k), ct)
		}
		c.setTransposed(ct)
		return
	}
	v, w, tw := matrix{c.Rows, k, k, h.long}, h.w.slice(0, k, 0, c.Cols), h.tw.slice(0, k, 0, c.Cols)
	v.setTransposed(h.vt)
	ex.mul(w, h.vt, c, false)
	mulSerial(tw, h.join(trans, v), w, false)
	ex.mul(c, v, tw, true)
}

// join returns op(T), for the upper triangular T with which the product is I + V·T·Vᵀ. With G = Vᵀ·V, its rows are
//
//	tᵢ = −tau[i]·(eᵢ + Σⱼ Gᵢⱼ·tⱼ),  j > i.
func (h *blockReflector) join(trans blas.Transpose, v matrix) matrix {
	k := len(h.tau)
	t, gram := h.t.slice(0, k, 0, k), h.gram.slice(0, k, 0, k)
	mulSerial(gram, h.vt, v, false)
	for i := k - 1; i >= 0; i-- {
		below := t.slice(i+1, k, 0, k)
		kernel.MulMatrix(t.row(i), k, gram.row(i)[i+1:], k, below.Data, t.Stride, 1, k, below.Rows, -h.tau[i], false)
		t.row(i)[i] = -h.tau[i]
	}
	if trans == blas.NoTrans {
		return t
	}
	gram.setTransposed(t)
	return gram
}
