package blas_test

import (
	"fmt"
	"testing"

	gblas "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestSyr2k(t *testing.T) { eachRoutines(t, testSyr2k[float32], testSyr2k[float64]) }

// A·Bᵀ + B·Aᵀ is the one product [A B]·[B A]ᵀ, whose left operand holds both.
func testSyr2k[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(13)
	for _, s := range testkit.Thin(3, [][2]int{{35, 20}, {1, 1}, {2, 40}, {3, 300}, {11, 4}, {12, 3}, {17, 260}, {65, 1}, {260, 5}}) {
		for _, ul := range triangles {
			for _, tA := range transposes(rng) {
				n, k := s[0], s[1]
				ab, ba, c := randomMatrix[T](rng, tA, n, 2*k), randomMatrix[T](rng, no, n, 2*k), randomMatrix[T](rng, no, n, n)
				for i := range n {
					for j := range 2 * k {
						ba.data[ba.index(i, j)] = ab.data[ab.index(i, (j+k)%(2*k))]
					}
				}
				do := func(r routines[T], alpha, beta T, dst []T) {
					r.syr2k(ul, tA, n, k, alpha, ab.data, ab.stride, ab.data[ab.index(0, k):], ab.stride, beta, dst, c.stride)
				}
				call[T]{fmt.Sprintf("Syr2k %c%c %d×%d", ul, tA, n, k), ab, ba.transpose(), c, ul, 1, 0, do}.withRandomScalars(rng).check(t, r)
			}
		}
	}
}

func TestGer(t *testing.T) { eachRoutines(t, testGer[float32], testGer[float64]) }

func testGer[T kernel.Float](t *testing.T, r routines[T]) {
	rng := testkit.Rand(14)
	for _, s := range [][2]int{{1, 1}, {3, 70}, {9, 127}, {17, 129}, {4, 4099}, {4099, 3}} {
		for _, incX := range []int{1, -1, 2, -3} {
			for _, incY := range []int{1, -1, 3, -2} {
				m, n := s[0], s[1]
				x, y, a := randomVector[T](rng, m, incX), randomVector[T](rng, n, incY), randomMatrix[T](rng, no, m, n)
				do := func(r routines[T], alpha, _ T, dst []T) {
					r.ger(m, n, alpha, x.data, incX, y.data, incY, dst, a.stride)
				}
				name := fmt.Sprintf("Ger %d×%d, increments %d and %d", m, n, incX, incY)
				call[T]{name, x, y.transpose(), a, gblas.All, pick[T](rng, 1, -0.3, 0), 1, do}.check(t, r)
			}
		}
	}
}
