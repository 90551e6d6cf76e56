package lapack

import (
	"context"
	"math"
	"slices"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/localcode/localcode/blas"
)

// Dsyev puts the eigenvalues of a symmetric matrix in w, in ascending order. If jobz is lapack.EVCompute, it
// replaces A with their orthonormal eigenvectors, as columns. Their signs may differ from gonum's. It returns
// false if the iteration does not converge. It also does if A is not finite, unless the call is left to gonum.
func (g Gonum) Dsyev(jobz lapack.EVJob, ul gblas.Uplo, n int, a []float64, lda int, w, work []float64, lwork int) bool {
	whole := matrix{n, n, lda, a}
	if !suitsDsyev(n) || !whole.valid() || len(w) < n || lwork < 3*n-1 || len(work) < lwork {
		return g.Implementation.Dsyev(jobz, ul, n, a, lda, w, work, lwork)
	}
	// A query checks the other arguments, and leaves the best lwork in work[0].
	g.Implementation.Dsyev(jobz, ul, n, a, lda, w, work, -1)
	return eigen(unlimited, ul, whole, w[:n], jobz == lapack.EVCompute) == nil
}

// Eigen is [Gonum.Dsyev] for a caller who may cancel it. It reads the upper triangle of a, and replaces a with the
// eigenvectors. It runs on the calling goroutine, and if ctx ends it returns ctx's error within O(n²) time.
// If a is not finite or the iteration does not converge, the error matches knn.ErrRange. It panics unless a is
// square, with a row for each value.
func Eigen(ctx context.Context, values []float64, a blas.Matrix[float64]) error {
	if !a.Valid() || a.Rows != len(values) || a.Cols != len(values) {
		panic("lapack: matrix is malformed or has the wrong shape")
	}
	if len(values) == 0 {
		return nil
	}
	return eigen(executor{ctx: ctx, serial: true}, gblas.Upper, matrix(a), values, true)
}

// eigen reduces A to tridiagonal form, forms the Q of that, and applies the rotations of the QR algorithm to it.
func eigen(ex executor, ul gblas.Uplo, a matrix, values []float64, wantVectors bool) error {
	n, kept := a.Rows, 2 // the reduction itself needs only the last two reflectors
	if wantVectors {
		kept = n
	}
	var work, v, small matrix
	size := padded(n)
	defer scratches.Put(getMatrices(shaped{&work, size, size}, shaped{&v, kept, size}, shaped{&small, 3, n}))
	t, tau := band{small.row(0), small.row(1)[:n-1]}, small.row(2)[:n-1]

	// The small elements of a graded matrix keep their digits if the reduction starts among the large ones.
	square, reversed := work.slice(0, n, 0, n), math.Abs(a.row(n - 1)[n-1]) > math.Abs(a.row(0)[0])
	clear(work.Data)
	square.setUpper(ul, a, reversed)
	exponent, finite := normalize(work)
	if !finite {
		return notFinite(values)
	}
	if err := tridiagonalize(ex.ctx, work, t, v, tau); err != nil {
		return err
	}
	method := symmetricQR{ex: ex, rotations: make([]rotation, n)}
	if wantVectors {
		if err := formBordered(ex, square, v, tau); err != nil {
			return err
		}
		method.vectors = getBasis(square)
		defer method.vectors.release()
	}
	if err := t.diagonalize(ex.ctx, &method); err != nil {
		return err
	}

	order := sortedOrder(t.d)
	for i, j := range order {
		values[i] = math.Ldexp(t.d[j], -exponent)
	}
	if wantVectors {
		method.vectors.vectorsTo(ex, square, order)
		for i := 0; reversed && i < n; i++ {
			slices.Reverse(square.row(i))
		}
		a.setTransposed(square)
	}
	return nil
}

// notFinite is the outcome for a matrix that is not finite.
func notFinite(values []float64) error {
	for i := range values {
		values[i] = math.NaN()
	}
	return errRange
}

// setUpper sets a to the upper triangle of the symmetric matrix that lies in a triangle of b, with zeros below.
// If reversed, its rows and columns are in the opposite order. What lies between the rows of a must be zeros.
func (a matrix) setUpper(ul gblas.Uplo, b matrix, reversed bool) {
	if (ul == gblas.Upper) == reversed {
		a.setTransposed(b)
	} else {
		a.set(b)
	}
	if reversed {
		slices.Reverse(a.Data[:(a.Rows-1)*a.Stride+a.Cols])
	}
	for i := range a.Rows {
		clear(a.row(i)[:i])
	}
}

// formBordered sets q to the product of the reflectors in the rows of v, which leave the first row alone.
func formBordered(ex executor, q, v matrix, tau []float64) error {
	n := q.Rows
	clear(q.row(0))
	q.setIdentityColumns(0, 1)
	return reflectors{v.slice(0, n-1, 1, n), tau, true}.form(ex, q.slice(1, n, 1, n))
}
