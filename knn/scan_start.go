package knn

import (
	"context"
	"math"
	"math/bits"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A start is the scratch space for the first blocks that a batch's queries visit: the nearest blocks
// of their nearest groups. The points that score least in those, the seeds, give each query a threshold.
type start struct {
	firstBlocks int // for each list, at most
	nearGroups  []int32
	nearBounds  []float32 // of the blocks in those

	firsts []int32    // the first blocks, list by list
	seeds  []uint64   // for each of those, a bit for each slot
	order  []neighbor // each of those as a distance, with its place

	// For choosing the least of some bounds.
	chosen          []neighbor
	positions       []int32
	values, shifted []float32
}

// maxNetwork is the greatest k for which a kernel selects sooner than quickselect.
const maxNetwork = 32

// newStart gives a query a few first blocks, but a small share of them all, and more for 4k points.
func (l *layout) newStart(k, queries int) start {
	const usualBlocks, usualGroups = 8, 3
	all, lanes := l.blockBoxes.count, kernel.Lanes[float32]()
	blocks := min(min(usualBlocks, 1+all/16)+4*k/blockSize, all)
	groups := min(usualGroups+blocks/8, l.groupBoxes.count)
	return start{
		firstBlocks: blocks, nearGroups: make([]int32, groups), nearBounds: make([]float32, groups*groupSize),
		firsts: make([]int32, queries*blocks), seeds: make([]uint64, queries*blocks),
		order:     make([]neighbor, 0, queries*blocks),
		chosen:    make([]neighbor, 0, max(padded(l.groupBoxes.count), groups*groupSize, simd.MaxSelect)),
		positions: make([]int32, maxNetwork*lanes), values: make([]float32, maxNetwork*lanes),
		shifted: make([]float32, simd.MaxSelect),
	}
}

// visitFirst measures the seeds of each list, and then the rest of its first blocks. Where the lists want more
// points than there are, they go block by block, so that a point is read once. It then returns the rest undone.
func (b *batch[T]) visitFirst(ctx context.Context) (rest []neighbor, err error) {
	order, byBlock := b.order, len(b.lists) > len(b.rows)/b.k
	for l := range b.lists {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		list, first := &b.lists[l], l*b.firstBlocks
		list.firstBlocks = b.nearestBlocks(b.firsts[first:first], list)
		seeds := b.seeds[first:][:len(list.firstBlocks)]
		b.chooseSeeds(seeds, int32(l))
		for i, block := range list.firstBlocks {
			if byBlock {
				order = append(order, neighbor{float64(block), int32(first + i)})
			} else {
				b.enqueueSeeds(first + i)
			}
		}
		if !byBlock {
			b.measurePending()
			b.visit(list.firstBlocks, []int32{int32(l)}, seeds)
			b.measurePending()
		}
	}
	quicksort(order, &b.rng)
	for _, first := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b.enqueueSeeds(int(first.index))
	}
	b.measurePending()
	return order, nil
}

func (b *batch[T]) enqueueSeeds(first int) {
	for seeds := b.seeds[first]; seeds != 0; seeds &= seeds - 1 {
		slot := b.firsts[first]*blockSize + int32(bits.TrailingZeros64(seeds))
		b.enqueue(survivor{list: int32(first / b.firstBlocks), slot: slot})
	}
}

// revisitBlock does those of the rest from visitFirst that are in a block, and returns the others.
func (b *batch[T]) revisitBlock(rest []neighbor, block int32) []neighbor {
	for ; len(rest) > 0 && b.firsts[rest[0].index] == block; rest = rest[1:] {
		b.visit([]int32{block}, []int32{rest[0].index / int32(b.firstBlocks)}, b.seeds[rest[0].index:][:1])
	}
	return rest
}

// nearestBlocks appends a list's first blocks, the nearest first.
func (b *batch[T]) nearestBlocks(blocks []int32, list *candidateList[T]) []int32 {
	groups := b.nearGroups[:0]
	b.boundGroups(list)
	for i, group := range b.least(b.groupBounds, len(b.nearGroups)) {
		groups = append(groups, group.index)
		b.boundBlocks(b.nearBounds[i*groupSize:], list, int(group.index))
	}
	for _, box := range b.least(b.nearBounds[:len(groups)*groupSize], b.firstBlocks) {
		blocks = append(blocks, groups[box.index/groupSize]*groupSize+box.index%groupSize)
	}
	return blocks
}

// chooseSeeds marks the k points that score least in a list's first blocks.
func (b *batch[T]) chooseSeeds(seeds []uint64, l int32) {
	list := &b.lists[l]
	blocks, scores := list.firstBlocks, b.scores[:len(seeds)*blockSize]
	special.SetTerms(list.record, list.factor, 0, list.cutoff) // with no threshold, the bias may be infinite
	b.code.Filter(seeds, scores, b.code.blocks, b.records, blocks, []int32{l})
	special.SetTerms(list.record, list.factor, list.bias, list.cutoff)
	for i, block := range blocks {
		for empty := ^b.occupied[block]; empty != 0; empty &= empty - 1 {
			scores[i*blockSize+bits.TrailingZeros64(empty)] = float32(infinity)
		}
	}
	if clear(seeds); b.k <= maxNetwork {
		for _, point := range b.least(scores, b.k) {
			seeds[point.index/blockSize] |= 1 << (point.index % blockSize)
		}
		return
	}
	// For a greater k, a quantile of some of the scores will do. Too few seeds would only delay the threshold.
	sample, step := b.shifted[:0], (b.k+b.k/4)/maxNetwork+1
	for i := 0; i < len(scores); i += step {
		sample = append(sample, scores[i])
	}
	pad(sample[:padded(len(sample))], len(sample))
	var cutoff float32
	for _, point := range b.least(sample[:padded(len(sample))], min(maxNetwork, (b.k+b.k/4)/step+1)) {
		cutoff = scores[int(point.index)*step]
	}
	for i, block := range blocks {
		seeds[i] = maskAtMost(scores[i*blockSize:][:blockSize], cutoff) & b.occupied[block]
	}
}

// least returns the positions of about the k least of some padded values, in about their order. It leaves out +Inf.
func (b *batch[T]) least(values []float32, k int) []neighbor {
	chosen := b.chosen
	choose := func(i int) {
		if values[i] <= math.MaxFloat32 {
			chosen = append(chosen, neighbor{float64(values[i]), int32(i)})
		}
	}
	if k <= maxNetwork && len(values) <= simd.MaxSelect {
		shifted := b.shifted[:len(values)] // the kernel orders magnitudes, so none may be negative
		kernel.Rescale(shifted, values, leastOf(values), 1)
		kernel.Smallest(b.positions, b.values, shifted, k)
		for j := range k {
			choose(int(b.positions[j*kernel.Lanes[float32]()]))
		}
		return chosen
	}
	for i := range values {
		choose(i)
	}
	if len(chosen) > k {
		quickselect(chosen, k, &b.rng)
		chosen = chosen[:k]
	}
	quicksort(chosen, &b.rng)
	return chosen
}

// leastOf returns the least of some padded values, or 0 if that is less.
func leastOf[T kernel.Float](values []T) (least T) {
	var inLane [simd.MaxLanes]T
	lanes := kernel.Lanes[T]()
	special.LeastLanes(inLane[:], values, len(values)/lanes)
	for _, v := range inLane[:lanes] {
		least = min(least, v)
	}
	return least
}
