package blas_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// eachImplementation runs a test on Gonum, and again with the small calls that
// it leaves to gonum sent to our kernels.
func eachImplementation(t *testing.T, test func(*testing.T, implementation)) {
	t.Run("Gonum", func(t *testing.T) { test(t, blas.Gonum{}) })
	t.Run("Eager", func(t *testing.T) { test(t, blas.Eager{}) })
}

// eachRoutines is eachImplementation in both precisions.
func eachRoutines(t *testing.T, single func(*testing.T, routines[float32]), double func(*testing.T, routines[float64])) {
	eachImplementation(t, func(t *testing.T, b implementation) {
		testkit.Both(t, func(t *testing.T) {
			t.Parallel()
			single(t, routinesOf[float32](b))
		}, func(t *testing.T) {
			t.Parallel()
			double(t, routinesOf[float64](b))
		})
	})
}

func TestGonumsOwnSuite(t *testing.T) {
	eachImplementation(t, func(t *testing.T, b implementation) {
		testblas.TestDgemm(t, b)
		testblas.DgemvTest(t, b)
		testblas.DsyrkTest(t, b)
		testblas.Dsyr2kTest(t, b)
		testblas.DsymmTest(t, b)
		testblas.DtrmmTest(t, b)
		testblas.DtrsmTest(t, b)
		testblas.DtrsvTest(t, b)
		testblas.DgerTest(t, b)
		testblas.DdotTest(t, b)
		testblas.DaxpyTest(t, b)
		testblas.DscalTest(t, b)
		testblas.Dnrm2Test(t, b)
		testblas.DswapTest(t, b)
	})
}

func pick[E any](rng *rand.Rand, choices ...E) E { return choices[rng.IntN(len(choices))] }

// transposes returns both kinds, with either name for the second.
func transposes(rng *rand.Rand) []gblas.Transpose {
	return []gblas.Transpose{no, pick(rng, yes, gblas.ConjTrans)}
}

func (c call[T]) withRandomScalars(rng *rand.Rand) call[T] {
	c.alpha, c.beta = pick[T](rng, 1, 1, -1, 0.3, -2.5, 0), pick[T](rng, 0, 0, 1, -0.7)
	return c
}

// edges lie around the sizes of vectors, tiles, strips and blocks, and around
// the crossovers between methods.
var edges = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 97, 127, 128, 129, 255, 256, 257, 515}

func TestGemm(t *testing.T) { eachRoutines(t, testGemm[float32], testGemm[float64]) }

func testGemm[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(1)
	shapes := [][3]int{{131, 259, 70}, {50, 70, 259}, {1, 4100, 3}, {4100, 2, 33}, {2, 3, 4100}, {2, 130, 300}}
	for _, edge := range edges {
		for _, other := range [][2]int{{1, 2}, {2, 260}, {pick(rng, 1, 4, 7), pick(rng, edges[:25]...)}, {pick(rng, 9, 19), pick(rng, 21, 37)}} {
			u, v := other[0], other[1]
			shapes = append(shapes, [3]int{edge, u, v}, [3]int{u, edge, v}, [3]int{pick(rng, u, v), min(v, 37), edge})
		}
	}
	for _, s := range testkit.Thin(7, shapes) {
		for _, tA := range transposes(rng) {
			for _, tB := range transposes(rng) {
				gemmCall[T](rng, tA, tB, s[0], s[1], s[2]).withRandomScalars(rng).check(t, r)
			}
		}
	}
}

func TestSyrk(t *testing.T) { eachRoutines(t, testSyrk[float32], testSyrk[float64]) }

func testSyrk[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(2)
	for _, edge := range testkit.Thin(5, edges) {
		for _, s := range [][2]int{{min(edge, 257), 1}, {edge, 5}, {3, edge}, {11, edge}, {35, edge}} {
			for _, ul := range []gblas.Uplo{gblas.Upper, gblas.Lower} {
				for _, tA := range transposes(rng) {
					syrkCall[T](rng, ul, tA, s[0], s[1]).withRandomScalars(rng).check(t, r)
				}
			}
		}
	}
}

func TestGemv(t *testing.T) { eachRoutines(t, testGemv[float32], testGemv[float64]) }

func testGemv[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(3)
	for _, edge := range testkit.Thin(5, slices.Concat(edges[1:], []int{4096, 4097})) {
		for _, s := range [][2]int{{edge, 3}, {5, edge}, {edge, 35}, {33, edge}} {
			for _, inc := range [][2]int{{1, 1}, {1, pick(rng, -1, 2)}, {pick(rng, -1, 3), 1}, {pick(rng, -2, 2), pick(rng, -3, 3)}} {
				for _, tA := range transposes(rng) {
					gemvCall[T](rng, tA, s[0], s[1], inc[0], inc[1]).withRandomScalars(rng).check(t, r)
				}
			}
		}
	}
}

// everyCall returns a call for each routine and transpose, at each m×n×k.
func everyCall[T kernel.Float](shapes ...[3]int) (calls []call[T]) {
	rng := testkit.Rand(4)
	for _, s := range shapes {
		m, n, k := s[0], s[1], s[2]
		for _, tA := range transposes(rng) {
			calls = append(calls,
				gemmCall[T](rng, tA, no, m, n, k), gemmCall[T](rng, tA, yes, m, n, k), gemvCall[T](rng, tA, m, k, -2, 3),
				syrkCall[T](rng, gblas.Upper, tA, min(m, n), k), syrkCall[T](rng, gblas.Lower, tA, min(m, n), k))
		}
	}
	return calls
}

func TestRangeIsGonums(t *testing.T) { eachRoutines(t, testRange[float32], testRange[float64]) }

// With powers of two, every sum is exact unless it leaves the range of T.
func testRange[T kernel.Float](t *testing.T, r routines[T]) {
	theirs, compared := routinesOf[T](gonum.Implementation{}), 0
	_, top := math.Frexp(fp.Huge[T]())
	big := top * 3 / 4
	calls := everyCall[T]([3]int{35, 33, 20}, [3]int{1, 130, 40}, [3]int{40, 1, 40}, [3]int{2, 3, 256}, [3]int{1, 200, 512})
	for _, f := range everyForm() {
		if f.diag == gblas.NonUnit {
			calls = append(calls, trmmCall[T](testkit.Rand(7), f, 70, 9), trsmCall[T](testkit.Rand(7), f, 70, 9))
		}
	}
	for _, c := range calls {
		// The exponents of alpha, A and B. In the last, 64 terms have a sum but 256 have none.
		for _, e := range [][3]int{
			{-big, big, big}, {big, -big, -big}, {big, big, -big}, {-big, -big, big}, {big, -big, big}, {-big, big, -big},
			{-20, top/2 - 4, top/2 - 4},
		} {
			if strings.HasPrefix(c.name, "Trmm R") && e[0]+e[1] < -top {
				continue // where alpha·B underflows, gonum leaves B as it was
			}
			c.alpha = T(math.Ldexp(1, e[0]))
			c.a.fill(func() float64 { return math.Ldexp(1, e[1]) })
			c.b.fill(func() float64 { return math.Ldexp(1, e[2]) })
			got, want := c.result(r), c.result(theirs)
			c.each(func(i, j int) {
				if at := c.c.index(i, j); want[at] > 0 && float64(want[at]) <= fp.Huge[T]() {
					if compared++; got[at] != want[at] {
						t.Fatalf("%s, exponents %v: got %v, want %v", c.name, e, got[at], want[at])
					}
				}
			})
		}
	}
	if compared == 0 {
		t.Error("gonum kept nothing in range")
	}
}

func TestPanicsAreGonums(t *testing.T) { eachRoutines(t, testPanics[float32], testPanics[float64]) }

func testPanics[T kernel.Float](t *testing.T, ours routines[T]) {
	const size = 48
	rng, theirs, seen := testkit.Rand(5), routinesOf[T](gonum.Implementation{}), map[string]bool{}
	data := make([]T, 3*size*size)
	// Each argument is mostly right, so that every check has its turn to fail.
	often := func(right int, others ...int) int {
		if rng.IntN(8) > 0 {
			return right
		}
		return pick(rng, others...)
	}
	transpose := func() gblas.Transpose { return gblas.Transpose(often(int(pick(rng, no, yes)), 0)) }
	dim := func() int { return often(size, -1, 0, 1) }
	stride := func() int { return often(size, -1, 0, size-1, size+1) }
	slice := func(i int) []T { return data[i*size*size:][:often(size*size, 0, size-1, size*size-1)] }
	for range testkit.Size(2000, 500) {
		tA, tB, ul := transpose(), transpose(), gblas.Uplo(often(int(pick(rng, gblas.Upper, gblas.Lower)), int(gblas.All)))
		m, n, k, lda, ldb, ldc := dim(), dim(), dim(), stride(), stride(), stride()
		a, b, c, alpha, beta := slice(0), slice(1), slice(2), T(often(1, 0)), T(rng.IntN(2))
		s, d := gblas.Side(often(int(pick(rng, sides...)), 0)), gblas.Diag(often(int(pick(rng, diagonals...)), 0))
		incX, incY := often(1, 0, -1, -2*size), often(1, 0, -1, 2*size)
		for name, do := range map[string]func(routines[T]){
			"Gemm": func(r routines[T]) { r.gemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) },
			"Gemv": func(r routines[T]) { r.gemv(tA, m, n, alpha, a, lda, b, incX, beta, c, incY) },
			"Syrk": func(r routines[T]) { r.syrk(ul, tA, n, k, alpha, a, lda, beta, c, ldc) },

			"Syr2k": func(r routines[T]) { r.syr2k(ul, tA, n, k, alpha, a, lda, b, ldb, beta, c, ldc) },
			"Symm":  func(r routines[T]) { r.symm(s, ul, m, n, alpha, a, lda, b, ldb, beta, c, ldc) },
			"Trmm":  func(r routines[T]) { r.trmm(s, ul, tA, d, m, n, alpha, a, lda, c, ldc) },
			"Trsm":  func(r routines[T]) { r.trsm(s, ul, tA, d, m, n, alpha, a, lda, c, ldc) },
			"Trsv":  func(r routines[T]) { r.trsv(ul, tA, d, n, a, lda, c, incX) },
			"Ger":   func(r routines[T]) { r.ger(m, n, alpha, a, incX, b, incY, c, ldc) },
			"Dot":   func(r routines[T]) { r.dot(n, a, incX, b, incY) },
			"Axpy":  func(r routines[T]) { r.axpy(n, alpha, a, incX, c, incY) },
			"Scal":  func(r routines[T]) { r.scal(n, alpha, c, incX) },
			"Nrm2":  func(r routines[T]) { r.nrm2(n, a, incX) },
			"Swap":  func(r routines[T]) { r.swap(n, a, incX, c, incY) },
		} {
			message := func(r routines[T]) (text string) {
				defer func() { text = fmt.Sprint(recover()) }()
				do(r)
				return ""
			}
			got, want := message(ours), message(theirs)
			if got != want {
				t.Fatalf("%s %d×%d×%d: panic %q, want %q", name, m, n, k, got, want)
			}
			seen[want] = true
		}
	}
	if len(seen) < 18 {
		t.Errorf("met only %v", seen)
	}
}

func TestCoresChangeNoBit(t *testing.T) { testkit.Both(t, testCores[float32], testCores[float64]) }

func testCores[T kernel.Float](t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	r := routinesOf[T](blas.Gonum{})
	calls := append(everyCall[T]([3]int{301, 270, 260}, [3]int{2, 2100, 300}, [3]int{2100, 2, 300}), sidedCalls[T](380, 300)...)
	for i, c := range testkit.Thin(11, calls) {
		c.alpha, c.beta = []T{1, 0.3, -1}[i%3], []T{0, 0.7}[i/3%2]
		runtime.GOMAXPROCS(1)
		want := c.result(r)
		for _, cores := range []int{2, 5} {
			runtime.GOMAXPROCS(cores)
			var callers sync.WaitGroup
			for range 2 {
				callers.Go(func() {
					if !slices.EqualFunc(c.result(r), want, sameBits) {
						t.Errorf("%s differs on %d cores", c.name, cores)
					}
				})
			}
			callers.Wait()
		}
	}
}

func sameBits[T kernel.Float](x, y T) bool {
	return math.Float64bits(float64(x)) == math.Float64bits(float64(y))
}

func TestOneCoreAllocatesNothing(t *testing.T) {
	if kernel.Active() == kernel.Portable {
		t.Skip("gonum's Gemm allocates")
	}
	r := routinesOf[float32](blas.Gonum{})
	for _, c := range everyCall[float32]([3]int{3, 3, 3}, [3]int{1, 300, 300}, [3]int{300, 1, 300}, testkit.Size([3]int{200, 200, 260}, [3]int{200, 20, 26})) {
		// The race detector makes pools forget at times; the mean rounds that away.
		if allocs := testing.AllocsPerRun(20, func() { c.do(r, 0.5, 0.5, c.c.data) }); allocs != 0 {
			t.Errorf("%s: %v allocations", c.name, allocs)
		}
	}
}

func TestThroughMat(t *testing.T) {
	defer blas64.Use(blas64.Implementation())
	rng := testkit.Rand(6)
	a, b := testkit.Dense(testkit.Normal[float64](rng, 300, 150)), testkit.Dense(testkit.Normal[float64](rng, 300, 70))
	compute := func(with gblas.Float64) map[string]mat.Matrix {
		blas64.Use(with)
		var (
			product, normal, leastSquares, inverse mat.Dense
			gram                                   mat.SymDense
			vector                                 mat.VecDense
			cholesky                               mat.Cholesky
		)
		product.Mul(a.T(), b)
		vector.MulVec(a.T(), b.ColView(3))
		gram.SymOuterK(1, a.T())
		if !cholesky.Factorize(&gram) {
			t.Fatal("the Gram matrix is not definite")
		}
		for _, err := range []error{cholesky.SolveTo(&normal, &product), leastSquares.Solve(a, b), inverse.Inverse(&gram)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		return map[string]mat.Matrix{"Mul": &product, "MulVec": &vector, "SymOuterK": &gram, "Cholesky": &normal, "QR": &leastSquares, "LU": &inverse}
	}
	want := compute(gonum.Implementation{})
	for name, got := range compute(blas.Gonum{}) {
		if !mat.EqualApprox(got, want[name], 1e-11) {
			t.Errorf("%s differs from gonum's", name)
		}
	}
}
