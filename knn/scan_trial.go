package knn

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// planScan lays out a scan, and gives it the encoding in which a search for k neighbours
// costs least. It returns that cost.
func planScan[T kernel.Float](points blas.Matrix[T], m metric, k int) (*scan[T], float64) {
	sc := newScan(points, m)
	if len(sc.occupied) <= 8 && points.Cols <= special.MaxQuantized { // too few to repay a trial, or a coarser bound
		c := sc.encodings[slices.IndexFunc(sc.encodings, func(c *encoding[T]) bool { return !c.short })]
		sc.keep(c)
		return sc, newCostModel(points, k).scan(c.BlockFormat, maxBoxDims, float64(len(sc.occupied)), float64(k))
	}
	t, best, least := newTrial(*sc, k), sc.encodings[0], infinity
	for _, c := range sc.encodings {
		if cost := t.cost(c); cost < least {
			best, least = c, cost
		}
	}
	sc.keep(best)
	return sc, least
}

// A trial lets a few of the points, the probes, search a sample of the others.
type trial[T kernel.Float] struct {
	scan[T]
	model      costModel
	probes     blas.Matrix[T]
	thresholds []float64 // about the distance of each probe's k-th neighbour among all the points
	visited    float64   // the blocks whose boxes lie within that, on average
	// The share of the points within a threshold, to this power, is that within the true k-th distance.
	// The share of survivors is taken to fall likewise.
	exponent float64

	sample  []int32
	weights []float64 // the number of points that each of those stands for
}

func newTrial[T kernel.Float](sc scan[T], k int) *trial[T] {
	const probes = 16
	t := &trial[T]{scan: sc, model: newCostModel(sc.points, k)}
	chosen := sample.Of(sc.rows, probes)
	t.probes = blas.NewMatrix[T](len(chosen), sc.points.Cols)
	for i, row := range chosen {
		copy(t.probes.Row(i), sc.points.Row(int(row)))
	}

	// The nearest in a k-th of the points is about as far as the k-th nearest in all. For
	// a small k that would take too long, so it counts the survivors for a greater k.
	others := sample.Of(sc.rows, max(len(sc.rows)/max(k, 8), 256))
	sc.encodings = sc.encodings[:1] // any will do
	rank := min(1+(k*len(others)-1)/len(sc.rows), sc.size)
	b := sc.newBatch(rank, probes)
	_ = b.load(t.probes) // the points have been checked
	for i, row := range others {
		special.Prefetch(sc.points.Row(int(others[min(i+1, len(others)-1)])))
		for l := range b.lists {
			list := &b.lists[l]
			if distance := b.measure(list, row); distance < list.threshold && row != chosen[l] {
				b.add(list, neighbor{distance, row})
			}
		}
	}
	density := make([]float64, len(sc.occupied))
	for l := range b.lists {
		left := b.blocksLeft(&b.lists[l])
		for _, block := range left {
			density[block] += 1 / float64(len(left)*len(b.lists))
		}
		t.thresholds = append(t.thresholds, b.lists[l].threshold)
		t.visited += float64(len(left)) / float64(len(b.lists))
	}
	t.exponent = 1
	if tried, wanted := float64(rank)/float64(len(others)), float64(k)/float64(len(sc.rows)); tried < 1 {
		t.exponent = max(1, math.Log(wanted)/math.Log(tried))
	}
	t.drawSample(density)
	return t
}

// drawSample is importance sampling: it draws from each block in proportion to a density. Only
// the blocks that the probes visit can hold survivors, and those may be a tiny share.
func (t *trial[T]) drawSample(density []float64) {
	size, rng, due := float64(min(512, 1+len(t.rows)/8)), rand.New(rand.NewPCG(1, 1)), 0.5
	for block, share := range density {
		rows := t.rows[block*blockSize : min((block+1)*blockSize, len(t.rows))]
		for due += share * size; due >= 1; due-- {
			t.sample = append(t.sample, rows[rng.IntN(len(rows))])
			t.weights = append(t.weights, float64(len(rows))/(share*size))
		}
	}
}

// cost returns that of a search in an encoding, from the points of the sample that survive its bound.
func (t *trial[T]) cost(c *encoding[T]) float64 {
	t.encodings = []*encoding[T]{c}
	t.encode(t.encodings, t.sample)
	b := t.newBatch(1, t.probes.Rows)
	_ = b.load(t.probes)
	which, survivors := sample.All[int32](len(c.blocks)/c.BlockLen()), 0.0
	for l := range b.lists {
		b.lists[l].threshold = t.thresholds[l]
		b.setLimits(&b.lists[l])
		c.Score(b.masks, b.scores, c.blocks, b.records, which, []int32{int32(l)})
		for block, mask := range b.masks[:len(which)] {
			for ; mask != 0; mask &= mask - 1 {
				if i := block*blockSize + bits.TrailingZeros64(mask); i < len(t.weights) {
					survivors += t.weights[i] / float64(len(b.lists))
				}
			}
		}
	}
	points := float64(len(t.rows))
	survivors = points * math.Pow(min(1, survivors/points), t.exponent)
	_, directions := c.basis.Dims()
	return t.model.scan(c.BlockFormat, directions, t.visited, survivors)
}
