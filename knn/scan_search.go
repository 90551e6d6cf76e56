package knn

import (
	"context"
	"math/bits"
	"slices"

	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A route is the scratch space for taking a batch's queries through the blocks.
type route struct {
	groupBounds, blockBounds []float32 // for the current query
	left                     []int32   // the blocks that it has yet to visit
	scores                   []float32 // of a few blocks, or of one for a few queries
	masks                    []uint64  // likewise
	start

	visitors []uint64 // for each 64 lists and each block, a bit for each list that has yet to visit it
	active   []int32  // the lists that are not complete
	lineUp   []int32  // the visitors of the current block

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
)

func (l *layout) newRoute(k, queries int) route {
	blocks, s := l.blockBoxes.count, l.newStart(k, queries)
	visits := max(visitsAtOnce, s.firstBlocks)
	return route{
		groupBounds: make([]float32, padded(l.groupBoxes.count)), blockBounds: make([]float32, padded(blocks)),
		left: make([]int32, 0, blocks), scores: make([]float32, visits*blockSize), masks: make([]uint64, visits),
		start: s, visitors: make([]uint64, (queries+63)/64*blocks),
		active: make([]int32, queries), lineUp: make([]int32, 0, queries),
		pending: make([]survivor, 0, maxPending), deferred: make([]survivor, 0, 8*blockSize*queries),
	}
}

// visitAll adds to each list the points that might belong in it.
func (b *batch[T]) visitAll(ctx context.Context) (err error) {
	var late []neighbor
	if b.k != unlimitedK {
		if late, err = b.visitFirst(ctx); err != nil {
			return err
		}
	}
	lists := b.active[:len(b.lists)]
	for l := range lists {
		lists[l] = int32(l)
	}
	if lists, err = b.visitRest(ctx, lists, late); len(lists) > 0 {
		b.useFallback(lists)
		_, err = b.visitRest(ctx, lists, nil)
	}
	return err
}

// visitRest takes some lists through the blocks that they have left, and returns those that need the fallback instead.
// Those that would together read the average block more than once share one pass through them all.
func (b *batch[T]) visitRest(ctx context.Context, lists []int32, late []neighbor) (unlike []int32, err error) {
	blocks, shared := len(b.occupied), len(late) > 0
	unlike = lists[:0]
	for _, l := range lists {
		switch left := b.blocksLeft(&b.lists[l]); {
		case b.code.short && len(b.codes) > 1 && b.rulesOutTooFew(l, left):
			unlike = append(unlike, l)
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
		late = b.revisitBlock(late, int32(block))
		b.visitTogether(int32(block))
	}
	b.settleDeferred(0)
	return unlike, nil
}

// rulesOutTooFew tries a list on a few of many blocks. The leading coordinates say little about a query that is
// unlike the points. Once about one point in 16 survives them, measuring those costs more than the fallback does.
func (b *batch[T]) rulesOutTooFew(l int32, blocks []int32) bool {
	var some [8]int32
	if len(blocks) < 4*len(some) {
		return false
	}
	for i := range some {
		some[i] = blocks[(2*i+1)*len(blocks)/(2*len(some))]
	}
	b.code.Filter(b.masks, b.scores, b.code.blocks, b.records, some[:], []int32{l})
	survivors := 0
	for i, block := range some {
		survivors += bits.OnesCount64(b.masks[i] & b.occupied[block])
	}
	return 16*survivors > len(some)*blockSize
}

func (b *batch[T]) boundGroups(list *candidateList[T]) {
	b.groupBoxes.bound(b.groupBounds, 0, list.short[:b.groupBoxes.dims], b.metric)
}

func (b *batch[T]) boundBlocks(dst []float32, list *candidateList[T], group int) {
	b.blockBoxes.bound(dst[:groupSize], group*groupSize, list.short[:b.blockBoxes.dims], b.metric)
}

// blocksLeft returns the blocks whose boxes lie within a list's limit, but for those that it has visited.
func (b *batch[T]) blocksLeft(list *candidateList[T]) []int32 {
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
		for near := maskAtMost(bounds, list.boxLimit); near != 0; near &= near - 1 {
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
	lists := b.lineUp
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

// visit takes one list through some blocks, or some lists through one block. It leaves out any seeds that it is given.
func (b *batch[T]) visit(blocks, lists []int32, seeds []uint64) {
	masks := b.masks[:len(blocks)*len(lists)]
	b.code.Filter(masks, b.scores, b.code.blocks, b.records, blocks, lists)
	for i, slots := range seeds {
		masks[i] &^= slots
	}
	for i, slots := range masks {
		if slots != 0 {
			b.sortOut(lists[min(i, len(lists)-1)], blocks[min(i, len(blocks)-1)], slots, b.scores[i*blockSize:])
		}
	}
}

// sortOut queues the slots of a block that probably lie within a list's threshold, and defers the others.
func (b *batch[T]) sortOut(l, block int32, slots uint64, scores []float32) {
	list := &b.lists[l]
	for slots &= b.occupied[block]; slots != 0; slots &= slots - 1 {
		i := bits.TrailingZeros64(slots)
		s := survivor{l, block*blockSize + int32(i), scores[i]}
		if doubtful := s.score-list.bias*b.code.Step(b.code.block(int(block)), i) > list.probable; !doubtful {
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
