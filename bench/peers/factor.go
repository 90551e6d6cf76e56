package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	fastlapack "github.com/localcode/localcode/blas/lapack"
)

// A factorization is a job for gonum's mat on an m×n matrix. The peer does what mat does: it copies its
// operands, and where mat takes a norm and estimates the condition, so does it.
type factorization struct {
	name    string
	sizes   [][2]int
	contest func(m, n int) contest
}

var factorizations = []factorization{
	{"Cholesky", squares(32, 50, 64, 100, 128, 200, 300, 1024), factorCholeskyContest},
	{"Solve, one column", squares(32, 50, 64, 100, 128, 200, 300, 1024), func(_, n int) contest {
		return solveContest(n, 1)
	}},
	{"Solve, a square", squares(32, 100, 300, 1024), solveContest},
	{"Inverse", squares(32, 100, 300, 1024), inverseContest},
	{"QR", squares(32, 100, 300, 1024), qrContest},
	{"EigenSym", squares(128, 256, 512, 784, 1024), eigenContest},
	{"SVD", append(squares(64, 500), [2]int{10000, 100}), svdContest},
}

func squares(orders ...int) (sizes [][2]int) {
	for _, n := range orders {
		sizes = append(sizes, [2]int{n, n})
	}
	return sizes
}

func factorRows() (rows []row) {
	for _, f := range factorizations {
		for _, size := range f.sizes {
			work := fmt.Sprintf("%s, %d×%d", f.name, size[0], size[1])
			rows = append(rows, contestRow(work, asSpeed, func(*lab) (contest, error) {
				return f.contest(size[0], size[1]), nil
			}))
		}
	}
	return rows
}

func factorCholeskyContest(_, n int) contest {
	var cholesky mat.Cholesky
	a := definite(n)
	c := contest{ours: inMat(func() []float64 { return upper(cholesky.RawU()) }, func() error {
		return succeeded(cholesky.Factorize(a))
	})}
	for _, uplo := range triangles {
		p := byColumns(a)
		u := func() []float64 {
			if uplo == 'L' {
				return upper(p.matrix().T())
			}
			return upper(p.matrix())
		}
		c.peers = append(c.peers, p.side(fmt.Sprintf("`dlansy`, `dpotrf`, `dpocon` %c", uplo), u, func() {
			norm := p.lansy(uplo)
			p.potrf(uplo)
			p.pocon(uplo, norm)
		}))
	}
	return c
}

func solveContest(n, columns int) contest {
	var x mat.Dense
	a, b := normalDense(1, n, n), normalDense(2, n, columns)
	lu, solution := byColumns(a), byColumns(b)
	peer := lu.side("`dlange`, `dgetrf`, `dgecon`, `dgetrs`", lazily(solution.matrix()), func() {
		factorLU(lu)
		solution.restore()
		lu.getrs(solution)
	})
	return contest{ours: inMat(lazily(&x), func() error { return x.Solve(a, b) }), peers: []side{peer}}
}

func factorLU(a *columnMajor) {
	norm := a.lange()
	a.getrf()
	a.gecon(norm)
}

func inverseContest(_, n int) contest {
	var x mat.Dense
	a := normalDense(1, n, n)
	p := byColumns(a)
	peer := p.side("`dlange`, `dgetrf`, `dgecon`, `dgetri`", lazily(p.matrix()), func() {
		factorLU(p)
		p.getri()
	})
	return contest{ours: inMat(lazily(&x), func() error { return x.Inverse(a) }), peers: []side{peer}}
}

func qrContest(_, n int) contest {
	var qr mat.QR
	a := normalDense(1, n, n)
	p := byColumns(a)
	peer := p.side("`dgeqrf`, `dtrcon`", func() []float64 { return upper(p.matrix()) }, func() {
		p.geqrf()
		p.trcon('U')
	})
	r := func() []float64 {
		var r mat.Dense
		qr.RTo(&r)
		return upper(&r)
	}
	return contest{ours: inMat(r, func() error { qr.Factorize(a); return nil }), peers: []side{peer}}
}

func eigenContest(_, n int) contest {
	var eigen mat.EigenSym
	a := symmetric(n)
	answer := func() []float64 { return spectrum(eigen.RawValues(), eigen.RawQ()) }
	ours := inMat(answer, func() error { return succeeded(eigen.Factorize(a, true)) })
	return contest{ours: ours, peers: []side{syevd(a, 'L'), syevd(a, 'U')}}
}

func syevd(a mat.Matrix, uplo byte) side {
	p := byColumns(a)
	answer := func() []float64 { return spectrum(p.values, p.matrix()) }
	return p.side(fmt.Sprintf("`dsyevd` %c", uplo), answer, func() { p.syevd(uplo) })
}

func svdContest(m, n int) contest {
	var svd mat.SVD
	a := normalDense(1, m, n)
	answer := func() []float64 {
		var u, v mat.Dense
		svd.UTo(&u)
		svd.VTo(&v)
		return spectrum(svd.Values(nil), &u, &v)
	}
	ours := inMat(answer, func() error { return succeeded(svd.Factorize(a, mat.SVDThin)) })
	return contest{ours: ours, peers: []side{gesdd(a)}}
}

func gesdd(a mat.Matrix) side {
	m, n := a.Dims()
	p, uT, v := byColumns(a), mat.NewDense(min(m, n), m, nil), mat.NewDense(n, min(m, n), nil)
	return p.side("`dgesdd`", func() []float64 { return spectrum(p.values, uT.T(), v) }, func() { p.gesdd(uT, v) })
}

func inMat(answer func() []float64, work func() error) side {
	return installing(blas.Gonum{}, fastlapack.Gonum{}, answering("mat", answer, work))
}

// installing gives gonum a BLAS and a LAPACK while s runs, and no longer, since other rows time gonum as it comes.
func installing(b gblas.Float64, l lapack.Float64, s side) side {
	run := s.run
	s.run = func(times int) (time.Duration, error) {
		defer blas64.Use(blas64.Implementation())
		defer lapack64.Use(fastlapack.Gonum{}.Implementation)
		blas64.Use(b)
		lapack64.Use(l)
		return run(times)
	}
	return s
}

func succeeded(ok bool) error {
	if !ok {
		return errors.New("the factorisation failed")
	}
	return nil
}

// elements lists those of a by rows.
func elements(a mat.Matrix) []float64 { return mat.DenseCopyOf(a).RawMatrix().Data }

func lazily(a mat.Matrix) func() []float64 { return func() []float64 { return elements(a) } }

// upper lists the elements of a square, with zeros below the diagonal.
func upper(a mat.Matrix) []float64 {
	n, _ := a.Dims()
	all := elements(a)
	for i := range n {
		clear(all[i*n:][:i])
	}
	return all
}

// spectrum lists the values, and the magnitudes in the vectors, whose signs are arbitrary.
func spectrum(values []float64, vectors ...mat.Matrix) []float64 {
	all := slices.Clone(values)
	for _, m := range vectors {
		for _, v := range elements(m) {
			all = append(all, math.Abs(v))
		}
	}
	return all
}

func normalDense(seed uint64, rows, cols int) *mat.Dense {
	return mat.NewDense(rows, cols, normal[float64](seed, rows, cols).Data)
}

// symmetric returns a matrix of normal deviates, with both triangles stored.
func symmetric(n int) *mat.SymDense {
	return mat.NewSymDense(n, elements(mat.NewSymDense(n, normal[float64](1, n, n).Data)))
}

// definite shifts the eigenvalues of [symmetric], which lie within about 2√n of zero.
func definite(n int) *mat.SymDense {
	a := symmetric(n)
	for i := range n {
		a.SetSym(i, i, a.At(i, i)+3*math.Sqrt(float64(n)))
	}
	return a
}
