package lapack

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
)

// leastSquare is the least sum of squares that underflow leaves accurate.
const leastSquare = 0x1p-960

// householder finds the reflector I − tau·v·vᵀ that takes x to (beta, 0, …, 0), given the sum of the
// squares of x[1:]. It replaces x with v, whose first element is 1 and whose others are scale·x[1:]. A sum
// below [leastSquare] counts as zero.
func householder(x []float64, squares float64) (beta, tau, scale float64) {
	beta = x[0]
	if squares >= leastSquare {
		beta = -math.Copysign(math.Sqrt(x[0]*x[0]+squares), x[0])
		tau, scale = (beta-x[0])/beta, 1/(x[0]-beta)
	}
	kernel.Rescale(x, x, 0, scale)
	x[0] = 1
	return beta, tau, scale
}

func sumSquares(x []float64) float64 { return kernel.Dot(x, x) }

// reflectors is the orthogonal product Q = H₀·H₁⋯, where Hⱼ = I − tau[j]·vⱼ·vⱼᵀ. Element j of vⱼ is 1, those
// before it are 0, and those after it lie in v: in row j, or else in column j.
type reflectors struct {
	v      matrix
	tau    []float64
	inRows bool
}

func (q reflectors) order() int {
	if q.inRows {
		return q.v.Cols
	}
	return q.v.Rows
}

// form sets c to the first columns of Q. They may be where the reflectors lie, if those are columns.
func (q reflectors) form(ex executor, c matrix) error {
	c.setIdentityColumns(len(q.tau), c.Cols)
	return q.eachBlock(ex, blas.NoTrans, c.Cols, func(h *blockReflector, lo, hi int) {
		c.setIdentityColumns(lo, hi)
		h.apply(ex, blas.NoTrans, c.slice(lo, c.Rows, lo, c.Cols))
	})
}

// apply sets c = op(Q)·c.
func (q reflectors) apply(ex executor, trans blas.Transpose, c matrix) error {
	return q.eachBlock(ex, trans, c.Cols, func(h *blockReflector, lo, _ int) {
		h.apply(ex, trans, c.slice(lo, c.Rows, 0, c.Cols))
	})
}

// eachBlock passes blocks of the reflectors to do, in the order in which they act on op(Q)·C.
func (q reflectors) eachBlock(ex executor, trans blas.Transpose, cols int, do func(h *blockReflector, lo, hi int)) error {
	m, width := q.order(), blockWidth(cols)
	room := getBlockReflector(min(width, len(q.tau)), m, cols)
	defer room.release()
	blocks := (len(q.tau) + width - 1) / width
	for b := range blocks {
		if err := ex.ctx.Err(); err != nil {
			return err
		}
		lo := b * width
		if trans == blas.NoTrans {
			lo = (blocks - 1 - b) * width
		}
		hi := min(lo+width, len(q.tau))
		h := room.sized(hi-lo, m-lo)
		if q.inRows {
			h.vt.set(q.v.slice(lo, hi, lo, m))
		} else {
			h.vt.setTransposed(q.v.slice(lo, m, lo, hi))
		}
		h.complete(q.tau[lo:hi])
		do(&h, lo, hi)
	}
	return nil
}

// blockWidth returns the number of reflectors to join, for a matrix of so many columns. Wider blocks
// make faster products, but cost more to set up.
func blockWidth(cols int) int {
	if cols < 200 {
		return 16
	}
	return 32
}

// A blockReflector is a product of reflectors, in the form I + V·T·Vᵀ with T upper triangular.
type blockReflector struct {
	v, vt   matrix // V and Vᵀ, with their zeros and ones
	t, work matrix // T, and scratch of its size
	w, tw   matrix // for Vᵀ·C and op(T)·Vᵀ·C
	scratch *matrix
}

// getBlockReflector returns room for k reflectors of order m, which act on so many columns.
func getBlockReflector(k, m, cols int) (h blockReflector) {
	h.scratch = getMatrices(shaped{&h.v, m, k}, shaped{&h.vt, k, m},
		shaped{&h.t, k, k}, shaped{&h.work, k, k}, shaped{&h.w, k, cols}, shaped{&h.tw, k, cols})
	return h
}

func (h *blockReflector) release() { scratches.Put(h.scratch) }

// sized returns the room for k reflectors of order m.
func (h *blockReflector) sized(k, m int) blockReflector {
	return blockReflector{
		v: h.v.slice(0, m, 0, k), vt: h.vt.slice(0, k, 0, m),
		t: h.t.slice(0, k, 0, k), work: h.work.slice(0, k, 0, k), w: h.w, tw: h.tw,
	}
}

// complete finds the rest from what lies right of the diagonal of Vᵀ. With G = Vᵀ·V, the rows of T are
//
//	tᵢ = −tau[i]·(eᵢ + Σⱼ Gᵢⱼ·tⱼ),  j > i.
func (h *blockReflector) complete(tau []float64) {
	k := len(tau)
	for j := range k {
		clear(h.vt.row(j)[:j])
		h.vt.row(j)[j] = 1
	}
	h.v.setTransposed(h.vt)
	mulSerial(h.work, h.vt, h.v, false)
	for i := k - 1; i >= 0; i-- {
		row, below := h.t.row(i), h.t.slice(i+1, k, 0, k)
		kernel.MulMatrix(row, k, h.work.row(i)[i+1:], k, below.Data, below.Stride, 1, k, below.Rows, -tau[i], false)
		row[i] = -tau[i]
	}
}

// apply sets c += V·op(T)·Vᵀ·c.
func (h *blockReflector) apply(ex executor, trans blas.Transpose, c matrix) {
	t, w, tw := h.t, h.w.slice(0, h.t.Rows, 0, c.Cols), h.tw.slice(0, h.t.Rows, 0, c.Cols)
	if trans != blas.NoTrans {
		t = h.work
		t.setTransposed(h.t)
	}
	ex.mul(w, h.vt, c, false)
	mulSerial(tw, t, w, false)
	ex.mul(c, h.v, tw, true)
}
