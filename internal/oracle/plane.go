package oracle

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Problem is eq. 10 for one row, in orthonormal coordinates z on the plane
// Σγ = 1: γ = 1/n + Qz is optimal where Hz = r. Unlike eq. 12, it covers
// singular systems. It needs at least two anchors.
type Problem struct {
	q, h *mat.Dense
	r    *mat.VecDense
	size float64 // of the terms that make up r
	row  float64 // its distance from the first anchor
	svd  mat.SVD
}

// Problem states eq. 10 for x on the given anchors.
func (o LPC) Problem(x []float64, index []int) *Problem {
	n, origin := len(index), o.Anchors.RawRowView(index[0])
	p := &Problem{q: helmert(n), h: new(mat.Dense), r: new(mat.VecDense)}
	offsets, a := o.system(index, origin)
	row := mat.NewVecDense(len(x), floats.SubTo(make([]float64, len(x)), x, origin))
	var b, atCenter mat.VecDense
	b.MulVec(offsets, row)
	atCenter.MulVec(a, mat.NewVecDense(n, slices.Repeat([]float64{1 / float64(n)}, n)))
	b.SubVec(&b, &atCenter)
	p.r.MulVec(p.q.T(), &b)
	p.h.Product(p.q.T(), a, p.q)
	p.row = row.Norm(2)
	p.size = offsets.Norm(2)*p.row + atCenter.Norm(2)
	if !p.svd.Factorize(p.h, mat.SVDThin) {
		panic("oracle: the SVD failed")
	}
	return p
}

// helmert returns n×(n−1) orthonormal columns that each sum to zero.
func helmert(n int) *mat.Dense {
	q := mat.NewDense(n, n-1, nil)
	for j := range n - 1 {
		c := 1 / math.Sqrt(float64((j+1)*(j+2)))
		for i := range j + 1 {
			q.Set(i, j, c)
		}
		q.Set(j+1, j, -float64(j+1)*c)
	}
	return q
}

// Minimizer returns the code of least norm, counting eigenvalues below 1e-10
// of the largest as zero. The condition number is that of the other
// eigenvalues, or +Inf if rounding could move one across that line.
func (p *Problem) Minimizer() (code []float64, condition float64) {
	n, _ := p.q.Dims()
	code = make([]float64, n)
	values, rank := p.svd.Values(nil), p.svd.Rank(1e-10)
	if rank > 0 {
		var z mat.VecDense
		p.svd.SolveVecTo(&z, p.r, rank)
		mat.NewVecDense(n, code).MulVec(p.q, &z)
		condition = values[0] / values[rank-1]
	}
	if rank != p.svd.Rank(1e-14) {
		condition = math.Inf(1)
	}
	floats.AddConst(1/float64(n), code)
	return code, condition
}

// BackwardError returns the relative change to the system that would make a code optimal.
// Eq. 10 is least squares with a matrix of norm √‖H‖, which scales the row's part in r.
func (p *Problem) BackwardError(code []float64) float64 {
	var z, residual mat.VecDense
	z.MulVec(p.q.T(), mat.NewVecDense(len(code), code))
	residual.MulVec(p.h, &z)
	residual.SubVec(&residual, p.r)
	norm := p.svd.Values(nil)[0]
	return residual.Norm(2) / (norm*floats.Norm(code, 2) + max(p.size, math.Sqrt(norm)*p.row))
}

// Sensitivity returns how far the minimiser, given as code, moves for each unit
// of backward error. It is about κ‖γ‖, and more for a row far off the anchors' span.
func (p *Problem) Sensitivity(code []float64) float64 {
	values, rank := p.svd.Values(nil), p.svd.Rank(1e-10)
	if rank == 0 {
		return 0
	}
	return values[0]/values[rank-1]*floats.Norm(code, 2) + p.size/values[rank-1]
}

// Condition returns κ, with no eigenvalue left out.
func (p *Problem) Condition() float64 { return p.svd.Cond() }
