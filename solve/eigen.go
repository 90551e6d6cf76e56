package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

var errNoEigenvalues = fmt.Errorf("a matrix is %w: its eigenvalues cannot be found", check.ErrRange)

// Eigen returns the eigenvalues of the symmetric matrix a in descending order,
// and their orthonormal eigenvectors as the rows of a matrix. It reads both
// triangles of a, and destroys it. The error of an eigenvalue is a few roundoffs
// of the greatest. If a is not finite, or its eigenvalues overflow or do not
// converge, the error matches knn.ErrRange.
//
// It takes O(n³) time, which at an order of thousands is minutes. That is why it
// is not gonum's solver, which cannot be stopped: if ctx ends, Eigen returns ctx's
// error within O(n²).
func Eigen(ctx context.Context, a blas.Matrix[float64]) (values []float64, vectors blas.Matrix[float64], err error) {
	mustHaveShape(a, a.Rows, a.Rows)
	var largest float64
	for i := range a.Rows {
		largest = max(largest, slices.Max(a.Row(i)), -slices.Min(a.Row(i)))
	}
	if finite := largest <= math.MaxFloat64; !finite {
		return nil, vectors, errNoEigenvalues
	}
	// A power of two scales exactly, and keeps squares in range.
	_, exponent := math.Frexp(max(largest, fp.Tiny[float64]()))
	for i := range a.Rows {
		kernel.Rescale(a.Row(i), a.Row(i), 0, math.Ldexp(1, -exponent))
	}

	t, err := tridiagonalize(ctx, a)
	if err == nil {
		err = t.diagonalize(ctx)
	}
	if err != nil {
		return nil, vectors, err
	}
	t.sort()
	for i, v := range t.diagonal {
		if t.diagonal[i] = math.Ldexp(v, exponent); math.IsInf(t.diagonal[i], 0) {
			return nil, vectors, errNoEigenvalues
		}
	}
	return t.diagonal, t.basis, nil
}

// A tridiagonal is a symmetric matrix A as BᵀTB, with B orthogonal.
type tridiagonal struct {
	diagonal, below []float64 // of T; below[i] lies in row i
	basis           blas.Matrix[float64]
	work            []float64
}

// tridiagonalize clears one row of a after another, from the last, with
// Householder reflections I − vvᵀ. Each v stays in the row that it cleared.
func tridiagonalize(ctx context.Context, a blas.Matrix[float64]) (*tridiagonal, error) {
	n := a.Rows
	t := &tridiagonal{make([]float64, n), make([]float64, n), blas.NewMatrix[float64](n, n), make([]float64, n)}
	for i := n - 1; i > 0; i-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v, q := a.Row(i)[:i], t.work[:i]
		copy(q, v)
		if kernel.Normalize(v); kernel.Dot(v, v) == 0 {
			continue
		}
		sign := math.Copysign(1, v[i-1])
		t.below[i] = -sign * kernel.Dot(q, v)
		v[i-1] += sign
		kernel.Rescale(v, v, 0, 1/math.Sqrt(math.Abs(v[i-1])))

		// With q = Av − ½(vᵀAv)·v, reflecting both sides gives A − vqᵀ − qvᵀ.
		kernel.DotRows(q, v, a.Data, a.Stride)
		kernel.Axpy(q, -kernel.Dot(q, v)/2, v)
		for j := range i {
			kernel.Axpy(a.Row(j)[:i], -v[j], q)
			kernel.Axpy(a.Row(j)[:i], -q[j], v)
		}
	}
	for i := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v := a.Row(i)[:i]
		for j := range i {
			row := t.basis.Row(j)[:i]
			kernel.Axpy(row, -kernel.Dot(row, v), v)
		}
		t.diagonal[i], t.basis.Row(i)[i] = a.Row(i)[i], 1
	}
	return t, nil
}

// diagonalize applies QR steps to the last block of T that has not deflated.
func (t *tridiagonal) diagonalize(ctx context.Context) error {
	var negligible float64
	for i, d := range t.diagonal {
		negligible = max(negligible, fp.Roundoff[float64]()*(math.Abs(d)+math.Abs(t.below[i])))
	}
	for hi, steps := len(t.diagonal)-1, 0; hi > 0; {
		lo := hi
		for lo > 0 && math.Abs(t.below[lo]) > negligible {
			lo--
		}
		if lo == hi {
			hi--
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if steps++; steps > 30*len(t.diagonal) { // about two for each eigenvalue are usual
			return errNoEigenvalues
		}
		t.step(lo, hi)
	}
	return nil
}

// step takes a QR step on the rows lo to hi, with Wilkinson's shift. The first
// rotation raises a bulge beside the band, and the others chase it out.
func (t *tridiagonal) step(lo, hi int) {
	d, e := t.diagonal, t.below
	half := (d[hi-1] - d[hi]) / 2
	shift := d[hi] - e[hi]*e[hi]/(half+math.Copysign(math.Hypot(half, e[hi]), half))
	x, bulge := d[lo]-shift, e[lo+1]
	for k := lo; k < hi; k++ {
		r, c, s := math.Hypot(x, bulge), 1.0, 0.0
		if r >= fp.Tiny[float64]() {
			c, s = x/r, bulge/r
		}
		if k > lo {
			e[k] = r
		}
		gap := d[k+1] - d[k]
		moved := s * (s*gap + 2*c*e[k+1])
		d[k], d[k+1], e[k+1] = d[k]+moved, d[k+1]-moved, c*s*gap+(c-s)*(c+s)*e[k+1]
		if x = e[k+1]; k+1 < hi {
			bulge, e[k+2] = s*e[k+2], c*e[k+2]
		}
		t.rotate(t.basis.Row(k), t.basis.Row(k+1), c, s)
	}
}

// rotate sets x, y = c·x + s·y, c·y − s·x.
func (t *tridiagonal) rotate(x, y []float64, c, s float64) {
	copy(t.work, x)
	kernel.Rescale(x, x, 0, c)
	kernel.Axpy(x, s, y)
	kernel.Rescale(y, y, 0, c)
	kernel.Axpy(y, -s, t.work)
}

// sort puts the diagonal in descending order, and the basis with it.
func (t *tridiagonal) sort() {
	d := t.diagonal
	for i := range d {
		j := i + slices.Index(d[i:], slices.Max(d[i:]))
		d[i], d[j] = d[j], d[i]
		copy(t.work, t.basis.Row(i))
		copy(t.basis.Row(i), t.basis.Row(j))
		copy(t.basis.Row(j), t.work)
	}
}
