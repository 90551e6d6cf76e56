package special

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
)

// randomIntegers returns a vector for a format, and its pairs. Some have the greatest elements
// that it takes, and others the greatest norm, with equal elements so that their products add up.
func randomIntegers(rng *rand.Rand, f BlockFormat, largest float64) (x []float64, pairs []int32) {
	x, pairs = make([]float64, f.Len()), make([]int32, QuantizeRoom(f.Len()))
	kind, sign := rng.IntN(3), float64(rng.IntN(2)*2-1)
	size, norm := len(x), 32767.0
	if f.EightBit {
		size, norm = 4*SegmentWords, 181
	}
	for segment := range slices.Chunk(x, size) {
		even := min(largest, math.Floor(norm/math.Sqrt(float64(len(segment)/2))))
		for j := range segment {
			segment[j] = []float64{math.Round(even * (2*rng.Float64() - 1)), sign * even, 0}[kind]
		}
		if at := 2 * rng.IntN(len(segment)/2); kind == 2 {
			segment[at] = sign * min(largest, math.Floor(norm/math.Sqrt2))
			segment[at+1] = segment[at]
		}
	}
	Quantize(pairs, x, make([]float64, len(x)), 1)
	return x, pairs
}

// checkScores fills some blocks and queries at random, and checks both ways of scoring against exact sums.
func checkScores(fail func(string, ...any), rng *rand.Rand, f BlockFormat, blocks, queries []int32, masks []uint64,
	scores []float32) {
	pointLimit, queryLimit, twin := 32767.0, 32767.0, scoreInt16Go
	if f.EightBit {
		pointLimit, queryLimit, twin = MaxInt8Point, MaxInt8Query, scoreInt8Go
	}
	var points [BlockSize][]float64
	var offsets, steps [BlockSize]float32
	source := make([]int32, f.BlockLen())
	for i := range points {
		var pairs []int32
		points[i], pairs = randomIntegers(rng, f, pointLimit)
		offsets[i], steps[i] = float32(rng.NormFloat64()), rng.Float32()
		if rng.IntN(16) == 0 {
			offsets[i] = float32([]float64{math.NaN(), math.Inf(-1)}[i%2])
		}
		if f.SetPoint(source, i, pairs, offsets[i], steps[i]); f.Steps(source)[i] != steps[i] {
			fail("%+v: point %d has lost its step", f, i)
		}
	}
	// Each block has the same points, rotated by its number.
	var whichBlocks, whichQueries []int32
	for _, block := range rng.Perm(len(blocks) / f.BlockLen()) {
		whichBlocks = append(whichBlocks, int32(block))
		for i := range points {
			f.CopyPoint(blocks[block*f.BlockLen():], i, source, (i+block)%BlockSize)
		}
	}
	var xs [][]float64
	for _, query := range rng.Perm(len(queries) / f.QueryLen()) {
		x, pairs := randomIntegers(rng, f, queryLimit)
		xs, whichQueries = append(xs, x), append(whichQueries, int32(query))
		f.SetQuery(queries[query*f.QueryLen():], pairs)
		SetTerms(queries[query*f.QueryLen():], rng.Float32()/float32(pointLimit*queryLimit), rng.Float32(), rng.Float32())
	}
	twinMasks, twinScores := make([]uint64, len(masks)), make([]float32, len(scores))
	f.Score(masks, scores, blocks, queries, whichBlocks, whichQueries)
	twin(twinMasks, twinScores, blocks, queries, whichBlocks, whichQueries, min(len(whichBlocks)-1, 1), f.Words, f.QueryLen())

	for at := range scores {
		j, i := at/BlockSize, at%BlockSize
		point, query := (i+int(whichBlocks[j%len(whichBlocks)]))%BlockSize, j%len(xs)
		term := func(i int) float64 { return float64(wordFloat(queries[int(whichQueries[query])*f.QueryLen()+i])) }
		product, _ := kerneltest.ExactDot(points[point], xs[query])
		offset, step := float64(offsets[point]), float64(steps[point])
		want := offset + step*(term(0)*product+term(1))
		tol := 5 * 0x1p-24 * (math.Abs(offset) + step*(math.Abs(term(0)*product)+term(1)))
		for way, mask := range []uint64{masks[j], twinMasks[j]} {
			got := float64([][]float32{scores, twinScores}[way][at])
			right := math.Abs(got-want) <= tol || got == want || math.IsNaN(got) && math.IsNaN(want)
			if !right || (mask>>i&1 == 0) != (got > term(2)) {
				fail("%+v %s: visit %d, point %d: score %v, want %v; mask %x at %v", f, kerneltest.Ways[way], j, i, got, want, mask, term(2))
			}
		}
	}
}

func TestScore(t *testing.T) {
	const longest, most = 700, 15
	blocks := kerneltest.NewArena[float32](t, (longest+2)*BlockSize*most)
	queries := kerneltest.NewArena[float32](t, 2*longest*most)
	masks, scores := kerneltest.NewArena[float64](t, most), kerneltest.NewArena[float32](t, most*BlockSize)
	for _, words := range []int{1, 2, 3, 31, 32, 33, 64, 75, longest} {
		for trial, size := range [][2]int{{1, 1}, {1, 2}, {1, 3}, {1, 6}, {1, 7}, {1, most}, {2, 1}, {7, 1}} {
			for _, f := range []BlockFormat{{words, false}, {words, true}} {
				n, placement := size[0]*size[1], kerneltest.Placements[(trial+words)%3]
				if kerneltest.Trimmed(words > 33 && n != 7 || words == longest) {
					continue
				}
				checkScores(t.Fatalf, blocks.Rand, f, simd.Reinterpret[int32](blocks.Random(size[0]*f.BlockLen(), placement)),
					simd.Reinterpret[int32](queries.Random(size[1]*f.QueryLen(), placement)),
					simd.Reinterpret[uint64](masks.Random(n, placement)), scores.Random(n*BlockSize, placement))
				masks.CheckUntouched(t)
				scores.CheckUntouched(t)
			}
		}
	}
}

func (t trial[T]) blockScores() {
	f, n, size := BlockFormat{t.Size("words", 1, 70), t.Rand.IntN(2) == 0}, t.Size("visits", 1, 9), [2]int{1, 1}
	size[t.Rand.IntN(2)] = n
	checkScores(t.Fatalf, t.Rand, f, make([]int32, size[0]*f.BlockLen()), make([]int32, size[1]*f.QueryLen()),
		make([]uint64, n), make([]float32, n*BlockSize))
}

// checkBoxes orders the ends of some boxes, opens a few, and checks both ways of finding their distances.
func checkBoxes(fail func(string, ...any), dst, x, boxes []float32) {
	want, twin := make([]float64, len(dst)), make([]float32, len(dst))
	for i := range dst {
		for k, v := range x {
			ends := boxes[(i/BoxGroup*len(x)+k)*2*BoxGroup+i%BoxGroup:]
			ends[0], ends[BoxGroup] = min(ends[0], ends[BoxGroup]), max(ends[0], ends[BoxGroup])
			if (i+k)%7 == 0 {
				ends[0], ends[BoxGroup] = float32(math.Inf(-1)), float32(math.Inf(1))
			}
			gap := max(0, float64(ends[0])-float64(v), float64(v)-float64(ends[BoxGroup]))
			want[i] += gap * gap
		}
	}
	SqDistBoxes(dst, x, boxes)
	sqDistBoxesGo(twin, x, boxes)
	for way, got := range [][]float32{dst, twin} {
		for i, v := range got {
			if !(math.Abs(float64(v)-want[i]) <= float64(len(x)+3)*0x1p-24*want[i]) {
				fail("SqDistBoxes %s: box %d of %d is at %v, want %v", kerneltest.Ways[way], i, len(got), v, want[i])
			}
		}
	}
}

func TestSqDistBoxes(t *testing.T) {
	const longest, most = 16, 65 * BoxGroup
	dsts, xs := kerneltest.NewArena[float32](t, most), kerneltest.NewArena[float32](t, longest)
	boxes := kerneltest.NewArena[float32](t, 2*longest*most)
	for trial, size := range [][2]int{{1, BoxGroup}, {2, most}, {5, 2 * BoxGroup}, {longest, 3 * BoxGroup}} {
		dim, n, placement := size[0], size[1], kerneltest.Placements[trial%3]
		checkBoxes(t.Fatalf, dsts.Random(n, placement), xs.Random(dim, placement), boxes.Random(2*dim*n, placement))
		dsts.CheckUntouched(t)
	}
}

func (t trial[T]) boxes() {
	dim, n := t.Size("length", 1, 20), BoxGroup*t.Size("groups", 0, 3)
	values := make([]float32, dim+2*dim*n)
	for i := range values {
		values[i] = float32(t.Rand.NormFloat64())
	}
	checkBoxes(t.Fatalf, make([]float32, n), values[:dim], values[dim:])
}
