package knn

import (
	"context"
	"math"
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

// run is the number of scores that are passed over together.
const run = 32

// A block searches a scan for many queries at once, so that it reads each chunk of points from memory only once.
type block[T kernel.Float] struct {
	*scan[T]
	k     int
	lists []shortlist[T] // those of the latest queries
	next  int            // the first of them that no tile has taken

	rows, panels              []int32 // the rounded queries: the last tile row by row, and those before it in lanes
	scores, leastOfRuns, unit []T
	wide                      []float64
	rng                       rand.PCG
	measured                  int // distances so far
}

func (s *scan[T]) equip(t *searcher[T], queries int) { t.block = s.newBlock(t.K, queries) }

func (s *scan[T]) newBlock(k, queries int) *block[T] {
	lanes, dim, room := kernel.Lanes[T](), s.points.Cols, int(min(2*int64(k)+32, int64(s.points.Rows)+1))
	// The lists of a block take about 16 MB at most, unless one tile's do.
	queries = max(1, min(queries, maxBlock, max(1, (1<<20)/room/lanes)*lanes))
	b := &block[T]{scan: s, k: k, lists: make([]shortlist[T], queries), wide: make([]float64, dim)}
	for i := range b.lists {
		b.lists[i].members = make([]member, 0, room)
	}
	if b.lists = b.lists[:0]; s.rounded == nil {
		return b
	}
	if queries <= fewQueries[T]() {
		lanes = 1
	} else {
		b.panels = make([]int32, (queries+lanes-1)/lanes*lanes*s.pairs)
	}
	b.rows = make([]int32, special.QuantizeRoom(dim)*max(lanes, min(queries, kernel.Lanes[T]())))
	b.scores, b.leastOfRuns, b.unit = make([]T, lanes<<s.shift), make([]T, lanes<<s.shift/run), make([]T, dim)
	return b
}

// fewQueries is the most that are screened sooner one by one than in lanes.
func fewQueries[T kernel.Float]() int { return 256 / kernel.Bits[T]() }

func (s *scan[T]) rankOne(t *searcher[T], query []T) error { return s.searchLane(t, 0, query) }

func (s *scan[T]) searchLane(t *searcher[T], lane int, query []T) error {
	if err := t.block.search(t.ctx, blas.RowVector(query)); err != nil {
		return check.OffsetRow(err, lane)
	}
	t.block.take(t, lane)
	return nil
}

// rankTile takes what an earlier call for the same batch has left, and looks ahead when that runs out.
func (s *scan[T]) rankTile(t *searcher[T], queries blas.Matrix[T]) error {
	b := t.block
	for l := range min(queries.Rows, len(t.Slack)) {
		if b.next == len(b.lists) {
			if err := b.search(t.ctx, queries.Slice(l, queries.Rows)); err != nil {
				return check.OffsetRow(err, l)
			}
		}
		b.take(t, l)
	}
	return nil
}

// take makes the next list the result of a lane.
func (b *block[T]) take(t *searcher[T], lane int) {
	list := &b.lists[b.next]
	t.Slack[lane] = roundUp[T](b.finish(list))
	for j, m := range list.members {
		t.Index[j*len(t.Slack)+lane], t.SqDist[j*len(t.Slack)+lane] = m.index, T(m.distance)
	}
	b.next, list.query = b.next+1, nil
}

// search fills the lists for as many of the first queries as it has room for, up
// to a bad one. That gives an error only if it comes first.
func (b *block[T]) search(ctx context.Context, queries blas.Matrix[T]) error {
	err := b.load(queries)
	if len(b.lists) == 0 {
		return err
	}
	if err = b.sweep(ctx); err != nil {
		b.lists = b.lists[:0]
	}
	return err
}

func (b *block[T]) load(queries blas.Matrix[T]) (err error) {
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
		*list = shortlist[T]{query: queries.Row(i), members: list.members[:0], limit: math.Inf(1), due: min(2*b.k+2, cap(list.members))}
		if b.rounded == nil {
			continue
		}
		list.norm = b.roundQuery(b.rows[i%lanes*room:], list.query, b.unit)
		if n := i%lanes + 1; n == lanes || i == len(b.lists)-1 && n > fewQueries[T]() {
			kernel.Transpose(b.panels[i/lanes*lanes*b.pairs:], lanes, b.rows, room, lanes, b.pairs)
		}
	}
	return err
}

// sweep offers each list the points that might belong in it.
func (b *block[T]) sweep(ctx context.Context) error {
	lanes := kernel.Lanes[T]()
	for c := range 1 + (b.points.Rows-1)>>b.shift {
		if err := ctx.Err(); err != nil {
			return err
		}
		for first := 0; first < len(b.lists); first += lanes {
			tile := b.lists[first:min(first+lanes, len(b.lists))]
			inLanes := b.rounded != nil && len(tile) > fewQueries[T]()
			if inLanes {
				b.screenTile(tile, b.panels[first*b.pairs:], c)
			}
			for l := range tile {
				if list := &tile[l]; list.norm == 0 {
					b.offerAll(list, c)
				} else if !inLanes {
					b.screenOne(list, b.rows[l*special.QuantizeRoom(b.points.Cols):][:b.pairs], c)
				}
			}
		}
	}
	return nil
}

func (b *block[T]) screenOne(list *shortlist[T], rounded []int32, chunk int) {
	lo, hi := b.chunk(chunk)
	r, scores := b.reading(list.norm, chunk), b.scores[:hi-lo]
	special.ScreenRows(scores, b.rounded[lo*b.pairs:], rounded, b.offsets[lo:hi], r.base, r.factor)
	cutoff := r.cutoff(list.limit)
	for i, score := range scores {
		if score <= cutoff && b.offer(list, lo+i, r.farthest(score)) {
			cutoff = r.cutoff(list.limit)
		}
	}
}

func (b *block[T]) screenTile(tile []shortlist[T], panel []int32, chunk int) {
	var base, factor, least [simd.MaxLanes]T
	for l := range tile {
		r := b.reading(tile[l].norm, chunk)
		base[l], factor[l] = r.base, r.factor
	}
	lo, hi := b.chunk(chunk)
	lanes, runs := kernel.Lanes[T](), (hi-lo+run-1)/run
	scores, leastOfRuns := b.scores[:(hi-lo)*lanes], b.leastOfRuns[:runs*lanes]
	special.ScreenPanel(scores, b.rounded[lo*b.pairs:], panel, b.pairs, b.offsets[lo:hi], base[:], factor[:], nil)

	// Most chunks, and most runs within the others, have no score below the cutoff, which their least shows.
	for i := range runs {
		special.LeastLanes(leastOfRuns[i*lanes:], scores[i*run*lanes:], min(run, hi-lo-i*run))
	}
	special.LeastLanes(least[:], leastOfRuns, runs)
	for l := range tile {
		list := &tile[l]
		if list.norm == 0 {
			continue
		}
		r := b.reading(list.norm, chunk)
		if chunk == 0 && b.k <= runs { // each run has a point within the farthest of their least
			var most T
			for i := range b.k {
				most = max(most, leastOfRuns[i*lanes+l])
			}
			list.limit = r.farthest(most)
		}
		cutoff := r.cutoff(list.limit)
		if least[l] > cutoff {
			continue
		}
		for hits := within(leastOfRuns[l:], lanes, cutoff); hits != 0; hits &= hits - 1 {
			first := bits.TrailingZeros32(hits) * run
			for near := within(scores[first*lanes+l:min((first+run)*lanes, len(scores))], lanes, cutoff); near != 0; near &= near - 1 {
				i := first + bits.TrailingZeros32(near)
				if b.offer(list, lo+i, r.farthest(scores[i*lanes+l])) {
					cutoff = r.cutoff(list.limit)
				}
			}
		}
	}
}

// within returns the set of up to 32 scores, a stride apart, that do not exceed the cutoff.
func within[T kernel.Float](scores []T, stride int, cutoff T) (set uint32) {
	for at := (len(scores) - 1) &^ (stride - 1); at >= 0; at -= stride {
		var bit uint32
		if scores[at] <= cutoff {
			bit = 1
		}
		set = 2*set + bit
	}
	return set
}
