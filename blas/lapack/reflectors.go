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

// householderAtAnyScale is householder for an x whose squares may overflow or underflow.
func householderAtAnyScale(x []float64) (beta, tau float64) {
	if squares := sumSquares(x[1:]); squares >= leastSquare && x[0]*x[0]+squares <= math.MaxFloat64 {
		beta, tau, _ = householder(x, squares)
		return beta, tau
	}
	beta, tau = Gonum{}.Dlarfg(len(x), x[0], x[1:], 1)
	x[0] = 1
	return beta, tau
}

func sumSquares(x []float64) float64 { return kernel.Dot(x, x) }

// reflectors is the orthogonal product Q = H₀·H₁⋯, where Hⱼ = I − tau[j]·vⱼ·vⱼᵀ. Element j of vⱼ is 1, those
// before it are 0, and those after it lie in v: in row j, or else in column j.
type reflectors struct {
	v      matrix
	tau    []float64
	inRows bool
}

// form sets c to the first columns of Q. They may be where the reflectors lie, if those are columns.
func (q reflectors) form(ex executor, c matrix) error {
	c.setIdentityColumns(len(q.tau), c.Cols)
	room := getBlockReflector(len(q.tau), c)
	defer room.release()
	for b := q.blocks(&room) - 1; b >= 0; b-- {
		if err := ex.ctx.Err(); err != nil {
			return err
		}
		h, lo := q.load(&room, b), b*room.width()
		c.setIdentityColumns(lo, lo+len(h.tau))
		h.apply(ex, blas.NoTrans, c.slice(lo, c.Rows, lo, c.Cols))
	}
	return nil
}

// apply sets c = op(Q)·c.
func (q reflectors) apply(trans blas.Transpose, c matrix) {
	room := getBlockReflector(len(q.tau), c)
	defer room.release()
	for i := range q.blocks(&room) {
		b := inTurn(trans, i, q.blocks(&room))
		h := q.load(&room, b)
		h.apply(unlimited, trans, c.slice(b*room.width(), c.Rows, 0, c.Cols))
	}
}

// inTurn returns which of the n factors of Q is the i-th to act in op(Q)·C.
func inTurn(trans blas.Transpose, i, n int) int {
	if trans == blas.NoTrans {
		return n - 1 - i
	}
	return i
}

func (q reflectors) blocks(room *blockReflector) int {
	return (len(q.tau) + room.width() - 1) / room.width()
}

// load copies block b of the reflectors, without the rows that it leaves alone.
func (q reflectors) load(room *blockReflector, b int) (h blockReflector) {
	lo, hi := b*room.width(), min((b+1)*room.width(), len(q.tau))
	if q.inRows {
		h = room.sized(q.tau[lo:hi], q.v.Cols-lo)
		h.vt.set(q.v.slice(lo, hi, lo, q.v.Cols))
	} else {
		h = room.sized(q.tau[lo:hi], q.v.Rows-lo)
		h.vt.setTransposed(q.v.slice(lo, q.v.Rows, lo, hi))
	}
	h.vt.clearPadding()
	for j := range h.tau {
		clear(h.vt.row(j)[:j])
		h.vt.row(j)[j] = 1
	}
	return h
}
