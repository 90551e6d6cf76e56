package fuzz

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

var neighbors = property.Property{
	Single: neighborsAreExact[float32], Double: neighborsAreExact[float64],
	Cases: 300, Guards: map[string]float64{"distances fit": 0.7},
}

func TestNeighbors(t *testing.T) { neighbors.Check(t) }
func FuzzNeighbors(f *testing.F) { neighbors.Fuzz(f) }

// Every index and every way to ask it gives what brute force gives, ties included.
func neighborsAreExact[T kernel.Float](c *property.Case) {
	var n, dim, count int
	switch property.Pick(c, "size", "few", "few", "few", "few", "screened", "screened", "chunks", "screened chunks") {
	case "few":
		n, dim, count = c.Size("points", 1, 300), c.Size("columns", 1, 70), c.Size("queries", 1, 40)
	case "screened":
		n, dim, count = c.Between("points", 200, 400), c.Between("columns", 64, 140), c.Size("queries", 1, 36)
	case "chunks":
		n, dim, count = c.Size("points", simd.MaxSelect, 2200), c.Size("columns", 1, 12), c.Size("queries", 1, 8)
	default:
		n, dim, count = c.Size("points", simd.MaxSelect, 1300), c.Between("columns", 48, 80), c.Size("queries", 1, 8)
	}
	k := c.Size("k", 1, min(n+1, 70))
	points, queries := drawCloud[T](c, n, count, dim)
	truth := bruteForce(testkit.Dense(points), testkit.Dense(queries), min(k, n))

	for _, index := range []knn.Index[T]{testkit.Must(knn.NewFlat(points)), testkit.Must(knn.NewVPTree(points))} {
		found := testkit.Must(index.NewNeighbors(count, k))
		for i, want := range truth {
			must(c, index.Search(found, queries.Row(i)))
			checkNeighbors(c, fmt.Sprintf("%T.Search, query %d", index, i), found, 0, want, dim, false)
		}
		for _, batch := range []struct {
			name   string
			search func(*knn.Neighbors[T], blas.Matrix[T]) error
		}{{"SearchBatch", index.SearchBatch}, {"Rank", index.Rank}} {
			must(c, batch.search(found, queries))
			for i, want := range truth {
				checkNeighbors(c, fmt.Sprintf("%T.%s, query %d", index, batch.name, i), found, i, want, dim, batch.name == "Rank")
			}
		}
	}
}

// An answer is the truth about one query.
type answer struct {
	index  []int32
	sqDist []float64
	reach  float64 // the squared distance to the farthest corner of the box around the points
}

func bruteForce(points, queries *mat.Dense, k int) []answer {
	count, dim := queries.Dims()
	answers := make([]answer, count)
	for j := range dim {
		lo, hi := mat.Min(points.ColView(j)), mat.Max(points.ColView(j))
		for i := range answers {
			side := max(queries.At(i, j)-lo, hi-queries.At(i, j))
			answers[i].reach += side * side
		}
	}
	for i := range answers {
		a, x := &answers[i], queries.RawRowView(i)
		for _, point := range oracle.Rank(points, x)[:k] {
			a.index, a.sqDist = append(a.index, int32(point)), append(a.sqDist, oracle.SqDist(x, points.RawRowView(point)))
		}
	}
	return answers
}

// checkNeighbors checks one row of results. Their distances may share an error if shifted is set.
func checkNeighbors[T kernel.Float](c *property.Case, what string, found *knn.Neighbors[T], row int, want answer, dim int, shifted bool) {
	index, sqDist := found.Row(row)
	if !slices.Equal(index, want.index) {
		c.Fatalf("%s: wrong neighbours %v, want %v at %v", what, index, want.index, want.sqDist)
	}
	if !slices.IsSorted(sqDist) || sqDist[0] < 0 || math.IsNaN(float64(sqDist[0])) {
		c.Fatalf("%s: distances %v", what, sqDist)
	}
	if !c.Guard("distances fit", want.reach < fp.Huge[T]()/4) {
		return
	}
	slack, least, most := found.Slack[row], math.Inf(1), math.Inf(-1)
	for j, d := range sqDist {
		least, most = min(least, float64(d)-want.sqDist[j]), max(most, float64(d)-want.sqDist[j])
	}
	if within := most-least <= 2*slack && (shifted || max(most, -least) <= slack); !within {
		c.Fatalf("%s: wrong distances %v, want %v ± %g", what, sqDist, want.sqDist, slack)
	}

	// A product errs by ε·(6‖x − o‖² + 3d), where ε is under the sum below. With the
	// origin o among the points both lengths are within reach, whatever their offset.
	epsilon := simd.MulError[T](dim+2)/2 + 7*fp.Roundoff[T]() + 2*float64(dim+2)*fp.Roundoff[float64]()
	if limit := 10*epsilon*want.reach + 2*float64(dim+2)*fp.Tiny[T](); !(slack <= limit) {
		c.Fatalf("%s: a slack of %g, where centring gives at most %g", what, slack, limit)
	}
}
