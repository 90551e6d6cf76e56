package lapack_test

import (
	"fmt"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	glapack "gonum.org/v1/gonum/lapack"

	"github.com/localcode/localcode/blas/lapack"
	"github.com/localcode/localcode/testkit"
)

// orthogonal factorises A by QR, or by LQ if it is wide. It gives the factors, both products of Q with so many
// columns, and as much of Q as fits in A, from all the reflectors and from half of them.
func orthogonal(cols int) func(glapack.Float64, dense) outcome {
	return func(l glapack.Float64, a dense) outcome {
		factor, multiply, form := l.Dgeqrf, l.Dormqr, l.Dorgqr
		if a.m < a.n {
			factor, multiply, form = l.Dgelqf, l.Dormlq, l.Dorglq
		}
		k, order := min(a.m, a.n), max(a.m, a.n)
		tau, work := make([]float64, k), make([]float64, k+cols)
		factor(a.m, a.n, a.data, a.stride, tau, work, len(work))
		values := slices.Concat(tau, a.data)
		for i, trans := range []gblas.Transpose{gblas.NoTrans, gblas.Trans} {
			c, q, used := normal(order, cols), slices.Clone(a.data), k/(i+1)
			multiply(gblas.Left, trans, c.m, c.n, k, a.data, a.stride, tau, c.data, c.stride, work, len(work))
			form(a.m, a.n, used, q, a.stride, tau[:used], work, len(work))
			values = slices.Concat(values, c.data, q)
		}
		return outcome{true, nil, values}
	}
}

func TestReflectorsAreGonums(t *testing.T) {
	lapack.Eager(t)
	cases := [][3]int{{7, 4, 1}, {17, 16, 32}, {50, 49, 33}, {70, 3, 40}, {350, 340, 330}, {1<<17 + 5, 2, 1}}
	for _, c := range cases[:testkit.Size(len(cases), 4)] {
		agree(t, "QR", normal(c[0], c[1]), 1e-10, orthogonal(c[2]))
		agree(t, "LQ", normal(c[1], c[0]), 1e-10, orthogonal(c[2]))
	}
}

// A panic, and the answer to a query, must be gonum's.
func TestReflectorsPanicAsGonums(t *testing.T) {
	lapack.Eager(t)
	const size = 6
	rng, seen := testkit.Rand(4), map[string]bool{}
	for range testkit.Size(2000, 700) {
		m, n, k := mostly(rng, size, -1, 0, size-1), mostly(rng, size, -1, 0, size-1), mostly(rng, size, -1, 0, size-1)
		lda, ldc, taus := mostly(rng, size, 0, size-1), mostly(rng, size, 0, size-1), mostly(rng, max(k, 0), size-1, size+1)
		inA, inC := mostly(rng, size*size, 0, size*size-1), mostly(rng, size*size, 0, size*size-1)
		lwork, floats := mostly(rng, size, -1, 0, size-1), mostly(rng, size, 0, size-1)
		side := gblas.Side(mostly(rng, int(gblas.Left), int(gblas.Right), 0))
		trans := gblas.Transpose(mostly(rng, int(gblas.Trans), int(gblas.NoTrans), int(gblas.ConjTrans)))
		c, tau := make([]float64, inC), make([]float64, taus)
		for name, do := range map[string]func(l glapack.Float64, a, work []float64){
			"Dgelqf": func(l glapack.Float64, a, work []float64) { l.Dgelqf(m, n, a, lda, tau, work, lwork) },
			"Dorgqr": func(l glapack.Float64, a, work []float64) { l.Dorgqr(m, n, k, a, lda, tau, work, lwork) },
			"Dorglq": func(l glapack.Float64, a, work []float64) { l.Dorglq(m, n, k, a, lda, tau, work, lwork) },
			"Dormqr": func(l glapack.Float64, a, work []float64) {
				l.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
			},
			"Dormlq": func(l glapack.Float64, a, work []float64) {
				l.Dormlq(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
			},
		} {
			seen[samePanic(t, fmt.Sprintf("%s %d×%d", name, m, n), func(l glapack.Float64) float64 {
				work := make([]float64, floats)
				if do(l, make([]float64, inA), work); lwork == -1 {
					return work[0]
				}
				return 0
			})] = true
		}
	}
	if len(seen) < 20 {
		t.Errorf("met only %v", seen)
	}
}
