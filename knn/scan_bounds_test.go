package knn

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// One slack often has room to spare for another, so a search would seldom show that one is missing. These
// tests check each step of the proofs by itself. The command in fuzz/planted takes out each slack to see one fail.

// eachEdgeCase calls check with small scans in every metric and encoding, on rows that make some bound tight.
func eachEdgeCase[T kernel.Float](check func(name string, sc *scan[T])) {
	rng := testkit.Rand(1)
	normal := func(int, int) float64 { return rng.NormFloat64() }
	remote := func(row int) func(i, j int) float64 {
		return func(i, _ int) float64 {
			if i == row {
				return 1e25 * rng.NormFloat64()
			}
			return rng.NormFloat64()
		}
	}
	cases := []struct {
		name string
		dim  int
		draw func(i, j int) float64
	}{
		{"a line", 1, normal},
		{"a plane", 2, normal},
		{"normal", 65, normal},
		{"far clusters", 3, func(i, _ int) float64 { return 1e4*float64(i%2) + rng.NormFloat64() }},
		{"nearly parallel", 3, func(_, j int) float64 { return float64(1+j) + 200*fp.Roundoff[T]()*rng.NormFloat64() }},
		{"parallel but for rounding", 3, func(_, j int) float64 { return float64(1+j) + 1e-8*rng.NormFloat64() }},
		{"squares that underflow", 2, func(int, int) float64 { return 1e-161 * rng.NormFloat64() }},
		{"all scales", 64, func(i, _ int) float64 { return rng.NormFloat64() * math.Pow(10, float64(min(i%64-32, 0))) }},
		// A frame is fitted to a sample, which cannot hold both of these rows. The one that it lacks is out of range.
		{"row 0 remote", 2, remote(0)},
		{"row 1 remote", 2, remote(1)},
		{"one direction but for 1e-70", 2, func(_, j int) float64 { return []float64{1, 1e-70 * rng.NormFloat64()}[j] }},
		{"rank one", 256, func(i, _ int) float64 { return math.Sin(float64(i)) }},
		{"signs", 128, func(i, _ int) float64 { return float64(i%2*2-1) * (1 + 1e-3*rng.Float64()) }},
	}
	for _, c := range cases {
		points := testkit.Generate[T](testkit.Size(130, 66), c.dim, c.draw)
		for m := range exactDistances {
			for _, sc := range inEveryEncoding(points, metric(m)) {
				check(c.name+", "+sc.describe(), sc)
			}
		}
	}
}

func TestBoundsPassAPointAtItsOwnDistance(t *testing.T) {
	testkit.Both(t, testBoundsPassAPointAtItsOwnDistance[float32], testBoundsPassAPointAtItsOwnDistance[float64])
}

func testBoundsPassAPointAtItsOwnDistance[T kernel.Float](t *testing.T) {
	eachEdgeCase(func(name string, sc *scan[T]) {
		// Every third query lies far outside the points.
		queries := sc.points.Select(sample.Indices(sc.points.Rows, testkit.Size(12, 3)))
		for i := 2; i < queries.Rows; i += 3 {
			kernel.Rescale(queries.Row(i), queries.Row(i), 0, -T(10*i))
		}
		if c := sc.encodings[0]; math.IsNaN(c.maxNorm + c.maxError) {
			t.Fatalf("%s: bound broken: the greatest norm and error are %v and %v", name, c.maxNorm, c.maxError)
		}
		wide, wideQueries, b := testkit.Dense(sc.points), testkit.Dense(queries), sc.newBatch(1, 1)
		for query := range queries.Rows {
			testkit.NoError(t, b.load(queries.Slice(query, query+1)))
			list := &b.lists[0]
			for slot, row := range sc.rows {
				list.threshold = exactDistances[sc.metric](wideQueries.RawRowView(query), wide.RawRowView(int(row)))
				if c := (neighbor{b.measure(list, row), row}); !(math.Abs(c.distance-list.threshold) <= b.slack(list, c)) {
					t.Fatalf("%s: bound broken: measured %v ± %v, want %v", name, c.distance, b.slack(list, c), list.threshold)
				}
				if rounded := float64(T(list.threshold)); sc.widenLimit(rounded) < list.threshold {
					t.Fatalf("%s: bound broken: a limit of %v leaves out %v", name, rounded, list.threshold)
				}
				b.setLimits(list)
				block := int32(slot / blockSize)
				sc.encodings[0].Score(b.masks, b.scores, sc.encodings[0].blocks, b.records, []int32{block}, []int32{0})
				if byBox := !slices.Contains(b.blocksLeft(list), block); byBox || b.masks[0]>>(slot%blockSize)&1 == 0 {
					t.Fatalf("%s: bound broken: row %d is ruled out for query %d; by its box: %v", name, row, query, byBox)
				}
			}
		}
	})
}

// exactVector returns a row in the frame, in float64. Given a length, it returns its short vector.
func exactVector(sc *scan[float32], row int32, length int) []float64 {
	x := blas.Convert[float64](sc.points.Slice(int(row), int(row)+1)).Data
	if norm := floats.Norm(x, 2); sc.metric == cosine && norm > 0 {
		floats.Scale(1/norm, x)
	}
	for j, origin := range sc.origin {
		x[j] = x[j]*sc.scale - float64(origin)
	}
	if length == 0 {
		return x
	}
	dim, directions := sc.encodings[0].basis.Dims()
	identity, basis := blas.NewMatrix[float32](dim, dim), blas.NewMatrix[float32](dim, directions)
	for j := range dim {
		identity.Row(j)[j] = 1
	}
	blas.Mul(basis, identity, sc.encodings[0].basis)
	short := make([]float64, length)
	for j := range length - 1 {
		for i, v := range x {
			short[j] += v * float64(basis.Row(i)[j])
		}
	}
	short[length-1] = math.Sqrt(floats.Dot(x, x) - floats.Dot(short, short))
	return short
}

func TestErrorsCoverTheExactVectors(t *testing.T) {
	eachEdgeCase(func(name string, sc *scan[float32]) {
		q, b, dims := newQuantizers(sc.encodings)[0], sc.newBatch(1, 1), sc.blockBoxes.dims
		slots := sample.Indices(len(sc.rows), testkit.Size(40, 4))
		sc.eachProjected(sc.encodings[0].basis, sample.Pick(sc.rows, slots), func(position int, p *projector[float32], i int) {
			slot := slots[position]
			if p.sqNorms[i] == infinity {
				return
			}
			r, length := q.quantize(p, i, special.MaxInt8Point), 0
			if sc.encodings[0].short {
				length = sc.encodings[0].Len()
			}
			exact, sqError := exactVector(sc, sc.rows[slot], length), 0.0
			if norm := floats.Norm(exact, 2); !(r.minNorm <= norm) {
				t.Fatalf("%s: bound broken: slot %d has a norm of %v, under %v", name, slot, norm, r.minNorm)
			}
			for j, v := range exact {
				sqError += math.Pow(v-float64(r.step)*float64(q.integers[j]), 2)
			}
			if !(math.Sqrt(sqError) <= r.err) {
				t.Fatalf("%s: bound broken: slot %d errs by %v, over %v", name, slot, math.Sqrt(sqError), r.err)
			}

			short, ends := exactVector(sc, sc.rows[slot], dims), sc.blockBoxes.from(slot/blockSize)
			for j, v := range short {
				if lower, upper := ends[2*j*groupSize], ends[(2*j+1)*groupSize]; !(float64(lower) <= v && v <= float64(upper)) {
					t.Fatalf("%s: bound broken: slot %d has %v outside [%v, %v]", name, slot, v, lower, upper)
				}
			}
			if sc.metric == innerProduct {
				return
			}
			// As a query, the row reaches its own exact short vector at a distance of 0.
			testkit.NoError(t, b.load(blas.RowVector(sc.points.Row(int(sc.rows[slot])))))
			list := &b.lists[0]
			list.threshold = 0
			b.setLimits(list)
			computed := blas.Convert[float64](blas.RowVector(list.short[:dims])).Data
			if sqError := kernel.SqDist64(short, computed); !(float32(sqError) <= list.boxLimit) {
				t.Fatalf("%s: bound broken: query %d errs by %v in squares, over %v", name, slot, sqError, list.boxLimit)
			}
		})
	})
}

func TestAnyBasisContracts(t *testing.T) {
	parallel := testkit.Generate[float32](5, 9, func(_, j int) float64 { return float64(1 - min(j, 1)) })
	orthogonal := testkit.Generate[float32](5, 9, func(i, j int) float64 { return float64(1 - min((i-j)*(i-j), 1)) })
	for _, basis := range []blas.Matrix[float32]{parallel, orthogonal} {
		contract(basis)
		var svd mat.SVD
		svd.Factorize(testkit.Dense(basis), mat.SVDNone)
		if norm := svd.Values(nil)[0]; norm*norm > 1-shrinkage || norm < 0.99 {
			t.Errorf("bound broken: the basis has a norm of %v", norm)
		}
	}
}

// Every sum of 16 bits is at its greatest where the query equals the point, and all the elements round up.
func TestEightBitSumsFit(t *testing.T) {
	for _, dim := range []int{16, 60, 100, 128, 200} {
		c := encoding[float32]{BlockFormat: special.BlockFormat{Words: (dim + 3) / 4, EightBit: true}}
		q, f := newQuantizers([]*encoding[float32]{&c})[0], frame[float32]{scale: 1}
		p := f.newProjector(blas.Pack(blas.NewMatrix[float32](dim, 0)), 1)
		for first := float32(0); first < 3; first += 0.01 {
			x := p.centered.Row(0)
			kernel.Rescale(x, make([]float32, dim), -1, 1)
			x[0] = first
			p.sqNorms[0] = float64(kernel.Dot(x, x))
			q.quantize(p, 0, special.MaxInt8Point)
			for segment := range slices.Chunk(q.integers, 4*special.SegmentWords) {
				var sums [2]float32
				for j, v := range segment {
					sums[j/2%2] += v * v
				}
				if max(sums[0], sums[1]) > math.MaxInt16 || slices.Max(segment) > special.MaxInt8Point {
					t.Fatalf("bound broken: %d columns give sums of %v", dim, sums)
				}
			}
		}
	}
}
