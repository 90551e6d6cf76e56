package lapack_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	gonumblas "gonum.org/v1/gonum/blas/gonum"
	glapack "gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/blas/lapack"
	"github.com/localcode/localcode/testkit"
)

// install makes a BLAS and a LAPACK the current ones, and returns the LAPACK.
func install(b gblas.Float64, l glapack.Float64) glapack.Float64 {
	blas64.Use(b)
	lapack64.Use(l)
	return l
}

func useOurs() glapack.Float64 { return install(blas.Gonum{}, lapack.Gonum{}) }

func useGonums() glapack.Float64 { return install(gonumblas.Implementation{}, gonum.Implementation{}) }

// eachThreshold runs a test as installed, and again with no size left to gonum.
func eachThreshold(t *testing.T, test func(*testing.T)) {
	t.Run("Gonum", test)
	t.Run("Eager", func(t *testing.T) {
		lapack.Eager(t)
		test(t)
	})
}

func TestGonumsOwnSuite(t *testing.T) {
	useOurs()
	lapack.Eager(t)
	var g lapack.Gonum
	for _, suite := range []struct {
		name string
		slow bool
		run  func(*testing.T)
	}{
		{"Dgetrf", true, func(t *testing.T) { testlapack.DgetrfTest(t, g) }},
		{"Dgetri", false, func(t *testing.T) { testlapack.DgetriTest(t, g) }},
		{"Dgetrs", true, func(t *testing.T) { testlapack.DgetrsTest(t, g) }},
		{"Dgesv", false, func(t *testing.T) { testlapack.DgesvTest(t, g) }},
		{"Dpotrf", true, func(t *testing.T) { testlapack.DpotrfTest(t, g) }},
		{"Dpotrs", false, func(t *testing.T) { testlapack.DpotrsTest(t, g) }},
		{"Dpotri", true, func(t *testing.T) { testlapack.DpotriTest(t, g) }},
		{"Dgeqrf", true, func(t *testing.T) { testlapack.DgeqrfTest(t, g) }},
		{"Dgels", true, func(t *testing.T) { testlapack.DgelsTest(t, g) }},
		{"Dgecon", false, func(t *testing.T) { testlapack.DgeconTest(t, g) }},
		{"Dpocon", false, func(t *testing.T) { testlapack.DpoconTest(t, g) }},
		{"Dtrcon", false, func(t *testing.T) { testlapack.DtrconTest(t, g) }},
		{"Dlange", false, func(t *testing.T) { testlapack.DlangeTest(t, g) }},
		{"Dlansy", false, func(t *testing.T) { testlapack.DlansyTest(t, g) }},
		{"Dtrtri", false, func(t *testing.T) { testlapack.DtrtriTest(t, g) }},
		{"Dlauum", false, func(t *testing.T) { testlapack.DlauumTest(t, g) }},
		{"Dlarfb", false, func(t *testing.T) { testlapack.DlarfbTest(t, g) }},
		{"Dlarfg", false, func(t *testing.T) { testlapack.DlarfgTest(t, g) }},
		{"Dorgqr", true, func(t *testing.T) { testlapack.DorgqrTest(t, g) }},
		{"Dormqr", true, func(t *testing.T) { testlapack.DormqrTest(t, g) }},
		{"Dgelqf", true, func(t *testing.T) { testlapack.DgelqfTest(t, g) }},
		{"Dorglq", true, func(t *testing.T) { testlapack.DorglqTest(t, g) }},
		{"Dormlq", true, func(t *testing.T) { testlapack.DormlqTest(t, g) }},
		{"Dsytrd", true, func(t *testing.T) { testlapack.DsytrdTest(t, g) }},
		{"Dpstrf", true, func(t *testing.T) { testlapack.DpstrfTest(t, g) }},
	} {
		if !suite.slow || !testing.Short() {
			t.Run(suite.name, suite.run)
		}
	}
}

// A dense is a matrix with a guard after each row.
type dense struct {
	m, n, stride int
	data         []float64
}

const guard = 12345 // which gonum leaves, so ours must too

func newDense(m, n int, f func(i, j int) float64) dense {
	a := dense{m, n, n + 1, slices.Repeat([]float64{guard}, m*(n+1))}
	for i := range m {
		for j := range n {
			a.data[i*a.stride+j] = f(i, j)
		}
	}
	return a
}

func normal(m, n int) dense {
	rng := testkit.Rand(1)
	return newDense(m, n, func(int, int) float64 { return rng.NormFloat64() })
}

// definite returns one triangle of a positive definite matrix, and guards in the other.
func definite(ul gblas.Uplo, n int) dense {
	a := normal(n, n)
	for i := range n {
		for j := range n {
			if i == j {
				a.data[i*a.stride+j] += 4 + 3*math.Sqrt(float64(n))
			} else if (i < j) != (ul == gblas.Upper) {
				a.data[i*a.stride+j] = guard
			}
		}
	}
	return a
}

func (a dense) withColumn(j int, f func(float64) float64) dense {
	for i := range a.m {
		a.data[i*a.stride+j] = f(a.data[i*a.stride+j])
	}
	return a
}

func zero(float64) float64 { return 0 }

// An outcome is all that some routines return.
type outcome struct {
	ok     bool
	pivots []int
	values []float64
}

// agree compares what ours and gonum's make of copies of a.
func agree(t *testing.T, name string, a dense, tol float64, do func(glapack.Float64, dense) outcome) outcome {
	t.Helper()
	run := func(l glapack.Float64) outcome {
		clone := a
		clone.data = slices.Clone(a.data)
		return do(l, clone)
	}
	want := run(useGonums())
	got := run(useOurs())
	name = fmt.Sprintf("%s %d×%d", name, a.m, a.n)
	if got.ok != want.ok || !slices.Equal(got.pivots, want.pivots) {
		t.Fatalf("%s: got %v and the pivots %v, want %v and %v", name, got.ok, got.pivots, want.ok, want.pivots)
	}
	for i, w := range want.values {
		if v := got.values[i]; v != w && !(math.Abs(v-w) <= tol*max(1, math.Abs(w))) && !(math.IsNaN(v) && math.IsNaN(w)) {
			t.Fatalf("%s: value %d is %v, want %v", name, i, v, w)
		}
	}
	return got
}

func lu(l glapack.Float64, a dense) outcome {
	pivots := make([]int, min(a.m, a.n))
	return outcome{l.Dgetrf(a.m, a.n, a.data, a.stride, pivots), pivots, a.data}
}

func inverse(l glapack.Float64, a dense) outcome {
	o := lu(l, a)
	o.ok = l.Dgetri(a.n, a.data, a.stride, o.pivots, make([]float64, a.n), a.n)
	return o
}

func qr(l glapack.Float64, a dense) outcome {
	tau := make([]float64, min(a.m, a.n))
	l.Dgeqrf(a.m, a.n, a.data, a.stride, tau, make([]float64, a.n), a.n)
	return outcome{true, nil, append(tau, a.data...)}
}

func cholesky(ul gblas.Uplo) func(glapack.Float64, dense) outcome {
	return func(l glapack.Float64, a dense) outcome {
		if !l.Dpotrf(ul, a.n, a.data, a.stride) {
			return outcome{}
		}
		return outcome{true, nil, a.data}
	}
}

var triangles = []gblas.Uplo{gblas.Upper, gblas.Lower}

func TestFactorsAreGonums(t *testing.T) {
	eachThreshold(t, func(t *testing.T) {
		sizes := testkit.Size([]int{1, 2, 15, 16, 17, 33, 47, 48, 49, 97, 128, 129, 261}, []int{1, 17, 49, 70})
		for _, m := range sizes {
			for _, n := range sizes {
				agree(t, "LU", normal(m, n), 1e-10, lu)
				agree(t, "QR", normal(m, n), 1e-10, qr)
			}
			agree(t, "inverse", normal(m, m), 1e-8, inverse)
			for _, ul := range triangles {
				if !agree(t, "Cholesky", definite(ul, m), 1e-12, cholesky(ul)).ok {
					t.Fatalf("order %d is not definite", m)
				}
			}
		}
	})
}

// From order 385 there are several panels.
func TestLargeCholesky(t *testing.T) {
	lapack.Eager(t)
	for _, ul := range triangles {
		a := definite(ul, 397)
		if !agree(t, "Cholesky", a, 1e-12, cholesky(ul)).ok {
			t.Error("it is not definite")
		}
		a.data[390*a.stride+390] = -1
		agree(t, "indefinite Cholesky", a, 0, cholesky(ul))
	}
}

func TestCholeskyAtAnyScale(t *testing.T) {
	lapack.Eager(t)
	for _, power := range []int{-1040, -1000, 1000} {
		a := definite(gblas.Upper, 21)
		for i := range a.data {
			a.data[i] = math.Ldexp(a.data[i], power)
		}
		scaledBack := func(l glapack.Float64, a dense) outcome {
			o := cholesky(gblas.Upper)(l, a)
			for i := range o.values {
				o.values[i] = math.Ldexp(o.values[i], -power/2)
			}
			return o
		}
		if !agree(t, fmt.Sprint("Cholesky at 2^", power), a, 1e-8, scaledBack).ok {
			t.Errorf("at 2^%d it is not definite", power)
		}
	}
}

func TestNormsKeepNaN(t *testing.T) {
	lapack.Eager(t)
	const n = 40
	for _, odd := range []float64{math.NaN(), math.Inf(-1), 1e3} {
		a := normal(n, n)
		a.data[7*a.stride+30], a.data[30*a.stride+7] = odd, odd
		agree(t, "norms", a, 1e-14, func(l glapack.Float64, a dense) (o outcome) {
			for i, norm := range []glapack.MatrixNorm{glapack.MaxColumnSum, glapack.MaxRowSum} {
				o.values = append(o.values, l.Dlange(norm, n-1, n, a.data, a.stride, make([]float64, n)),
					l.Dlansy(norm, triangles[i], n, a.data, a.stride, make([]float64, n)))
			}
			return o
		})
	}
}

func TestDegenerateMatrices(t *testing.T) {
	lapack.Eager(t)
	const n = 70
	for _, j := range []int{0, 15, 16, 50, n - 1} {
		if agree(t, "singular LU", normal(n, n).withColumn(j, zero), 1e-10, lu).ok {
			t.Errorf("column %d is zero, but no pivot is", j)
		}
		agree(t, "singular inverse", normal(n, n).withColumn(j, zero), 1e-10, inverse)
		agree(t, "singular QR", normal(n, n).withColumn(j, zero), 1e-10, qr)
		for _, scale := range []float64{1e-300, 1e300} {
			agree(t, "scaled QR", normal(n, n).withColumn(j, func(v float64) float64 { return scale * v }), 1e-9, qr)
		}
		for _, ul := range triangles {
			for _, pivot := range []float64{0, -1, math.NaN()} {
				a := definite(ul, n)
				a.data[j*a.stride+j] = pivot
				if agree(t, "indefinite Cholesky", a, 0, cholesky(ul)).ok {
					t.Errorf("%v on the diagonal at %d passed", pivot, j)
				}
			}
		}
	}
}

func TestSubnormalPivot(t *testing.T) {
	lapack.Eager(t)
	a := []float64{0x1p-1060, 0x1p-1061, 0x1p-1062}
	lapack.Gonum{}.Dgetrf(3, 1, a, 1, make([]int, 1))
	testkit.Close(t, "L", a[1:], []float64{0.5, 0.25}, 0)
}

// Rounding may leave a tiny pivot where there should be none. The estimate of
// the condition must then tell.
func TestMatRefusesEqualRows(t *testing.T) {
	useOurs()
	for _, n := range testkit.Thin(3, []int{50, 64, 65, 100, 200}) {
		for seed := range uint64(5) {
			a := testkit.Dense(testkit.Normal[float64](testkit.Rand(seed), n, n))
			a.SetRow(n-2, a.RawRowView(3))
			var x, y mat.Dense
			for _, err := range []error{x.Inverse(a), y.Solve(a, a.ColView(0))} {
				if !errors.As(err, new(mat.Condition)) {
					t.Errorf("order %d: the error is %v", n, err)
				}
			}
		}
	}
}

func TestConditionsAreGonums(t *testing.T) {
	lapack.Eager(t)
	const n = 70
	// Each estimate takes the elements as its factors. Logarithms make the comparison relative.
	estimates := func(anorm float64) func(glapack.Float64, dense) outcome {
		return func(l glapack.Float64, a dense) (o outcome) {
			work, iwork := make([]float64, 4*n), make([]int, n)
			add := func(rcond float64) { o.values = append(o.values, math.Log(rcond)) }
			for i, norm := range []glapack.MatrixNorm{glapack.MaxColumnSum, glapack.MaxRowSum} {
				add(l.Dgecon(norm, n, a.data, a.stride, anorm, work, iwork))
				add(l.Dpocon(triangles[i], n, a.data, a.stride, anorm, work, iwork))
				for _, ul := range triangles {
					add(l.Dtrcon(norm, ul, gblas.NonUnit, n, a.data, a.stride, work, iwork))
					add(l.Dtrcon(norm, ul, gblas.Unit, n, a.data, a.stride, work, iwork))
				}
			}
			return o
		}
	}
	for _, anorm := range []float64{3, 0, math.Inf(1), math.NaN()} {
		agree(t, fmt.Sprint("norm ", anorm), normal(n, n), 1e-9, estimates(anorm))
	}
	for _, pivot := range []float64{0, 1e-100, 1e-200, 1e-305, 1e300} {
		a := normal(n, n)
		a.data[30*a.stride+30] = pivot
		agree(t, fmt.Sprint("pivot ", pivot), a, 1e-9, estimates(3))
	}
}

func pick[E any](rng *rand.Rand, choices ...E) E { return choices[rng.IntN(len(choices))] }

func TestPanicsAreGonums(t *testing.T) {
	lapack.Eager(t)
	const size = 20
	rng, seen := testkit.Rand(2), map[string]bool{}
	// Each argument is mostly right, so that every check has its turn to fail.
	often := func(right int, others ...int) int {
		if rng.IntN(6) > 0 {
			return right
		}
		return pick(rng, others...)
	}
	data := definite(gblas.Upper, size).data[:size*size]
	for range testkit.Size(1500, 400) {
		m, n, lda := often(size, -1, 0), often(size, -1, 0), often(size, 0, size-1, size+1)
		elements, ints, floats := often(size*size, 0, size*size-1), often(size, 0, size-1, size+1), often(4*size, 0, 3*size-1, 4*size-1)
		lwork, anorm := often(size, -1, size-1, 5*size), float64(often(1, 0, -1))
		ul, d := gblas.Uplo(often(int(gblas.Upper), int(gblas.All))), gblas.Diag(often(int(gblas.Unit), 0))
		norm := glapack.MatrixNorm(often(int(glapack.MaxRowSum), int(glapack.Frobenius), 0))
		index, tau, work := make([]int, ints), make([]float64, ints), make([]float64, floats)
		for name, do := range map[string]func(l glapack.Float64, a []float64){
			"Dgetrf": func(l glapack.Float64, a []float64) { l.Dgetrf(m, n, a, lda, index) },
			"Dgetri": func(l glapack.Float64, a []float64) { l.Dgetri(n, a, lda, make([]int, ints), work, lwork) },
			"Dpotrf": func(l glapack.Float64, a []float64) { l.Dpotrf(ul, n, a, lda) },
			"Dgeqrf": func(l glapack.Float64, a []float64) { l.Dgeqrf(m, n, a, lda, tau, work, lwork) },
			"Dlange": func(l glapack.Float64, a []float64) { l.Dlange(norm, m, n, a, lda, work) },
			"Dlansy": func(l glapack.Float64, a []float64) { l.Dlansy(norm, ul, n, a, lda, work) },
			"Dgecon": func(l glapack.Float64, a []float64) { l.Dgecon(norm, n, a, lda, anorm, work, index) },
			"Dpocon": func(l glapack.Float64, a []float64) { l.Dpocon(ul, n, a, lda, anorm, work, index) },
			"Dtrcon": func(l glapack.Float64, a []float64) { l.Dtrcon(norm, ul, d, n, a, lda, work, index) },
		} {
			message := func(l glapack.Float64) (text string) {
				defer func() { text = fmt.Sprint(recover()) }()
				do(l, slices.Clone(data[:elements]))
				return ""
			}
			want := message(useGonums())
			if got := message(useOurs()); got != want {
				t.Fatalf("%s %d×%d: panic %q, want %q", name, m, n, got, want)
			}
			seen[want] = true
		}
	}
	if len(seen) < 14 {
		t.Errorf("met only %v", seen)
	}
}

func TestWorkHoldsTheBestLength(t *testing.T) {
	lapack.Eager(t)
	const n = 2
	var ours, theirs [2 * n]float64
	for work, impl := range map[*[2 * n]float64]interface {
		Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int)
		Dgetri(n int, a []float64, lda int, ipiv []int, work []float64, lwork int) bool
	}{&ours: lapack.Gonum{}, &theirs: lapack.Gonum{}.Implementation} {
		lwork := map[bool]int{true: n, false: -1}[work == &ours]
		impl.Dgeqrf(n, n, []float64{2, 1, 1, 3}, n, make([]float64, n), work[:n], lwork)
		impl.Dgetri(n, []float64{2, 1, 0.5, 3}, n, []int{0, 1}, work[n:], lwork)
	}
	if ours != theirs {
		t.Errorf("got %v, and gonum's queries give %v", ours, theirs)
	}
}
