package lapack_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	glapack "gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas/lapack"
	"github.com/localcode/localcode/testkit"
)

func TestGonumsSuiteForDgesvd(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	useOurs()
	lapack.Eager(t)
	testlapack.DgesvdTest(t, lapack.Gonum{}, 1e-13)
}

// svdErrors returns the singular values of a, as found at a scale, and the errors of the decomposition.
func svdErrors(t *testing.T, a *mat.Dense, scale float64, kind mat.SVDKind) (values, errs []float64) {
	t.Helper()
	var scaled, u, v mat.Dense
	var svd mat.SVD
	if scaled.Scale(scale, a); !svd.Factorize(&scaled, kind) {
		t.Fatal("no convergence")
	}
	values = svd.Values(nil)
	if floats.Scale(1/scale, values); kind == mat.SVDNone {
		return values, nil
	}
	svd.UTo(&u)
	svd.VTo(&v)
	return values, []float64{residual(a, &u, values, &v), departure(&u), departure(&v)}
}

func TestSVDIsAsAccurateAsGonums(t *testing.T) {
	lapack.Eager(t)
	shapes := [][2]int{{1, 1}, {2, 2}, {9, 9}, {33, 17}, {8, 40}, {1, 5}, {5, 1}, {3, 3}, {16, 16}, {32, 33}, {64, 64}, {120, 70}}
	for _, shape := range shapes[:testkit.Size(len(shapes), 5)] {
		m, n := shape[0], shape[1]
		for name, a := range hardMatrices(m, n, false) {
			for _, scale := range scalesFor(name) {
				what := fmt.Sprintf("%s, %d×%d, scale %g", name, m, n, scale)
				useGonums()
				want, gonums := svdErrors(t, a, scale, mat.SVDFull)
				useOurs()
				values, ours := svdErrors(t, a, scale, mat.SVDFull)
				alone, _ := svdErrors(t, a, scale, mat.SVDNone)
				checkErrors(t, what, ours, gonums)
				tol := float64(m+n+100) * 0x1p-52 * want[0] // gonum neglects up to 100 roundoffs
				testkit.Close(t, what, slices.Concat(values, alone), slices.Concat(want, want), tol)
			}
		}
	}
}

// dgesvd gives the magnitudes of all that Dgesvd may write, but for the vectors that only complete a basis.
func dgesvd(jobU, jobVT glapack.SVDJob) func(glapack.Float64, dense) outcome {
	return func(l glapack.Float64, a dense) outcome {
		k, guards := min(a.m, a.n), func(int, int) float64 { return guard }
		sized := func(job glapack.SVDJob, all int) int {
			return map[glapack.SVDJob]int{glapack.SVDAll: all, glapack.SVDStore: k, glapack.SVDNone: 1}[job]
		}
		u, vt := newDense(a.m, sized(jobU, a.m), guards), newDense(sized(jobVT, a.n), a.n, guards)
		s, work := make([]float64, k), make([]float64, 5*(a.m+a.n))
		ok := l.Dgesvd(jobU, jobVT, a.m, a.n, a.data, a.stride, s, u.data, u.stride, vt.data, vt.stride, work, len(work))
		for i := range u.m {
			clear(u.data[i*u.stride:][min(k, u.n):u.n])
		}
		s = slices.Concat(s, u.data, vt.data[:min(k, vt.m)*vt.stride])
		for i, v := range s {
			s[i] = math.Abs(v)
		}
		return outcome{ok, nil, s}
	}
}

var svdJobs = []glapack.SVDJob{glapack.SVDNone, glapack.SVDStore, glapack.SVDAll}

func TestSingularVectorsAreGonumsButForSign(t *testing.T) {
	lapack.Eager(t)
	for _, shape := range [][2]int{{21, 21}, {50, 19}, {19, 50}, {20, 19}} {
		for _, jobU := range svdJobs {
			for _, jobVT := range svdJobs {
				agree(t, fmt.Sprintf("jobs %c and %c", jobU, jobVT), normal(shape[0], shape[1]), 1e-10, dgesvd(jobU, jobVT))
			}
		}
	}
}

// mostly returns the right value of an argument so often that every check has its turn to fail.
func mostly(rng *rand.Rand, right int, others ...int) int {
	if rng.IntN(10) > 0 {
		return right
	}
	return pick(rng, others...)
}

// samePanic fails unless a call panics as gonum's does, or else gives the same result. It returns that outcome.
func samePanic(t *testing.T, name string, call func(glapack.Float64) float64) string {
	t.Helper()
	outcome := func(l glapack.Float64) (text string) {
		defer func() { text = fmt.Sprint(recover(), text) }()
		return fmt.Sprint(" ", call(l))
	}
	want := outcome(useGonums())
	if got := outcome(useOurs()); got != want {
		t.Fatalf("%s: got %q, want %q", name, got, want)
	}
	return want
}

// A panic, and the answer to a query, must be gonum's.
func TestDecompositionsPanicAsGonums(t *testing.T) {
	lapack.Eager(t)
	const size = 6
	rng, seen := testkit.Rand(3), map[string]bool{}
	for range testkit.Size(3000, 1000) {
		m, n := mostly(rng, size, -1, 0, size-1), mostly(rng, size, -1, 0, size-1)
		lda, ldu, ldvt := mostly(rng, size, 0, size-1), mostly(rng, size, 0, size-1), mostly(rng, size, 0, size-1)
		elements := func() []float64 { return normal(size, size).data[:mostly(rng, size*size, 0, size*size-1)] }
		a, u, vt, s := elements(), elements(), elements(), make([]float64, mostly(rng, size, size-1))
		lwork, floats := mostly(rng, 5*size, -1, 0, 3*size-2, 5*size-1), mostly(rng, 5*size, 0, 5*size-1)
		svdJob := func() glapack.SVDJob {
			return glapack.SVDJob(mostly(rng, int(pick(rng, svdJobs...)), int(glapack.SVDOverwrite), 0))
		}
		jobU, jobVT, jobz := svdJob(), svdJob(), glapack.EVJob(mostly(rng, int(glapack.EVCompute), int(glapack.EVNone), 0))
		ul := gblas.Uplo(mostly(rng, int(gblas.Upper), int(gblas.All)))
		for name, do := range map[string]func(l glapack.Float64, a, work []float64){
			"Dsyev": func(l glapack.Float64, a, work []float64) { l.Dsyev(jobz, ul, n, a, lda, s, work, lwork) },
			"Dgesvd": func(l glapack.Float64, a, work []float64) {
				l.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
			},
		} {
			seen[samePanic(t, fmt.Sprintf("%s %d×%d", name, m, n), func(l glapack.Float64) float64 {
				work := make([]float64, floats)
				do(l, slices.Clone(a), work)
				return work[0]
			})] = true
		}
	}
	if len(seen) < 20 {
		t.Errorf("met only %v", seen)
	}
}
