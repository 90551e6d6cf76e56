package knn

import (
	"context"
	"math"
	"math/bits"

	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A seeding is the scratch space for the first blocks that a batch's queries visit: the nearest blocks
// of their nearest groups. The points that score least in those, the seeds, give each query a threshold.
type seeding struct {
	firstBlocks int // for each list, at most
	nearGroups  []int32
	nearBounds  []float32 // of the blocks in those

	firsts []int32    // the first blocks, list by list
	seeds  []uint64   // for each of those, a bit for each slot
	order  []neighbor // their places, each with its block as the distance to sort by

	// For choosing the least of some bounds.
	chosen          []neighbor
	positions       []int32
	values, shifted []float32
}

// maxNetwork is the greatest k for which a kernel selects sooner than quickselect.
const maxNetwork = 32

// firstBlockCount gives a query a few of all the blocks, and more for about 6·k points. It scores those by
// itself, at half a batch's speed, so those beyond the second-level cache must be a small share.
func firstBlockCount(all, k int, format special.BlockFormat) int {
	few := 8
	if int64(all)*int64(4*format.BlockLen()) > 128<<10 {
		few = min(few, 2+all/16)
	}
	return min(few+k/(blockSize/6), all)
}

func (sc *scan[T]) newSeeding(k, queries int) seeding {
	const usualGroups = 3
	blocks, lanes := firstBlockCount(len(sc.occupied), k, sc.encodings[0].BlockFormat), kernel.Lanes[float32]()
	groups := min(usualGroups+blocks/8, sc.groupBoxes.count)
	return seeding{
		firstBlocks: blocks, nearGroups: sample.All[int32](groups), nearBounds: make([]float32, groups*groupSize),
		firsts: make([]int32, queries*blocks), seeds: make([]uint64, queries*blocks),
		order:     make([]neighbor, 0, queries*blocks),
		chosen:    make([]neighbor, 0, max(padded(sc.groupBoxes.count), groups*groupSize, simd.MaxSelect)),
		positions: make([]int32, maxNetwork*lanes), values: make([]float32, maxNetwork*lanes),
		shifted: make([]float32, simd.MaxSelect),
	}
}

// visitFirst measures the seeds of each list, and then the rest of its first blocks. If the lists share
// rows, it measures all the seeds block by block, and returns the rest undone in that order.
func (b *batch[T]) visitFirst(ctx context.Context) (unfinished []neighbor, err error) {
	order, byBlock := b.order, b.sharesRows()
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
			list.ruledOutMost = tooMany*b.finishFirstBlocks(int32(l), seeds) < len(seeds)*blockSize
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

// finishFirstBlocks is [batch.visit] for the blocks whose scores chooseSeeds has just left. Those lack only the bias.
func (b *batch[T]) finishFirstBlocks(l int32, seeds []uint64) (survivors int) {
	list := &b.lists[l]
	if finite := list.bias >= -math.MaxFloat32; !finite { // a step of 0 would give NaN, which the masks below leave out
		return b.visit(list.firstBlocks, []int32{l}, seeds)
	}
	for i, block := range list.firstBlocks {
		scores := b.scores[i*blockSize:][:blockSize]
		kernel.Axpy(scores, list.bias, b.quantizer.Steps(b.quantizer.block(int(block))))
		slots := special.MaskAtMost(scores, list.cutoff) & b.occupied[block] &^ seeds[i]
		b.queueSurvivors(l, block, slots, scores)
		survivors += bits.OnesCount64(slots)
	}
	return survivors
}

func (b *batch[T]) enqueueSeeds(first int) {
	for seeds := b.seeds[first]; seeds != 0; seeds &= seeds - 1 {
		slot := b.firsts[first]*blockSize + int32(bits.TrailingZeros64(seeds))
		b.enqueue(survivor{list: int32(first / b.firstBlocks), slot: slot})
	}
}

// revisitBlock does those of the rest from visitFirst that are in a block, and returns the others.
func (b *batch[T]) revisitBlock(unfinished []neighbor, block int32) []neighbor {
	for ; len(unfinished) > 0 && b.firsts[unfinished[0].index] == block; unfinished = unfinished[1:] {
		b.visit([]int32{block}, []int32{unfinished[0].index / int32(b.firstBlocks)}, b.seeds[unfinished[0].index:][:1])
	}
	return unfinished
}

// nearestBlocks appends a list's first blocks. Every box has a finite bound, so there are always enough groups.
func (b *batch[T]) nearestBlocks(blocks []int32, list *candidateList[T]) []int32 {
	if b.firstBlocks == len(b.occupied) {
		for block := range int32(b.firstBlocks) {
			blocks = append(blocks, block)
		}
		return blocks
	}
	groups := b.nearGroups // all of them, unless there are more
	if len(groups) < b.groupBoxes.count {
		b.boundGroups(list)
		for i, group := range b.least(b.groupBounds, len(groups)) {
			groups[i] = group.index
		}
	}
	for i, group := range groups {
		b.boundBlocks(b.nearBounds[i*groupSize:], list, int(group))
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
	b.quantizer.Score(seeds, scores, b.quantizer.blocks, b.records, blocks, []int32{l})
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
	// For a greater k, a quantile of some of the scores will do. If that gives too few, all are seeds.
	wanted := b.k + b.k/2
	some, step := b.shifted[:0], wanted/maxNetwork+1
	for i := 0; i < len(scores); i += step {
		some = append(some, scores[i])
	}
	pad(some[:padded(len(some))], len(some))
	var cutoff float32
	for _, point := range b.least(some[:padded(len(some))], wanted/step+1) {
		cutoff = scores[int(point.index)*step]
	}
	count := 0
	for i, block := range blocks {
		seeds[i] = special.MaskAtMost(scores[i*blockSize:][:blockSize], cutoff) & b.occupied[block]
		count += bits.OnesCount64(seeds[i])
	}
	for i := 0; count < b.k && i < len(blocks); i++ {
		seeds[i] = b.occupied[blocks[i]]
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
		if v < least {
			least = v
		}
	}
	return least
}
