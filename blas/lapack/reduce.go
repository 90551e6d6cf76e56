package lapack

import (
	"context"
	"math"

	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// The reductions here put off each step's update of the matrix until the next step's product with a
// vector, so that one pass over memory does both. Their kernels take whole blocks. So the matrix is padded
// with zeros, and each vector has zeros where the matrix is already reduced.
const block = special.VectorBlock

// padded returns n, rounded up to whole blocks.
func padded(n int) int { return (n + block - 1) / block * block }

// clearPadding puts zeros after each row of a scratch matrix, up to a whole block.
func (a matrix) clearPadding() {
	for i := 0; i < a.Rows && a.Cols%block != 0; i++ {
		clear(a.Data[i*a.Stride:][a.Cols:padded(a.Cols)])
	}
}

// normalize multiplies a by the power of two that takes its greatest magnitude near 2⁴⁰⁰, and returns the
// exponent. Sums of squares then cannot overflow, and [leastSquare] is far below roundoff. It reports
// whether a is finite.
func normalize(a matrix) (exponent int, finite bool) {
	var largest uint64 // magnitudes, and then NaNs, are in the order of their bits
	for i := range a.Rows {
		for _, v := range a.row(i) {
			largest = max(largest, math.Float64bits(v)<<1)
		}
	}
	magnitude := math.Float64frombits(largest >> 1)
	_, exponent = math.Frexp(magnitude)
	exponent = min(400-exponent, 1023)
	for i, factor := 0, math.Ldexp(1, exponent); i < a.Rows; i++ {
		kernel.Rescale(a.row(i), a.row(i), 0, factor)
	}
	return exponent, magnitude <= math.MaxFloat64
}

// tridiagonalize reduces a padded symmetric matrix to T = Qᵀ·A·Q, and destroys it. It reads the upper
// triangle. The reflectors of Q, which leaves the first row alone, go in the rows of v from column 1. If v
// has too few rows, it keeps the last.
//
// With p = tau·A·v and w = p − ½·tau·(pᵀv)·v, a reflection of both sides gives A − v·wᵀ − w·vᵀ.
func tridiagonalize(ctx context.Context, a matrix, t band, v matrix, tau []float64) error {
	for i := range a.Rows {
		for j := i / block * block; j < i; j++ {
			a.row(i)[j] = a.row(j)[i]
		}
	}
	vectors := getScratch(2, a.Cols)
	defer scratches.Put(vectors)
	n, w, next := len(t.d), vectors.row(0), vectors.row(1)
	clear(w)
	last := w // the reflector whose update is due
	for k := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		from, row := k/block*block, v.row(k%v.Rows)
		copy(row[from:], a.row(k)[from:])
		kernel.Axpy(row[from:], -last[k], w[from:])
		kernel.Axpy(row[from:], -w[k], last[from:])
		if t.d[k] = row[k]; k == n-1 {
			break
		}
		clear(row[from : k+1])
		t.e[k], tau[k], _ = householder(row[k+1:], sumSquares(row[k+2:]))
		if tau[k] == 0 && (k == 0 || tau[k-1] == 0) { // as in a matrix that is tridiagonal already
			last = w // which is zero
			continue
		}

		from = (k + 1) / block * block
		p, vk := next[from:], row[from:]
		special.UpdateSymv(p, a.Data[from*a.Stride+from:], a.Stride, last[from:], w[from:], vk)
		clear(next[from : k+1])
		kernel.Rescale(p, p, 0, tau[k])
		kernel.Axpy(p, -tau[k]/2*kernel.Dot(p, vk), vk)
		last, w, next = row, next, w
	}
	return nil
}

// consecutive holds the indices 0, 1, 2 and so on.
var consecutive = func() (index [8 * block]int32) {
	for i := range index {
		index[i] = int32(i)
	}
	return index
}()

// bidiagonalize reduces a padded square matrix to B = Qᵀ·A·P, and destroys it. The reflectors of Q go in
// the rows of u. Those of P, which leaves the first row alone, go in the rows of v from column 1.
//
// A reflection from the right gives A − z·vᵀ, with z = tau·A·v. The next one from the left subtracts u·yᵀ,
// with y = tau·(Aᵀu − (zᵀu)·v). Since u is a multiple of the first column of A − z·vᵀ, each row can add its
// share of Aᵀu as soon as its element of z is known, while it is still in the cache.
func bidiagonalize(a matrix, b band, u, v matrix, tauU, tauV []float64) {
	vectors := getScratch(5, a.Cols)
	defer scratches.Put(vectors)
	clear(vectors.Data[:vectors.Rows*vectors.Stride])
	y, z, nextY, nextZ, zeros := vectors.row(0), vectors.row(1), vectors.row(2), vectors.row(3), vectors.row(4)
	lastU, lastV, vk, tau := zeros, zeros, zeros, 0.0 // no reflection from the right comes before the first column
	for k, n := 0, len(b.d); ; k++ {
		from, uk := k/block*block, u.row(k%u.Rows)
		height := min(max(block, 3<<10/(a.Cols-from)/block*block), len(consecutive)) // rows that fit in the first cache
		clear(nextY[from:])
		var pivot float64
		for lo := from; lo < a.Rows; lo += height {
			hi := min(lo+height, a.Rows)
			rows := a.Data[lo*a.Stride+from:]
			special.UpdateGemv(nextZ[lo:hi], rows, a.Stride, z[lo:hi], lastV[from:], lastU[lo:hi], y[from:], vk[from:])
			for i := lo; i < hi; i++ {
				nextZ[i] *= tau
				uk[i] = a.Data[i*a.Stride+k] - nextZ[i]
			}
			if lo == from {
				pivot = uk[k]
				clear(uk[from : k+1])
			}
			kernel.AddRows(nextY[from:], uk[lo:hi], rows, a.Stride, consecutive[:hi-lo])
		}
		lastU, lastV, y, nextY, z, nextZ = uk, vk, nextY, y, nextZ, z

		var scale float64
		uk[k] = pivot
		b.d[k], tauU[k], scale = householder(uk[k:], sumSquares(uk[k+1:]))
		if k == n-1 {
			return
		}
		yk, row := y[from:], a.row(k)[from:]
		kernel.Rescale(yk, yk, 0, tauU[k]*scale)
		kernel.Axpy(yk, tauU[k], row)
		kernel.Axpy(yk, -tauU[k]*kernel.Dot(z[from:], uk[from:]), lastV[from:])

		vk = v.row(k % v.Rows)
		copy(vk[from:], row)
		kernel.Axpy(vk[from:], -z[k], lastV[from:])
		kernel.Axpy(vk[from:], -1, yk)
		clear(vk[from : k+1])
		b.e[k], tau, _ = householder(vk[k+1:], sumSquares(vk[k+2:]))
		tauV[k] = tau
	}
}
