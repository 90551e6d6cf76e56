package lapack_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	glapack "gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/blas/lapack"
	"github.com/localcode/localcode/testkit"
)

func TestGonumsSuiteForDsyev(t *testing.T) {
	useOurs()
	lapack.Eager(t)
	testlapack.DsyevTest(t, lapack.Gonum{})
}

// eigenErrors returns the eigenvalues of a, as found at a scale, and the errors of the decomposition.
func eigenErrors(t *testing.T, a *mat.SymDense, scale float64, vectors bool) (values, errs []float64) {
	t.Helper()
	var scaled mat.SymDense
	var e mat.EigenSym
	if scaled.ScaleSym(scale, a); !e.Factorize(&scaled, vectors) {
		t.Fatal("no convergence")
	}
	values = floats.ScaleTo(e.Values(nil), 1/scale, e.RawValues())
	if !vectors {
		return values, nil
	}
	var q mat.Dense
	e.VectorsTo(&q)
	return values, []float64{residual(a, &q, values, &q), departure(&q)}
}

func TestEigenIsAsAccurateAsGonums(t *testing.T) {
	lapack.Eager(t)
	for _, n := range testkit.Size([]int{1, 2, 3, 7, 8, 9, 16, 17, 33, 64, 101}, []int{1, 2, 9, 33}) {
		for name, upper := range hardMatrices(n, n, true) {
			for _, scale := range scalesFor(name) {
				a, what := mat.NewSymDense(n, upper.RawMatrix().Data), fmt.Sprintf("%s, order %d, scale %g", name, n, scale)
				useGonums()
				_, gonums := eigenErrors(t, a, scale, true)
				useOurs()
				values, ours := eigenErrors(t, a, scale, true)
				alone, _ := eigenErrors(t, a, scale, false)
				checkErrors(t, what, ours, gonums)
				testkit.Close(t, what, alone, values, float64(n+8)*0x1p-52*max(-values[0], values[n-1]))
				if !slices.IsSorted(values) {
					t.Errorf("%s: the values %v are out of order", what, values)
				}
			}
		}
	}
}

func dsyev(job glapack.EVJob, ul gblas.Uplo) func(glapack.Float64, dense) outcome {
	return func(l glapack.Float64, a dense) outcome {
		w := make([]float64, a.n)
		ok := l.Dsyev(job, ul, a.n, a.data, a.stride, w, make([]float64, 3*a.n), 3*a.n)
		for _, v := range a.data {
			if job == glapack.EVCompute || v == guard {
				w = append(w, math.Abs(v))
			}
		}
		return outcome{ok, nil, w}
	}
}

func TestEigenvectorsAreGonumsButForSign(t *testing.T) {
	for _, n := range testkit.Size([]int{20, 230}, []int{20}) {
		for _, ul := range triangles {
			agree(t, "eigenvectors", definite(ul, n), 1e-10, dsyev(glapack.EVCompute, ul))
			agree(t, "eigenvalues", definite(ul, n), 1e-13, dsyev(glapack.EVNone, ul))
		}
	}
}

// The small values of a graded matrix are fixed to high relative accuracy, whichever end is the greater.
func TestGradedValuesKeepTheirDigits(t *testing.T) {
	useOurs()
	const n = 30
	for end := range 2 {
		a, b := mat.NewSymDense(n, nil), mat.NewDense(n, n, nil)
		for i := range n {
			size := func(i float64) float64 { return math.Pow(1e-3, []float64{i, n - 1 - i}[end]) }
			a.SetSym(i, i, size(float64(i)))
			b.Set(i, i, size(float64(i)))
			if i > 0 {
				a.SetSym(i-1, i, size(float64(i)-0.5)/4)
				b.Set(i-1, i, size(float64(i)-0.5))
			}
		}
		eigenvalues, _ := eigenErrors(t, a, 1, true)
		singularValues, _ := svdErrors(t, b, 1, mat.SVDThin)
		// Their products are determinants, which elimination finds accurately.
		testkit.Close(t, "log determinants", []float64{logProduct(eigenvalues), logProduct(singularValues)},
			[]float64{logDet(a), logDet(b)}, 1e-11)
	}
}

func logProduct(x []float64) (sum float64) {
	for _, v := range x {
		sum += math.Log(v)
	}
	return sum
}

func logDet(a mat.Matrix) float64 {
	det, _ := mat.LogDet(a)
	return det
}

func TestNoDecompositionOfNonFinite(t *testing.T) {
	lapack.Eager(t)
	useOurs()
	const n = 20
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		a := testkit.Dense(testkit.Normal[float64](testkit.Rand(1), n, n))
		a.Set(3, 7, bad)
		for _, vectors := range []bool{false, true} {
			if new(mat.EigenSym).Factorize(mat.NewSymDense(n, a.RawMatrix().Data), vectors) {
				t.Errorf("EigenSym took %v", bad)
			}
		}
		for _, part := range []mat.Matrix{a, a.Slice(0, n, 0, 15), a.Slice(0, 15, 0, n)} {
			if new(mat.SVD).Factorize(part, mat.SVDThin) || new(mat.SVD).Factorize(part, mat.SVDNone) {
				t.Errorf("SVD took %v", bad)
			}
		}
	}
}

// An expiring context ends once it has been asked so many times.
type expiring struct {
	context.Context //nolint:containedctx // It is one.
	left            int
}

func (c *expiring) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestEigenCancelsAtEveryStage(t *testing.T) {
	const n = 40
	run := func(ctx context.Context) error {
		return lapack.Eigen(ctx, make([]float64, n), testkit.Normal[float64](testkit.Rand(1), n, n))
	}
	counter := &expiring{t.Context(), math.MaxInt}
	testkit.NoError(t, run(counter))
	checks := math.MaxInt - counter.left
	if checks < 2*n {
		t.Errorf("only %d checks of the context", checks)
	}
	for left := range checks {
		if ctx := (&expiring{t.Context(), left}); !errors.Is(run(ctx), context.Canceled) || ctx.left != -1 {
			t.Fatalf("went on after check %d", left)
		}
	}
}

func TestEigenChecksItsShape(t *testing.T) {
	testkit.NoError(t, lapack.Eigen(t.Context(), nil, blas.Matrix[float64]{}))
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	_ = lapack.Eigen(t.Context(), make([]float64, 2), blas.NewMatrix[float64](3, 3))
}

func TestCoresChangeNoBit(t *testing.T) {
	if testing.Short() {
		t.Skip("only large matrices are shared among cores")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const n = 800
	var results [2][]float64
	for i, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		results[i] = slices.Concat(dsyev(glapack.EVCompute, gblas.Upper)(useOurs(), normal(n, n)).values,
			dgesvd(glapack.SVDStore, glapack.SVDStore)(useOurs(), normal(4000, 70)).values)
	}
	testkit.Close(t, "results", results[1], results[0], 0)
}
