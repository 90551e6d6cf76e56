package lapack_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/testkit"
)

// spectra gives value i of n, for matrices that are hard to diagonalize.
var spectra = map[string]func(i, n float64) float64{
	"equal":        func(_, _ float64) float64 { return 1 },
	"one cluster":  func(i, _ float64) float64 { return 1 + i*0x1p-52 },
	"clusters":     func(i, _ float64) float64 { return math.Mod(i, 3) - 1 + i*1e-13 },
	"geometric":    func(i, n float64) float64 { return math.Pow(1e-18, i/n) },
	"one large":    func(i, _ float64) float64 { return max(1-i, 1e-9) },
	"half in rank": func(i, _ float64) float64 { return math.Mod(i+1, 2) * (1 + i) },
}

// patterns gives element (i, j) of a matrix whose lesser size is n.
var patterns = map[string]func(rng *rand.Rand, i, j, n float64) float64{
	"random":   func(rng *rand.Rand, _, _, _ float64) float64 { return rng.NormFloat64() },
	"zero":     func(_ *rand.Rand, _, _, _ float64) float64 { return 0 },
	"ones":     func(_ *rand.Rand, _, _, _ float64) float64 { return 1 },
	"Hilbert":  func(_ *rand.Rand, i, j, _ float64) float64 { return 1 / (i + j + 1) },
	"diagonal": func(rng *rand.Rand, i, j, _ float64) float64 { return bidiagonal(i, j, rng.NormFloat64(), 0) },
	"path":     func(_ *rand.Rand, i, j, _ float64) float64 { return bidiagonal(i, j, 0, 1) },
	"glued Wilkinson": func(_ *rand.Rand, i, j, _ float64) float64 {
		return bidiagonal(i, j, math.Abs(math.Mod(i, 11)-5), min(math.Mod(j, 11), 1)+1e-12)
	},
	"sparse": func(rng *rand.Rand, i, j, _ float64) float64 {
		return bidiagonal(i, j, float64(rng.IntN(4)*rng.IntN(9)), float64(rng.IntN(5)))
	},
	"graded down": func(rng *rand.Rand, i, j, _ float64) float64 { return rng.NormFloat64() * math.Pow(1e-4, i+j) },
	"graded up": func(rng *rand.Rand, i, j, n float64) float64 {
		return rng.NormFloat64() * math.Pow(0.1, max(n-i, 0)+max(n-j, 0))
	},
	"valley": func(_ *rand.Rand, i, j, n float64) float64 {
		return bidiagonal(i, j, 1, 1) * math.Pow(1e-250, max(0, 1-math.Abs((i+j)/n-1)))
	},
	"valley that splits": func(_ *rand.Rand, i, j, n float64) float64 { // and leaves a block that is graded up
		return bidiagonal(i, j, 1, 1e-3) * math.Pow(1e-80, max(0, min(10*i/n, (1-i/n)/0.9)))
	},
	"step": func(_ *rand.Rand, i, j, n float64) float64 {
		return bidiagonal(i, j, 0.5, 1) * math.Pow(1e-100, min(max(i+5-n, 0), 1))
	},
	"wild": func(rng *rand.Rand, i, j, _ float64) float64 {
		return bidiagonal(i, j, 1, 1) * math.Ldexp(rng.NormFloat64(), -rng.IntN(900))
	},
}

func bidiagonal(i, j, diagonal, above float64) float64 {
	return map[float64]float64{0: diagonal, 1: above}[j-i]
}

// hardMatrices returns an m×n matrix for each spectrum and pattern. If symmetric, its upper triangle counts.
func hardMatrices(m, n int, symmetric bool) map[string]*mat.Dense {
	rng, k, all := testkit.Rand(uint64(m*n)), min(m, n), map[string]*mat.Dense{}
	orthonormal := func(rows int) mat.Matrix {
		var qr mat.QR
		var q mat.Dense
		qr.Factorize(testkit.Dense(testkit.Normal[float64](rng, rows, k)))
		qr.QTo(&q)
		return q.Slice(0, rows, 0, k)
	}
	u, v := orthonormal(m), orthonormal(n)
	if symmetric {
		v = u
	}
	for name, value := range spectra {
		d := mat.NewDiagDense(k, nil)
		for i := range k {
			d.SetDiag(i, value(float64(i), float64(k)))
		}
		all[name] = new(mat.Dense)
		all[name].Product(u, d, v.T())
	}
	for name, element := range patterns {
		rng := testkit.Rand(uint64(m * n))
		all[name] = mat.NewDense(m, n, nil)
		all[name].Apply(func(i, j int, _ float64) float64 { return element(rng, float64(i), float64(j), float64(k)) }, all[name])
	}
	return all
}

// scalesFor returns the factors to try on a matrix: the ends of the range for some, and 1 for all.
func scalesFor(name string) []float64 {
	if slices.Contains([]string{"random", "clusters", "ones"}, name) {
		return []float64{1, 1e-300, 1e300}
	}
	return []float64{1}
}

// residual returns ‖A − U·diag(values)·Vᵀ‖/‖A‖, from the first columns of U and V.
func residual(a mat.Matrix, u *mat.Dense, values []float64, v *mat.Dense) float64 {
	m, n := a.Dims()
	var r mat.Dense
	r.Product(u.Slice(0, m, 0, len(values)), mat.NewDiagDense(len(values), values), v.Slice(0, n, 0, len(values)).T())
	r.Sub(&r, a)
	return mat.Norm(&r, 2) / max(mat.Norm(a, 2), math.SmallestNonzeroFloat64)
}

// departure returns ‖QᵀQ − I‖.
func departure(q *mat.Dense) float64 {
	var gram mat.Dense
	gram.Mul(q.T(), q)
	for i := range q.RawMatrix().Cols {
		gram.Set(i, i, gram.At(i, i)-1)
	}
	return mat.Norm(&gram, 2)
}

// checkErrors fails unless each error is within ten times gonum's, which counts as one roundoff at least.
// On a few matrices gonum's is large, so there is a fixed limit too.
func checkErrors(t *testing.T, what string, ours, gonums []float64) {
	t.Helper()
	for i, e := range ours {
		if !(e <= min(10*max(gonums[i], 0x1p-53), 2e-13)) {
			t.Errorf("%s: the residual and the departures from orthogonality are %.2g, and gonum's %.2g", what, ours, gonums)
			return
		}
	}
}
