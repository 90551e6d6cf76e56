package knn

import (
	"context"
	"math/bits"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// maxBlock is the most queries that share one pass over the points.
const maxBlock = 256

// groupSize is the number of scores that their least can rule out together.
const groupSize = 32

// A queryBlock searches a scan for many queries at once, so that it reads each chunk of points from memory only once.
type queryBlock[T kernel.Float] struct {
	*scan[T]
	k     int
	lists []candidateList[T] // those of the latest queries
	next  int                // the first of them that no tile has taken

	rows, panels      []int32   // the quantised queries: the last tile row by row, and those before it in lanes
	scores, groupMins []T       // for a chunk
	normalized        []T       // scratch space for one query
	query64           []float64 // likewise
	rng               rand.PCG
	exactCount        int // of the exact distances so far
}

func (sc *scan[T]) allocScratch(s *searcher[T], n int) { s.block = sc.newQueryBlock(s.K, n) }

func (sc *scan[T]) newQueryBlock(k, queries int) *queryBlock[T] {
	lanes, dim, room := kernel.Lanes[T](), sc.points.Cols, int(min(2*int64(k)+32, int64(sc.points.Rows)+1))
	// The lists of a block take about 16 MB at most, unless one tile's do.
	queries = max(1, min(queries, maxBlock, max(1, (1<<20)/room/lanes)*lanes))
	b := &queryBlock[T]{scan: sc, k: k, lists: make([]candidateList[T], queries), query64: make([]float64, dim)}
	for i := range b.lists {
		b.lists[i].candidates = make([]neighbor, 0, room)
	}
	if b.lists = b.lists[:0]; sc.quantized == nil {
		return b
	}
	if queries <= usualOneByOne[T]() {
		lanes = 1
	} else {
		b.panels = make([]int32, (queries+lanes-1)/lanes*lanes*sc.pairs)
	}
	b.rows = make([]int32, special.QuantizeRoom(dim)*max(lanes, min(queries, kernel.Lanes[T]())))
	b.scores, b.groupMins = make([]T, lanes<<sc.chunkBits), make([]T, lanes<<sc.chunkBits/groupSize)
	b.normalized = make([]T, dim)
	return b
}

func (sc *scan[T]) searchLane(s *searcher[T], lane int, query []T) error {
	if err := s.block.search(s.ctx, blas.RowVector(query)); err != nil {
		return check.OffsetRow(err, lane)
	}
	s.block.storeNext(s, lane)
	return nil
}

// rankTile takes what an earlier call for the same batch has left, and looks ahead when that runs out.
func (sc *scan[T]) rankTile(s *searcher[T], queries blas.Matrix[T]) error {
	b := s.block
	for l := range min(queries.Rows, s.lanes()) {
		if b.next == len(b.lists) {
			if err := b.search(s.ctx, queries.Slice(l, queries.Rows)); err != nil {
				return check.OffsetRow(err, l)
			}
		}
		b.storeNext(s, l)
	}
	return nil
}

// storeNext makes the next list the result of a lane.
func (b *queryBlock[T]) storeNext(s *searcher[T], lane int) {
	list := &b.lists[b.next]
	s.Slack[lane] = roundUp[T](b.finalRerank(list))
	for j, c := range list.candidates {
		s.Index[j*s.lanes()+lane], s.SqDist[j*s.lanes()+lane] = c.index, T(c.distance)
	}
	b.next, list.query = b.next+1, nil
}

// search fills the lists for as many of the first queries as it has room for, up
// to a bad one. That gives an error only if it comes first.
func (b *queryBlock[T]) search(ctx context.Context, queries blas.Matrix[T]) error {
	err := b.load(queries)
	if len(b.lists) == 0 {
		return err
	}
	if err = b.scanPoints(ctx); err != nil {
		b.lists = b.lists[:0]
	}
	return err
}

// load starts a list for each query, up to a bad one, and quantises them.
func (b *queryBlock[T]) load(queries blas.Matrix[T]) (err error) {
	lanes, room := kernel.Lanes[T](), special.QuantizeRoom(queries.Cols)
	b.lists, b.next = b.lists[:min(cap(b.lists), queries.Rows)], 0
	for i := range b.lists {
		if err = check.Row(queries.Row(i), i); err != nil {
			b.lists = b.lists[:i]
			break
		}
	}
	for i := range b.lists {
		list := &b.lists[i]
		*list = candidateList[T]{query: queries.Row(i), candidates: list.candidates[:0], threshold: infinity}
		list.pruneAt = min(2*b.k+2, cap(list.candidates))
		if b.quantized == nil {
			continue
		}
		list.norm = b.quantizeQuery(b.rows[i%lanes*room:], list.query, b.normalized)
		if n := i%lanes + 1; n == lanes || i == len(b.lists)-1 && n > usualOneByOne[T]() {
			kernel.Transpose(b.panels[i/lanes*lanes*b.pairs:], lanes, b.rows, room, lanes, b.pairs)
		}
	}
	return err
}

// scanPoints adds to each list the points that might belong in it.
func (b *queryBlock[T]) scanPoints(ctx context.Context) error {
	lanes := kernel.Lanes[T]()
	for c := range 1 + (b.points.Rows-1)>>b.chunkBits {
		if err := ctx.Err(); err != nil {
			return err
		}
		for first := 0; first < len(b.lists); first += lanes {
			tile := b.lists[first:min(first+lanes, len(b.lists))]
			inLanes := b.quantized != nil && len(tile) > usualOneByOne[T]()
			if inLanes {
				b.filterTile(tile, b.panels[first*b.pairs:], c)
			}
			for l := range tile {
				if list := &tile[l]; list.norm == 0 {
					for point, hi := b.chunk(c); point < hi; point++ { // the query has no estimates
						b.add(list, point, infinity)
					}
				} else if !inLanes {
					b.filterRow(list, b.rows[l*special.QuantizeRoom(b.points.Cols):][:b.pairs], c)
				}
			}
		}
	}
	return nil
}

// filterRow adds to a list the points of a chunk that their scores do not rule out.
func (b *queryBlock[T]) filterRow(list *candidateList[T], quantized []int32, chunk int) {
	lo, hi := b.chunk(chunk)
	d, scores := b.dequantizer(list.norm, chunk), b.scores[:hi-lo]
	special.MulInt16Rows(scores, b.quantized[lo*b.pairs:], quantized, b.offsets[lo:hi], d.base, d.factor)
	cutoff := d.cutoff(list.threshold)
	for i := nextAtMost(scores, 0, cutoff); i < len(scores); i = nextAtMost(scores, i+1, cutoff) {
		if b.add(list, lo+i, d.upperBound(scores[i])) {
			cutoff = d.cutoff(list.threshold)
		}
	}
}

// filterTile is filterRow for a tile of queries, in lanes.
func (b *queryBlock[T]) filterTile(tile []candidateList[T], panel []int32, chunk int) {
	var base, factor, least [simd.MaxLanes]T
	for l := range tile {
		d := b.dequantizer(tile[l].norm, chunk)
		base[l], factor[l] = d.base, d.factor
	}
	lo, hi := b.chunk(chunk)
	lanes, groups := kernel.Lanes[T](), (hi-lo+groupSize-1)/groupSize
	scores, groupMins := b.scores[:(hi-lo)*lanes], b.groupMins[:groups*lanes]
	special.MulInt16Panel(scores, b.quantized[lo*b.pairs:], panel, b.pairs, b.offsets[lo:hi], base[:], factor[:], nil)

	// Most chunks, and most groups within the others, have no score below the cutoff, which their least shows.
	for i := range groups {
		special.LeastLanes(groupMins[i*lanes:], scores[i*groupSize*lanes:], min(groupSize, hi-lo-i*groupSize))
	}
	special.LeastLanes(least[:], groupMins, groups)
	for l := range tile {
		list := &tile[l]
		if list.norm == 0 {
			continue
		}
		d := b.dequantizer(list.norm, chunk)
		if chunk == 0 && b.k <= groups { // each group has a point within the greatest of their least scores
			var most T
			for i := range b.k {
				most = max(most, groupMins[i*lanes+l])
			}
			list.threshold = d.upperBound(most)
		}
		cutoff := d.cutoff(list.threshold)
		if least[l] > cutoff {
			continue
		}
		for hits := stridedMaskAtMost(groupMins[l:], lanes, cutoff); hits != 0; hits &= hits - 1 {
			first := bits.TrailingZeros32(hits) * groupSize
			group := scores[first*lanes+l : min((first+groupSize)*lanes, len(scores))]
			for near := stridedMaskAtMost(group, lanes, cutoff); near != 0; near &= near - 1 {
				i := first + bits.TrailingZeros32(near)
				if b.add(list, lo+i, d.upperBound(scores[i*lanes+l])) {
					cutoff = d.cutoff(list.threshold)
				}
			}
		}
	}
}

// stridedMaskAtMost is [maskAtMost] for up to 32 scores that lie a stride apart.
func stridedMaskAtMost[T kernel.Float](scores []T, stride int, cutoff T) (mask uint32) {
	for at := (len(scores) - 1) &^ (stride - 1); at >= 0; at -= stride {
		var bit uint32
		if scores[at] <= cutoff {
			bit = 1
		}
		mask = 2*mask + bit
	}
	return mask
}
