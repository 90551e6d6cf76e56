package knn

import (
	"math"
	"math/bits"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

var infinity = math.Inf(1)

// An errorBound limits how far an estimate of a squared distance lies from
// kernel.SqDist64, apart from an error that all estimates for the query share.
// No estimate is negative.
type errorBound struct{ absolute, relative float64 }

// at returns the greatest error of an estimate.
func (b errorBound) at(estimate float64) float64 { return b.absolute + b.relative*estimate }

// nearTieLimit returns a value beyond which every estimate belongs to a farther point
// than the given estimate does. It holds for relative errors up to a half.
func (b errorBound) nearTieLimit(estimate float64) float64 {
	return estimate + 2*b.at(estimate)*(1+2*b.relative)
}

// safetyFactor widens a slack that is taken from b at the last selected estimate. That may not be the greatest,
// since a selection can misorder values within the relative orderError. It also covers the slack's own rounding.
func (b errorBound) safetyFactor(orderError float64) float64 { return 1 + 2*b.relative + 8*orderError }

// measuredError is the bound for distances summed from differences in T.
func measuredError[T kernel.Float](dim int) errorBound {
	return sumError[T](dim, simd.SqDistError[T](dim))
}

// sumError is the same for a kernel whose relative error is known.
func sumError[T kernel.Float](dim int, relative float64) errorBound {
	relative += exactError(dim)
	return errorBound{absolute: underflowError[T](dim), relative: relative * (1 + 2*relative)}
}

// exactError bounds the relative error of kernel.SqDist64 itself.
func exactError(dim int) float64 { return float64(dim+2) * fp.Roundoff[float64]() }

// underflowError bounds what a sum of dim products loses to underflow.
func underflowError[T kernel.Float](dim int) float64 { return float64(dim+2) * fp.Tiny[T]() }

// roundUp returns a T that is at least x, which is positive.
func roundUp[T kernel.Float](x float64) T { return T(x * (1 + 2*fp.Roundoff[T]())) }

type topKEntry struct {
	estimate float64
	exact    float64 // kernel.SqDist64, or unknown
	index    int32
}

const unknown = -1

// A topK keeps the k nearest of the points pushed to it in exact order, by insertion. It
// compares estimates, and exact distances only at a near tie.
type topK[T kernel.Float] struct {
	points    blas.Matrix[T]
	query     []T
	bound     errorBound
	best      []topKEntry // its capacity is k
	threshold float64     // no greater estimate can enter

	slope, intercept, ceiling float64 // of nearTieLimit
}

func newTopK[T kernel.Float](points blas.Matrix[T], k int) topK[T] {
	return topK[T]{points: points, best: make([]topKEntry, 0, k), ceiling: fp.Huge[T]() / 2}
}

func (t *topK[T]) reset(query []T, b errorBound) {
	t.query, t.bound, t.best, t.threshold = query, b, t.best[:0], infinity
	t.slope, t.intercept = errorBound{relative: b.relative}.nearTieLimit(1), b.nearTieLimit(0)
}

// push considers one point, which must not have been pushed before. Callers
// save the call where the estimate exceeds the threshold.
func (t *topK[T]) push(index int32, estimate float64) {
	e := topKEntry{estimate: estimate, exact: unknown, index: index}
	farther := t.nearTieLimit(estimate)
	i := len(t.best)
	if i < cap(t.best) {
		t.best = t.best[:i+1]
	} else if i--; t.best[i].estimate <= farther && !t.precedes(&e, &t.best[i]) {
		return
	}
	// The first loop passes the clearly farther points, and is fast for making no
	// call. Only a near tie needs the second.
	best := t.best
	for ; i > 0 && best[i-1].estimate > farther; i-- {
		best[i] = best[i-1]
	}
	if i > 0 && estimate <= t.nearTieLimit(best[i-1].estimate) {
		for ; i > 0 && (best[i-1].estimate > farther || t.precedes(&e, &best[i-1])); i-- {
			best[i] = best[i-1]
		}
	}
	best[i] = e
	if len(best) == cap(best) {
		t.threshold = t.nearTieLimit(best[len(best)-1].estimate)
	}
}

// nearTieLimit is that of the bound, except near overflow, where an infinite estimate may
// belong to a nearer point than a finite one.
func (t *topK[T]) nearTieLimit(estimate float64) float64 {
	if v := estimate*t.slope + t.intercept; v < t.ceiling {
		return v
	}
	return infinity
}

// precedes reports whether a ranks before b.
func (t *topK[T]) precedes(a, b *topKEntry) bool {
	if a.estimate > t.nearTieLimit(b.estimate) {
		return false
	}
	da, db := t.exact(a), t.exact(b)
	return da < db || da == db && a.index < b.index
}

func (t *topK[T]) exact(e *topKEntry) float64 {
	if e.exact == unknown {
		e.exact = kernel.SqDist64(t.query, t.points.Row(int(e.index)))
	}
	return e.exact
}

const (
	bufferSize   = 256 // points that a topKBuffer holds; a power of two
	maxBufferedK = 32  // beyond this, a top-k's own insertions cost less
)

// A topKBuffer stands before the top-k of a tree. Most points that enter a top-k drop
// out again, and each costs a mispredicted branch. The buffer holds them back, and
// lowers the threshold by sorting their estimates without branches.
type topKBuffer[T kernel.Float] struct {
	top    *topK[T]
	order  []int32 // the point at each position
	bypass bool    // whether points go straight to the top-k

	count     int // of the points held
	positions [bufferSize]int32
	estimates [bufferSize]T
	// The k least estimates, ascending. A key is the bits of a float64, the
	// lowest of them replaced by the point's place in the two arrays.
	keys [maxBufferedK]uint64

	least struct { // of the first leaf, in lane 0
		index  [leafSize / 2 * simd.MaxLanes]int32
		values [leafSize / 2 * simd.MaxLanes]T
	}
}

func (b *topKBuffer[T]) reset(query []T, bound errorBound) {
	b.top.reset(query, bound)
	k := cap(b.top.best)
	b.count, b.bypass = 0, k > maxBufferedK
	for j := range min(k, maxBufferedK) {
		b.keys[j] = math.MaxUint64
	}
}

// add considers up to 64 points, from the given position on. No estimate may
// be negative, or its bits would sort out of order.
func (b *topKBuffer[T]) add(first int, estimates []T) {
	top := b.top
	if k := cap(top.best); top.threshold == infinity && k <= leafSize/2 && len(estimates) == leafSize {
		// A kernel finds the first threshold sooner than inserting the whole leaf would. Its order has some error.
		kernel.Smallest(b.least.index[:], b.least.values[:], estimates, k)
		kth := float64(b.least.values[(k-1)*kernel.Lanes[T]()])
		top.threshold = top.nearTieLimit((kth + fp.Tiny[T]()) * (1 + 2*simd.KeyError[T](leafSize)))
	}
	// Rounding the threshold to T keeps it at or above every estimate that it admits.
	near := special.MaskAtMost(estimates, T(top.threshold))
	if near == 0 {
		return
	}
	if b.count+len(estimates) > bufferSize {
		b.flush()
	}
	if b.bypass {
		for ; near != 0; near &= near - 1 {
			i := bits.TrailingZeros64(near)
			b.push(int32(first+i), estimates[i])
		}
		return
	}

	special.Prefetch(b.order[first:][:len(estimates)])
	keys, count := b.keys[:cap(top.best)], b.count
	for ; near != 0; near, count = near&(near-1), count+1 {
		i := bits.TrailingZeros64(near)
		b.positions[count], b.estimates[count] = int32(first+i), estimates[i]
		insertKey(keys, math.Float64bits(float64(estimates[i]))&^(bufferSize-1)|uint64(count))
	}
	if b.count = count; count >= len(keys) {
		// Ones in the place round the estimate up, and turn +Inf into a NaN, which
		// also leaves the threshold infinite.
		top.threshold = top.nearTieLimit(math.Float64frombits(keys[len(keys)-1] | (bufferSize - 1)))
	}
}

// flush pushes the points held, the nearest first. Later points bypass the buffer.
func (b *topKBuffer[T]) flush() {
	for _, key := range b.keys[:min(cap(b.top.best), b.count)] {
		i := key % bufferSize
		b.push(b.positions[i], b.estimates[i])
		b.estimates[i] = T(math.NaN()) // within no threshold
	}
	for i, estimate := range b.estimates[:b.count] {
		b.push(b.positions[i], estimate)
	}
	b.count, b.bypass = 0, true
}

func (b *topKBuffer[T]) push(position int32, estimate T) {
	if float64(estimate) <= b.top.threshold {
		b.top.push(b.order[position], float64(estimate))
	}
}

// insertKey adds a key to the ascending keys, and drops the greatest.
func insertKey(keys []uint64, key uint64) {
	for j, other := range keys {
		keys[j], key = min(key, other), max(key, other)
	}
}
