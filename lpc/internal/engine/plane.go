package engine

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// rankTolerance is the fraction of the largest eigenvalue below which an
// eigenvalue counts as zero.
const rankTolerance = 1e-10

// A plane minimises ½·γᵀAγ − bᵀγ on the plane Σγ = 1, for a positive
// semidefinite A, and takes the minimiser of least norm.
//
// The reflection I − β·wwᵀ, with w = 1 + √n·e₀, sends e₀ along the plane's
// normal. Its other columns Q are an orthonormal basis of the plane, so
//
//	γ = 1/n + Q(QᵀAQ)⁺Qᵀ(b − A·1/n).
type plane struct {
	matrix   blas.Matrix[float64] // A, which factor destroys
	root     float64              // √n
	beta     float64              // β
	gradient []float64            // A·1/n
	work     []float64

	cholesky blas.Matrix[float64] // of QᵀAQ, unless it is singular
	scratch  solve.Workspace[float64]
	singular bool
	whitener blas.Matrix[float64] // otherwise R, with RᵀR = (QᵀAQ)⁺
}

func newPlane(n int) plane {
	root := math.Sqrt(float64(n))
	return plane{
		matrix:   blas.NewMatrix[float64](n, n),
		root:     root,
		beta:     1 / (float64(n) + root),
		gradient: make([]float64, n),
		work:     make([]float64, n),
		cholesky: blas.NewMatrix[float64](n-1, n-1),
		scratch:  solve.NewWorkspace[float64](n - 1),
	}
}

// reflectionOf returns β·wᵀx, the multiple of w that the reflection takes from x.
func (p *plane) reflectionOf(x []float64) float64 { return p.beta * (fp.Sum(x) + p.root*x[0]) }

// factor prepares to minimise with the A in p.matrix. It allocates only if
// QᵀAQ is nearly singular.
func (p *plane) factor(ctx context.Context) error {
	a, n := p.matrix, p.matrix.Rows
	// (QᵀAQ)ᵢⱼ = Aᵢⱼ − yᵢ − yⱼ + β·wᵀy, where y = β·Aw and i, j ≥ 1.
	y := p.work
	for i := range y {
		y[i], p.gradient[i] = p.reflectionOf(a.Row(i)), fp.Sum(a.Row(i))/float64(n)
	}
	corner, trace := p.reflectionOf(y), 0.0
	for i := 1; i < n; i++ {
		row := a.Row(i)
		for j := 1; j < n; j++ {
			row[j] += corner - (y[i] + y[j])
		}
		trace += row[i]
	}

	// The trace exceeds every eigenvalue, so if the matrix stays definite with
	// that fraction of it taken off, none counts as zero.
	err := p.shiftedCholesky(ctx, rankTolerance*trace)
	if err == nil {
		err = p.shiftedCholesky(ctx, 0)
	}
	p.singular = errors.Is(err, solve.NotDefinite)
	if p.singular {
		return p.pseudoInvert(ctx)
	}
	return err
}

// shiftedCholesky factors QᵀAQ − shift·I.
func (p *plane) shiftedCholesky(ctx context.Context, shift float64) error {
	for i := range p.cholesky.Rows {
		copy(p.cholesky.Row(i), p.matrix.Row(i + 1)[1:])
		p.cholesky.Row(i)[i] -= shift
	}
	return p.scratch.Cholesky(ctx, p.cholesky)
}

func (p *plane) pseudoInvert(ctx context.Context) error {
	n := p.matrix.Rows
	reduced := blas.Matrix[float64]{Rows: n - 1, Cols: n - 1, Stride: n, Data: p.matrix.Data[n+1:]} // QᵀAQ
	values, vectors, err := solve.Eigen(ctx, reduced)
	for i, value := range values {
		if value > 0 && value >= rankTolerance*values[0] {
			floats.Scale(1/math.Sqrt(value), vectors.Row(i))
		} else {
			clear(vectors.Row(i))
		}
	}
	p.whitener = vectors
	return err
}

// minimize replaces b by the minimiser γ.
func (p *plane) minimize(b []float64) {
	floats.Sub(b, p.gradient)
	p.invert(b)
	floats.AddConst(1/float64(len(b)), b)
}

// invert replaces b by Q(QᵀAQ)⁺Qᵀb, the change that it makes to γ.
func (p *plane) invert(b []float64) {
	z := b[1:]
	floats.AddConst(-p.reflectionOf(b), z)
	if p.singular {
		white := p.work[1:]
		kernel.DotRows(white, z, p.whitener.Data, p.whitener.Stride)
		clear(z)
		for i, v := range white {
			kernel.Axpy(z, v, p.whitener.Row(i))
		}
	} else {
		solve.CholeskySolve(z, p.cholesky)
	}
	b[0] = 0
	shift := p.reflectionOf(b)
	floats.AddConst(-shift, b)
	b[0] -= p.root * shift
}
