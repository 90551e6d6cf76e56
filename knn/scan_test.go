package knn

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

var exactDistances = [...]func(x, v []float64) float64{
	euclidean: oracle.SqDist, cosine: oracle.CosineDistance, innerProduct: oracle.NegativeDot,
}

// inEveryEncoding returns a scan of the points in each encoding that a trial could choose.
func inEveryEncoding[T kernel.Float](points blas.Matrix[T], m metric) (scans []*scan[T]) {
	planned := newScan(points, m)
	for _, c := range planned.encodings {
		sc := *planned
		sc.index = &sc
		sc.keep(c)
		sc.fill()
		scans = append(scans, &sc)
	}
	return scans
}

func (sc *scan[T]) describe() string {
	c := sc.encodings[0]
	return fmt.Sprintf("metric %d, %+v, short %v, expanded %v", sc.metric, c.BlockFormat, c.short, c.expanded)
}

// This property belongs with those of package fuzz, but only here can it reach every encoding.
var scans = property.Property{Single: scansAreExact[float32], Double: scansAreExact[float64], Cases: 500}

func TestScans(t *testing.T) { scans.Check(t) }
func FuzzScans(f *testing.F) { scans.Fuzz(f) }

// drawRows returns rows of a shape, of which some may be copies, zeros, or far longer or shorter than the rest.
func drawRows[T kernel.Float](c *property.Case, shape testkit.Shape, n, dim int) blas.Matrix[T] {
	rows := testkit.Draw[T](shape, c.Rand, n, dim)
	for range c.Size("odd rows", 0, n/2) {
		row := rows.Row(c.Rand.IntN(n))
		copy(row, rows.Row(c.Rand.IntN(n)))
		kernel.Rescale(row, row, 0, []T{1, 1, 1, 1, 0, -1, 1e-12, 1e4, 1e12}[c.Rand.IntN(9)])
		for j, v := range row {
			row[j] = min(max(v, -1e38), 1e38)
		}
	}
	return rows
}

// In any metric and encoding, filtered or not, a scan finds what brute force finds, ties included.
func scansAreExact[T kernel.Float](c *property.Case) {
	n, dim := c.Size("points", 1, 700), c.Size("columns", 1, 140)
	if c.OneIn("groups", 6) {
		n, dim = c.Between("points", 2049, 3200), c.Size("columns", 1, 70)
	}
	shape, m := property.Pick(c, "shape", testkit.Shapes...), property.Pick(c, "metric", euclidean, cosine, innerProduct)
	points := drawRows[T](c, shape, n, dim)
	if c.OneIn("unlike queries", 3) {
		shape = property.Pick(c, "their shape", testkit.Shapes...)
	}
	queries := drawRows[T](c, shape, c.Size("queries", 1, max(8, min(80, 50000/n/dim))), dim)
	copy(queries.Row(0), points.Row(c.Rand.IntN(n)))

	all := inEveryEncoding(points, m)
	sc := all[c.Between("encoding", 0, 6)%len(all)]
	index, allowed := Index[T](sc), slices.Repeat([]bool{true}, n)
	for range c.Between("filters", 0, 2) {
		share, kept := property.Pick(c, "share", 0.99, 0.5, 0.1, 0.01), slices.Index(allowed, true)
		halfSpace := c.OneIn("a half-space", 3) // which empties whole blocks
		index = testkit.Must(index.Filter(func(row int) bool {
			allowed[row] = row == kept || c.Rand.Float64() < share && (!halfSpace || points.Row(row)[0] > points.Row(kept)[0])
			return allowed[row]
		}))
	}
	k := c.Size("k", 1, min(n+1, 500))
	batch, one := testkit.Must(index.NewNeighbors(queries.Rows, k)), testkit.Must(index.NewNeighbors(1, k))
	batch.searcher.batch.cached = c.OneIn("as if cached", 2)
	if err := index.SearchBatch(batch, queries); err != nil {
		c.Fatalf("%v", err)
	}
	var matches Matches[T]
	widePoints, wideQueries := testkit.Dense(points), testkit.Dense(queries)
	for i := range queries.Rows {
		order, _ := oracle.RankBy(exactDistances[m], widePoints, wideQueries.RawRowView(i))
		order = slices.DeleteFunc(order, func(row int32) bool { return !allowed[row] })
		want := order[:min(k, len(order))]
		limit := exactDistances[m](wideQueries.RawRowView(i), widePoints.RawRowView(int(want[len(want)-1])))
		_, _ = index.Search(one, queries.Row(i)), index.Within(&matches, queries.Row(i), limit) // the batch has checked it
		got, _ := batch.Row(i)
		if !slices.Equal(got, want) || !slices.Equal(one.Index, want) {
			c.Fatalf("%s, query %d: got %v in a batch and %v alone, want %v", sc.describe(), i, got, one.Index, want)
		}
		if n := len(matches.Index); n < len(want) || n > len(order) || !slices.Equal(matches.Index, order[:n]) {
			c.Fatalf("%s, query %d: within %v got %v, want at least %v", sc.describe(), i, limit, matches.Index, want)
		}
	}
}

// Rows in a repeating order must not pass for those of one phase.
func TestSamplesSeeEveryPhase(t *testing.T) {
	const period, n = 8, 8*512 - 1
	phases := testkit.Generate[float32](n, 1, func(i, _ int) float64 { return float64(i % period) })
	sc := newScan(phases, euclidean)
	testkit.Close(t, "origin", []float64{float64(sc.origin[0]) / sc.scale}, []float64{(period - 1) / 2.0}, 0.5)

	// One phase is spread out. The others lie in tight clusters, which integers cannot resolve.
	rng := testkit.Rand(1)
	points := testkit.Generate[float32](n, 8, func(i, _ int) float64 {
		if i%period == 0 {
			return 1e5 * rng.NormFloat64()
		}
		return 1e5*float64(i%2) + rng.NormFloat64()
	})
	if _, cost := planScan(points, euclidean, 10); cost < newCostModel(points, 10).flat(false) {
		t.Error("a scan claims to resolve tight clusters")
	}
}

func TestTrialChoosesByTheSpectrum(t *testing.T) {
	n, dim, rng := testkit.Size(8192, 4096), 128, testkit.Rand(2)
	mixing := blas.Pack(testkit.Normal[float32](rng, 12, dim))
	lowRank := blas.NewMatrix[float32](n, dim)
	blas.Mul(lowRank, testkit.Normal[float32](rng, n, 12), mixing)
	for _, m := range []metric{euclidean, cosine, innerProduct} {
		if sc, _ := planScan(lowRank, m, 10); !sc.encodings[0].short {
			t.Errorf("rank 12: %s", sc.describe())
		}
		// Only a kernel multiplies bytes sooner.
		sc, _ := planScan(testkit.Normal[float32](rng, n, dim), m, 1)
		if sc.encodings[0].short || !sc.encodings[0].EightBit && kernel.Active() != kernel.Portable {
			t.Errorf("normal rows: %s", sc.describe())
		}
	}
}

// The bounds must do their work: an exact search that measured every point would pass the other tests.
func TestBoundsRuleOutMostPoints(t *testing.T) {
	const n, dim, k = 3000, 64, 5
	rng := testkit.Rand(3)
	rows := testkit.Generate[float32](n+1, dim, func(_, j int) float64 { return rng.NormFloat64() * math.Pow(0.5, float64(j)) })
	points, query := rows.Slice(0, n), rows.Slice(n, n+1)
	for m, exact := range exactDistances {
		_, distances := oracle.RankBy(exact, testkit.Dense(points), testkit.Dense(query).RawRowView(0))
		for _, sc := range inEveryEncoding(points, metric(m)) {
			b := sc.newBatch(k, 1)
			testkit.NoError(t, b.load(query))
			b.lists[0].threshold = distances[k-1]
			b.setLimits(&b.lists[0])
			blocks, survivors := b.blocksLeft(&b.lists[0]), 0
			sc.encodings[0].Score(b.masks, b.scores, sc.encodings[0].blocks, b.records, blocks, []int32{0})
			for i, score := range b.scores[:len(blocks)*blockSize] {
				if sc.occupied[blocks[i/blockSize]]>>(i%blockSize)&1 != 0 && !(score > b.lists[0].cutoff) {
					survivors++
				}
			}
			if len(blocks) > len(sc.occupied)/2 || survivors < k || survivors > n/20 {
				t.Errorf("%s: %d blocks and %d points are left", sc.describe(), len(blocks), survivors)
			}
		}
	}
}

// The points lie near a few directions, and some of the queries do not.
func TestQueriesUnlikeThePoints(t *testing.T) {
	const n, dim, k = 2600, 64, 3
	rng := testkit.Rand(4)
	draw := func(_, j int) float64 { return rng.NormFloat64() * []float64{1, 0.2}[min(j/10, 1)] }
	points, queries := testkit.Generate[float32](n, dim, draw), testkit.Generate[float32](testkit.Size(30, 3), dim, draw)
	for i := 0; i < queries.Rows; i += 2 {
		kernel.Rescale(queries.Row(i)[20:], queries.Row(i)[20:], 0, 50*float32(1+i*i))
	}
	widePoints, wideQueries := testkit.Dense(points), testkit.Dense(queries)
	for m, exact := range exactDistances {
		sc := newScan(points, metric(m))
		sc.keep(sc.encodings[0])
		found := testkit.Must(sc.fill().NewNeighbors(queries.Rows, k))
		testkit.NoError(t, sc.SearchBatch(found, queries))
		for i := range queries.Rows {
			order, _ := oracle.RankBy(exact, widePoints, wideQueries.RawRowView(i))
			if got, _ := found.Row(i); !slices.Equal(got, order[:k]) {
				t.Errorf("%s, query %d: got %v, want %v", sc.describe(), i, got, order[:k])
			}
		}
		if b := found.searcher.batch; b.quantizer.short {
			t.Errorf("%s: no query used the fallback", sc.describe())
		}
	}
}

func TestMostRowsTiny(t *testing.T) {
	points := testkit.Normal[float32](testkit.Rand(5), 500, 8)
	for i := range points.Rows {
		kernel.Rescale(points.Row(i), points.Row(i), 0, []float32{1, 1e-12, 1e-12}[i%3])
	}
	if ends := newScan(points, innerProduct).groupBoxes.ends; ends[groupSize] == openEnd {
		t.Error("the longer rows have no bounds")
	}
}
