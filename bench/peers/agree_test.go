package main

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// A comparison is fair only if every variant of the peer does the whole work.

func answerOf(t *testing.T, s side) []float64 {
	t.Helper()
	// Twice, since a run that spoilt its input would time other work afterwards.
	_, err := s.run(2)
	testkit.NoError(t, err)
	answer, err := s.answer()
	testkit.NoError(t, err)
	return answer
}

func agree(t *testing.T, c contest, tol float64) {
	t.Helper()
	want := answerOf(t, c.ours)
	if len(c.peers) == 0 || kernel.Dot(want, want) == 0 {
		t.Fatal("there is nothing to compare")
	}
	for _, peer := range c.peers {
		testkit.Close(t, peer.name, answerOf(t, peer), want, tol)
	}
}

// sharedLab starts Python once. It exits with the tests, when its input closes.
var sharedLab = sync.OnceValue(func() *lab { return newLab(level{}, 0, "") })

func faissLab(t *testing.T) *lab {
	t.Helper()
	l := sharedLab()
	testkit.NoError(t, l.noFaiss)
	return l
}

func TestBareProducts(t *testing.T) {
	testkit.Both(t, testBareProducts[float32], testBareProducts[float64])
}

func testBareProducts[T kernel.Float](t *testing.T) {
	const n, m, dim = 50, 20, 30
	rows, anchors := pad(normal[T](1, n, dim), 3), normal[T](2, m, dim)
	whole := blas.Matrix[float64]{Rows: n, Cols: m, Stride: m, Data: answerOf(t, mul(rows, anchors))}
	for _, order := range []layout{asStored, preTransposed, anchorsFirst} {
		for _, block := range []int{10, 12, n} {
			// Only the last block's result remains.
			want := whole.Slice((n-1)/block*block, n).Clone()
			if order == anchorsFirst {
				want = transposed(want)
			}
			peer := bareProduct(make([]T, n*m), rows, anchors, order, block)
			testkit.Close(t, peer.name, answerOf(t, peer)[:len(want.Data)], want.Data, 100*simd.MulError[T](dim))
		}
	}
}

func TestCholesky(t *testing.T) { agree(t, choleskyContest(37, 10), 1e-6) }

func TestDistance(t *testing.T) {
	for _, dim := range []int{16, 129} {
		agree(t, distanceContest(dim), 1e-4)
	}
}

func TestTree(t *testing.T) { agree(t, testkit.Must(treeContest(500, 40)), 1e-5) }

func TestChoice(t *testing.T) {
	kinds := map[string]bool{}
	for _, dim := range []int{2, 64} {
		c := testkit.Must(choiceContest(normal[float32](1, 20000, dim), normal[float32](2, 20, dim)))
		agree(t, c, 1e-3)
		kinds[c.ours.name+" over "+c.peers[0].name] = true
	}
	if !kinds["tree over scan"] || !kinds["scan over tree"] {
		t.Errorf("the choices were %v, want one of each", kinds)
	}
}

func TestFlat(t *testing.T) {
	points, queries := normal[float32](1, 60, 17), pad(normal[float32](2, 70, 17), 3)
	agree(t, testkit.Must(flatContest(faissLab(t), points, queries, neighbors)), 1e-4)
}

func TestSearch(t *testing.T) {
	l, data := faissLab(t), split{normal[float32](1, 60, 17), pad(normal[float32](2, 20, 17), 3)}
	for _, m := range []metric{euclidean, cosine, innerProduct} {
		for _, alone := range []bool{false, true} {
			agree(t, testkit.Must(search{metric: m, k: 7, alone: alone}.contest(l, data)), 1e-4)
		}
	}
}

// Each run of Faiss goes on from the last, and answers only its own queries.
func TestQueriesTakeTurns(t *testing.T) {
	points, queries := testkit.Matrix[float32](1, 0), testkit.Matrix[float32](1, 1, 2, 3, 4, 5)
	peer := testkit.Must(faissSearches(faissLab(t), points, queries, request{K: 1, Count: 1}, []int{0}))[0]
	for _, want := range [][]float64{{1, 4, 0, 0, 0}, {0, 0, 9, 16, 0}, {1, 0, 0, 0, 25}} {
		testkit.Close(t, "the distances", answerOf(t, peer), want, 0)
	}
}

func TestPairwise(t *testing.T) {
	a, b := pad(normal[float32](1, 20, 17), 3), normal[float32](2, 60, 17)
	agree(t, testkit.Must(pairwiseContest(faissLab(t), a, b)), 1e-4)
}

func TestSciPyAndScikitLearn(t *testing.T) {
	l, data := faissLab(t), split{normal[float32](1, 300, 3), normal[float32](2, 20, 3)}
	means := testkit.Must(kmeansContest(l, data.points, 1))
	sklearn, err := sklearnMeans(l, 1, "random")
	if errors.Is(err, errNoPackage) {
		t.Skip(err) // scikit-learn needs SciPy, so one test serves for both
	}
	means.peers = []side{sklearn}
	agree(t, means, 1e-5)
	for _, alone := range []bool{false, true} {
		agree(t, testkit.Must(search{metric: euclidean, k: 7, alone: alone, kdTree: true}.contest(l, data)), 1e-4)
	}
}

func TestQueriesAreNotPoints(t *testing.T) {
	data := newSplit(testkit.Matrix[float32](2, 1, 2, 3, 4), testkit.Matrix[float32](2, 3, 4, 2, 1, 1, 2, 2, 1, 5, 6))
	if want := []float32{2, 1, 5, 6}; !slices.Equal(data.queries.Data, want) {
		t.Errorf("the queries are %v, want %v", data.queries.Data, want)
	}
}

func TestPipeline(t *testing.T) {
	const s = 10
	coder := testkit.Must(lpc.New(normal[float32](1, 60, 16), lpc.WithNearest(s)))
	agree(t, testkit.Must(pipelineContest(faissLab(t), coder, normal[float32](2, 70, 16), s)), 2*testkit.Allowed[float32](nil))
}

// The sides start from different centres, so only their inertias can agree.
func TestKMeans(t *testing.T) {
	// More rows for each centre than Faiss would use by default.
	rows := normal[float32](1, 3000, 8)
	c := testkit.Must(kmeansContest(faissLab(t), rows, 5))
	var inertias []float64
	for _, s := range append([]side{c.ours}, c.peers...) {
		answerOf(t, s)
		inertias = append(inertias, testkit.Must(inertia(s, rows)))
	}
	for _, theirs := range inertias[1:] {
		if !(math.Abs(inertias[0]/theirs-1) < 0.02) {
			t.Errorf("the inertias are %v, ours first", inertias)
		}
	}

	// One centre is the mean of the rows, and not of a sample.
	agree(t, testkit.Must(kmeansContest(faissLab(t), rows, 1)), 1e-5)
}

func TestInertia(t *testing.T) {
	centers := local("two centres", 1, []float32{0, 0, 10, 0}, func() {})
	if got := testkit.Must(inertia(centers, testkit.Matrix[float32](2, 1, 0, 10, 3))); got != 5 {
		t.Errorf("inertia is %v, want 5", got)
	}
}
