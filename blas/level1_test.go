package blas_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestLevel1(t *testing.T) { testkit.Both(t, testLevel1[float32], testLevel1[float64]) }

func testLevel1[T kernel.Float](t *testing.T) {
	rng, r := testkit.Rand(15), routinesOf[T](blas.Gonum{})
	one := view[T]{rows: 1, cols: 1, data: []T{1}}
	for _, n := range []int{1, 7, 8, 63, 64, 65, 127, 128, 129, 515} {
		for _, inc := range [][2]int{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}, {2, 1}, {1, 3}, {-2, -3}} {
			incX, incY := inc[0], inc[1]
			name := fmt.Sprintf(" %d, increments %d and %d", n, incX, incY)
			x, y := randomVector[T](rng, n, incX), randomVector[T](rng, n, incY)

			call[T]{"Dot" + name, x.transpose(), y, randomVector[T](rng, 1, 1), gblas.All, 1, 0, func(r routines[T], _, _ T, dst []T) {
				dst[0] = r.dot(n, x.data, incX, y.data, incY)
			}}.check(t, r)

			gotX, gotY, wantX, wantY := slices.Clone(x.data), slices.Clone(y.data), slices.Clone(x.data), slices.Clone(y.data)
			r.swap(n, gotX, incX, gotY, incY)
			copyInto(wantX, x, y)
			copyInto(wantY, y, x)
			if !slices.EqualFunc(gotX, wantX, sameBits) || !slices.EqualFunc(gotY, wantY, sameBits) {
				t.Errorf("Swap%s is wrong", name)
			}

			for _, scalar := range []T{-0.3, 1, 0} {
				one.data[0] = 1 // check spoils it if alpha is 0
				call[T]{"Axpy" + name, x, one, y, gblas.All, scalar, 1, func(r routines[T], alpha, _ T, dst []T) {
					r.axpy(n, alpha, x.data, incX, dst, incY)
				}}.check(t, r)
			}
			for _, scalar := range []T{-0.3, 1, 0} {
				if incY > 0 { // or BLAS does nothing
					call[T]{"Scal" + name, x, one, y, gblas.All, 0, scalar, func(r routines[T], _, beta T, dst []T) {
						r.scal(n, beta, dst, incY)
					}}.check(t, r)
				}
			}
		}
	}
}

func TestNrm2(t *testing.T) { testkit.Both(t, testNrm2[float32], testNrm2[float64]) }

// The norm must be accurate at every scale, whether or not its squares are in range.
func testNrm2[T kernel.Float](t *testing.T) {
	const n = 70
	r, x := routinesOf[T](blas.Gonum{}), randomVector[T](testkit.Rand(16), n, 1).data[:n]
	norm := math.Sqrt(kernel.SqDist64(x, make([]T, n)))
	_, top := math.Frexp(fp.Huge[T]())
	for e := 20 - top; e < top-10; e++ {
		scaled := guards[T](n + 1)
		for i, v := range x {
			scaled[i] = T(math.Ldexp(float64(v), e))
		}
		if got := math.Ldexp(float64(r.nrm2(n, scaled, 1)), -e); !(math.Abs(got/norm-1) <= 16*fp.Roundoff[T]()) {
			t.Fatalf("at the scale 2^%d the norm is %v, want %v", e, got, norm)
		}
	}
	for _, v := range []T{T(math.Inf(1)), T(math.NaN())} {
		x[3] = v
		if got := r.nrm2(n, x, 1); fmt.Sprint(got) != fmt.Sprint(v) {
			t.Errorf("with %v the norm is %v", v, got)
		}
	}
}
