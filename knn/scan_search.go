package knn

import (
	"context"
	"math/bits"
	"slices"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A traversal is the scratch space for taking a batch's queries through the blocks.
type traversal struct {
	groupBounds, blockBounds []float32 // for the current query
	left                     []int32   // the blocks that it has yet to visit
	scores                   []float32 // of a few blocks, or of one for a few queries
	masks                    []uint64  // likewise
	seeding

	visitors      []uint64 // for each 64 lists and each block, a bit for each list that has yet to visit it
	active        []int32  // the lists that are not complete
	blockVisitors []int32  // the visitors of the current block

	pending  []survivor       // they are measured a few at a time, so that their rows can be fetched early
	fetched  [blockSize]int32 // the latest slot that was, for each place in a block
	deferred []survivor       // those that only the rounding let through; a lower threshold will rule most of them out
}

// A survivor is a point that the bounds have not ruled out for a list.
type survivor struct {
	list, slot int32
	score      float32
}

const (
	visitsAtOnce = 48 // whole register tiles, whose scores stay in the first-level cache
	maxPending   = 16 // with more, a threshold would lag too far
	tooMany      = 8  // survivors are one point in so many, or more
)

func (sc *scan[T]) newTraversal(k, queries int) traversal {
	blocks, s := len(sc.occupied), sc.newSeeding(k, queries)
	visits := max(visitsAtOnce, s.firstBlocks)
	return traversal{
		groupBounds: make([]float32, padded(sc.groupBoxes.count)), blockBounds: make([]float32, padded(blocks)),
		left: make([]int32, 0, blocks), scores: make([]float32, visits*blockSize), masks: make([]uint64, visits),
		seeding: s, visitors: make([]uint64, (queries+63)/64*blocks),
		active: make([]int32, queries), blockVisitors: make([]int32, 0, queries),
		pending: make([]survivor, 0, maxPending), deferred: make([]survivor, 0, 4*blockSize*queries),
	}
}

// measuresAll reports whether most of one block is wanted, so that bounds would cost more than they save.
func (b *batch[T]) measuresAll() bool { return len(b.occupied) == 1 && b.size <= b.k+b.k/2 }

// visitAll adds to each list the points that might belong in it.
func (b *batch[T]) visitAll(ctx context.Context) (err error) {
	if b.measuresAll() {
		for l := range b.lists {
			b.queueSurvivors(int32(l), 0, b.occupied[0], b.scores)
		}
		b.measurePending()
		return nil
	}
	var unfinished []neighbor
	if b.k != unlimitedK {
		if unfinished, err = b.visitFirst(ctx); err != nil {
			return err
		}
	}
	lists := b.active[:len(b.lists)]
	for l := range lists {
		lists[l] = int32(l)
	}
	if lists, err = b.visitRest(ctx, lists, unfinished); len(lists) > 0 {
		b.useFallback(lists)
		_, err = b.visitRest(ctx, lists, nil)
	}
	return err
}

// visitRest takes some lists through the blocks that they have left, and returns those that need the fallback instead.
// Those that would together read the average block more than once share one pass through them all.
func (b *batch[T]) visitRest(
	ctx context.Context, lists []int32, unfinished []neighbor,
) (needFallback []int32, err error) {
	blocks, shared := len(b.occupied), len(unfinished) > 0
	needFallback = lists[:0]
	for _, l := range lists {
		switch left := b.blocksLeft(&b.lists[l]); {
		case b.quantizer.short && len(b.encodings) > 1 && b.rulesOutTooFew(l, left):
			needFallback = append(needFallback, l)
		case len(left)*len(lists) > blocks:
			for _, block := range left {
				b.visitors[int(l)/64*blocks+int(block)] |= 1 << (l % 64)
			}
			shared = true
		default:
			if err := b.visitAlone(ctx, l, left); err != nil {
				return nil, err
			}
		}
	}
	for block := 0; shared && block < blocks; block++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		unfinished = b.revisitBlock(unfinished, int32(block))
		b.visitTogether(int32(block))
	}
	b.settleDeferred(0)
	return needFallback, nil
}

// rulesOutTooFew tries a list on a few of many blocks. The leading coordinates say little about a query that is
// unlike the points. If too many points survive them, measuring those costs more than the fallback does.
func (b *batch[T]) rulesOutTooFew(l int32, blocks []int32) bool {
	var some [8]int32
	if b.lists[l].ruledOutMost || len(blocks) < 4*len(some) {
		return false
	}
	for i := range some {
		some[i] = blocks[(2*i+1)*len(blocks)/(2*len(some))]
	}
	b.quantizer.Score(b.masks, b.scores, b.quantizer.blocks, b.records, some[:], []int32{l})
	survivors := 0
	for i, block := range some {
		survivors += bits.OnesCount64(b.masks[i] & b.occupied[block])
	}
	return survivors*len(blocks)/len(some) > len(blocks)*blockSize/tooMany+8*b.k // any encoding leaves a few times k
}

func (b *batch[T]) boundGroups(list *candidateList[T]) {
	b.groupBoxes.bound(b.groupBounds, 0, list.short[:b.groupBoxes.dims], b.metric)
}

func (b *batch[T]) boundBlocks(dst []float32, list *candidateList[T], group int) {
	b.blockBoxes.bound(dst[:groupSize], group*groupSize, list.short[:b.blockBoxes.dims], b.metric)
}

// blocksLeft returns the blocks whose boxes lie within a list's limit, but for those that it has visited.
func (b *batch[T]) blocksLeft(list *candidateList[T]) []int32 {
	if len(list.firstBlocks) == len(b.occupied) {
		return nil
	}
	b.boundGroups(list)
	for group, bound := range b.groupBounds {
		if bound <= list.boxLimit {
			b.boundBlocks(b.blockBounds[group*groupSize:], list, group)
		}
	}
	for _, block := range list.firstBlocks {
		b.blockBounds[block] = float32(infinity)
	}
	left := b.left
	for group, bound := range b.groupBounds {
		if bound > list.boxLimit {
			continue
		}
		bounds := b.blockBounds[group*groupSize:][:groupSize]
		for near := special.MaskAtMost(bounds, list.boxLimit); near != 0; near &= near - 1 {
			left = append(left, int32(group*groupSize+bits.TrailingZeros64(near)))
		}
	}
	return left
}

// visitAlone takes one list through some blocks, a few at a time, unless its threshold has since ruled them out.
func (b *batch[T]) visitAlone(ctx context.Context, l int32, blocks []int32) error {
	for some := range slices.Chunk(blocks, visitsAtOnce) {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.visit(slices.DeleteFunc(some, func(block int32) bool { return b.blockBounds[block] > b.lists[l].boxLimit }),
			[]int32{l}, nil)
	}
	return nil
}

// visitTogether takes all its visitors through a block.
func (b *batch[T]) visitTogether(block int32) {
	lists := b.blockVisitors
	for first, at := 0, int(block); at < len(b.visitors); first, at = first+64, at+len(b.occupied) {
		for set := b.visitors[at]; set != 0; set &= set - 1 {
			lists = append(lists, int32(first+bits.TrailingZeros64(set)))
		}
		b.visitors[at] = 0
	}
	for some := range slices.Chunk(lists, visitsAtOnce) {
		b.visit([]int32{block}, some, nil)
	}
}

// visit takes one list through some blocks, or some lists through one block. It leaves out
// any seeds that it is given, and returns the number of survivors.
func (b *batch[T]) visit(blocks, lists []int32, seeds []uint64) (survivors int) {
	masks := b.masks[:len(blocks)*len(lists)]
	b.quantizer.Score(masks, b.scores, b.quantizer.blocks, b.records, blocks, lists)
	for i, slots := range seeds {
		masks[i] &^= slots
	}
	for i, slots := range masks {
		if slots != 0 {
			block := blocks[min(i, len(blocks)-1)]
			slots &= b.occupied[block]
			b.queueSurvivors(lists[min(i, len(lists)-1)], block, slots, b.scores[i*blockSize:])
			survivors += bits.OnesCount64(slots)
		}
	}
	return survivors
}

// sharesRows reports whether the lists want more points than there are, from beyond the caches. Then most rows are
// measured for several lists, and it pays to do that at one time.
func (b *batch[T]) sharesRows() bool {
	return !b.cached && int64(len(b.lists))*int64(b.k) > int64(len(b.rows))
}

// queueSurvivors queues the slots of a block that probably lie within a list's threshold, and defers the others.
func (b *batch[T]) queueSurvivors(l, block int32, slots uint64, scores []float32) {
	list, steps := &b.lists[l], b.quantizer.Steps(b.quantizer.block(int(block)))
	eager := b.quantizer.short && b.sharesRows() // most of the doubtful would be measured anyway, from memory
	for ; slots != 0; slots &= slots - 1 {
		i := bits.TrailingZeros64(slots)
		s := survivor{l, block*blockSize + int32(i), scores[i]}
		if doubtful := s.score-list.bias*steps[i] > list.probable; eager || !doubtful {
			b.enqueue(s)
		} else if b.deferred = append(b.deferred, s); len(b.deferred) == cap(b.deferred) {
			b.settleDeferred(cap(b.deferred) / 2)
		}
	}
}

// settleDeferred drops the deferred survivors that are now ruled out, and measures all but a number of the rest.
// A lower threshold only raises a score, so the old scores serve.
func (b *batch[T]) settleDeferred(keep int) {
	b.measurePending()
	kept := b.deferred[:0]
	for _, s := range b.deferred {
		if s.score > b.lists[s.list].cutoff {
			continue
		}
		if len(kept) < keep {
			kept = append(kept, s)
		} else {
			b.enqueue(s)
		}
	}
	b.deferred = kept
	b.measurePending()
}

func (b *batch[T]) enqueue(s survivor) {
	if b.pending = append(b.pending, s); len(b.pending) >= maxPending {
		b.measurePending()
	}
}

// measurePending asks for each row about two kilobytes before it needs it, unless it has just done so for another list.
func (b *batch[T]) measurePending() {
	ahead := 2 + 2048/(b.points.Cols*kernel.Bits[T]()/8)
	for i, next := 0, 0; i < len(b.pending); i++ {
		for ; next < min(i+ahead, len(b.pending)); next++ {
			if slot := b.pending[next].slot; b.fetched[slot%blockSize] != slot {
				b.fetched[slot%blockSize] = slot
				special.Prefetch(dense.Row(b.points, int(b.rows[slot])))
			}
		}
		b.consider(&b.lists[b.pending[i].list], b.pending[i].slot)
	}
	b.pending = b.pending[:0]
}
