package knn

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// exactOrder returns all the points, nearest first and then by index.
func exactOrder[T kernel.Float](points blas.Matrix[T], query []T) []int32 {
	order, sqDist := make([]int32, points.Rows), make([]float64, points.Rows)
	for i := range order {
		order[i], sqDist[i] = int32(i), kernel.SqDist64(query, points.Row(i))
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(sqDist[a], sqDist[b]), int(a-b)) })
	return order
}

func checkTree[T kernel.Float](t *testing.T, points, queries blas.Matrix[T], ks ...int) {
	t.Helper()
	tree := testkit.Must(NewVPTree(points))
	results := make([]*Neighbors[T], len(ks))
	for j, k := range ks {
		results[j] = testkit.Must(tree.NewNeighbors(queries.Rows, k))
		testkit.NoError(t, tree.SearchBatch(results[j], queries))
	}
	for i := range queries.Rows {
		want := exactOrder(points, queries.Row(i))
		for _, found := range results {
			if got, _ := found.Row(i); !slices.Equal(got, want[:found.K]) {
				t.Fatalf("%d×%d, query %d: got %v, want %v", points.Rows, points.Cols, i, got, want[:found.K])
			}
		}
	}
}

// The sizes lie on both sides of each choice that a tree makes.
func TestTreeShapes(t *testing.T) { testkit.Both(t, testTreeShapes[float32], testTreeShapes[float64]) }

func testTreeShapes[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		t.Run(shape.Name, func(t *testing.T) {
			t.Parallel()
			rng := testkit.Rand(1)
			for _, dim := range []int{2, shortRow - 1, shortRow, 40} {
				points, queries := testkit.Draw[T](shape, rng, 3*bufferSize+1, dim), testkit.Draw[T](shape, rng, 12, dim)
				checkTree(t, points, queries, 1, 2, maxBufferedK, maxBufferedK+1)
			}
		})
	}
}

// Each query ties between two points of a line, where the triangle inequality
// is an equality. The scales make T's squares inexact, underflow and overflow.
func TestTreeTiesOnALine(t *testing.T) {
	testkit.Both(t, testTreeTiesOnALine[float32], testTreeTiesOnALine[float64])
}

func testTreeTiesOnALine[T kernel.Float](t *testing.T) {
	const n = 512
	for _, step := range []float64{1, 1021, 1021 * 0x1p-88, 1021 * 0x1p50} {
		for _, dim := range []int{3, shortRow + 3} {
			points := testkit.Generate[T](n, dim, func(i, _ int) float64 { return step * float64(2*(i*37%n)) })
			queries := testkit.Generate[T](n/8, dim, func(i, _ int) float64 { return step * float64(16*i-1) })
			checkTree(t, points, queries, 1, 3)
		}
	}
}

// Estimates that err as far as their bound allows, or differ only in the bits
// that a key drops, must give the exact order in whatever order they come.
func TestTopKBufferKeepsExactOrder(t *testing.T) {
	const n = 3 * bufferSize
	rng, query := testkit.Rand(2), []float64{0}
	for _, test := range []struct{ spacing, relative float64 }{{0x1p-52, 0}, {1e-4, 1e-2}, {1, 1e-9}} {
		points := testkit.Generate[float64](n, 1, func(int, int) float64 { return 1 + test.spacing*float64(rng.IntN(n/4)) })
		want := exactOrder(points, query)
		shuffled, worstFirst := slices.Clone(want), slices.Clone(want)
		rng.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		slices.Reverse(worstFirst)

		for _, order := range [][]int32{want, shuffled, worstFirst} {
			estimates := make([]float64, n)
			for i, point := range order {
				estimates[i] = kernel.SqDist64(query, points.Row(int(point))) * (1 + 0.98*test.relative*math.Copysign(1, rng.NormFloat64()))
			}
			for _, k := range []int{1, 7, maxBufferedK, maxBufferedK + 1} {
				s := topKBuffer[float64]{top: new(newTopK(points, k)), order: order}
				s.reset(query, errorBound{relative: test.relative})
				for first := 0; first < n; first += 3 {
					s.add(first, estimates[first:first+3])
				}
				s.flush()
				if !slices.EqualFunc(s.top.best, want[:k], func(c topKEntry, i int32) bool { return c.index == i }) {
					t.Fatalf("%+v: got %v, want %v", test, s.top.best, want[:k])
				}
			}
		}
	}
}

func TestTreeReadsFewLeaves(t *testing.T) {
	rng := testkit.Rand(3)
	for _, dim := range []int{3, 4 * shortRow} {
		points := testkit.Generate[float32](8192, dim, func(_, j int) float64 { return rng.NormFloat64() * float64(1-min(j/3, 1)) })
		if leaves := newVPTree(points.Clone()).meanLeaves(10); leaves > 10 {
			t.Errorf("%d columns: a search reads %v leaves", dim, leaves)
		}
	}
}

func TestSafeSqDistAtEveryScale(t *testing.T) {
	rng := testkit.Rand(4)
	for exponent := -140; exponent < 120; exponent++ {
		pair := testkit.Generate[float32](2, 20, func(int, int) float64 { return math.Ldexp(rng.NormFloat64(), exponent) })
		got, want := safeSqDist(pair.Row(0), pair.Row(1)), kernel.SqDist64(pair.Row(0), pair.Row(1))
		if math.Abs(got-want) > measuredError[float32](20).relative*want {
			t.Errorf("at 2^%d: got %v, want %v", exponent, got, want)
		}
	}
}

// A vantage point that stood back from these points would lie out of range.
func TestTreeAtTheEdgeOfRange(t *testing.T) {
	testkit.Both(t, testTreeAtTheEdgeOfRange[float32], testTreeAtTheEdgeOfRange[float64])
}

func testTreeAtTheEdgeOfRange[T kernel.Float](t *testing.T) {
	rng, edge := testkit.Rand(5), min(fp.Huge[T](), MaxMagnitude)
	for _, dim := range []int{2, shortRow} {
		points := testkit.Generate[T](300, dim, func(int, int) float64 { return edge * (2*rng.Float64() - 1) })
		checkTree(t, points, points.Slice(0, 20), 1, 10)
		testkit.NoError(t, check.Row(newVPTree(points.Clone()).vantages, 0))
	}
}
