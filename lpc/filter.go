package lpc

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// maxDecomposed is the greatest singular system that gets an eigendecomposition,
// which at MaxWidth would take minutes. A larger one is filtered instead, for
// the price of a Cholesky factor. With H = QᵀAQ, τ the eigenvalue below which
// one counts as zero, and S = τ(H + τI)⁻¹,
//
//	H⁺ ≈ (I − S³)²(I + S + S²)(H + τI)⁻¹.
//
// That takes an eigenvalue μ to (1 − s³)³/μ, where s = τ/(μ + τ): to 0 at μ = 0,
// and to 1/μ within a relative 3(τ/μ)³. So the cut at τ is gradual, not sharp.
const maxDecomposed = 1024

// factorFilter factors H + τI.
func (p *plane) factorFilter(ctx context.Context) error {
	p.tau = max(rankTolerance*p.largestEigenvalue(ctx), 1e-300) // H is 0 if the anchors are equal
	if !p.choleskyLess(ctx, -p.tau) {
		return cmp.Or(ctx.Err(), fmt.Errorf("the system is %w: it is lost in rounding error", ErrRange))
	}
	return nil
}

// largestEigenvalue estimates that of H by power iteration. Its size is enough.
func (p *plane) largestEigenvalue(ctx context.Context) (value float64) {
	n := p.matrix.Rows
	v, hv := make([]float64, n-1), p.work[1:]
	for i := range hv {
		hv[i] = math.Cos(float64(i) * float64(i)) // no pattern that anchors would share
	}
	for i := 0; i < 16 && ctx.Err() == nil; i++ {
		copy(v, hv)
		kernel.Normalize(v)
		kernel.DotRows(hv, v, p.matrix.Data[n+1:], n)
		value = kernel.Dot(v, hv)
	}
	return value
}

// filter replaces z by about H⁺z.
func (p *plane) filter(z []float64) {
	solve.CholeskySolve(z, p.cholesky)
	y := p.work[1:]
	copy(y, z)
	for range 2 {
		p.damp(y)
		kernel.Axpy(z, 1, y)
	}
	for range 2 {
		copy(y, z)
		for range 3 {
			p.damp(y)
		}
		kernel.Axpy(z, -1, y)
	}
}

// damp replaces y by Sy.
func (p *plane) damp(y []float64) {
	kernel.Rescale(y, y, 0, p.tau)
	solve.CholeskySolve(y, p.cholesky)
}
