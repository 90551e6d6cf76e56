package knn

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// maxBatch is the most queries that share one pass over the points.
const maxBatch = 512

// A batch searches a scan for many queries at once, so that it reads each block from memory only once.
type batch[T kernel.Float] struct {
	*scan[T]
	k       int
	lists   []candidateList[T] // those of the latest queries
	next    int                // the first of them that no tile has taken
	records []int32            // their integers and terms, for the kernel

	measuredError errorBound // of a squared distance
	dotError      float64    // of a cosine
	cached        bool       // whether the points fit in the caches

	traversal
	projector  *projector[T]
	quantizers []quantizer[T] // for each encoding
	quantizer  *quantizer[T]  // the one in use
	query64    []float64      // scratch space for exact distances
	sorter     bucketSorter
	rng        rand.PCG
}

func (sc *scan[T]) allocScratch(s *searcher[T], n int) { s.batch = sc.newBatch(s.K, n) }

func (sc *scan[T]) newBatch(k, queries int) *batch[T] {
	dim, room := sc.points.Cols, int(min(2*int64(k)+32, int64(sc.size)+2))
	// The lists take about 16 MB at most, unless one tile's do.
	queries = max(1, min(queries, maxBatch, max(kernel.Lanes[T](), (1<<20)/room)))
	longest := sc.encodings[len(sc.encodings)-1].QueryLen() // that of any fallback
	b := &batch[T]{
		scan: sc, k: k, lists: make([]candidateList[T], queries), traversal: sc.newTraversal(k, queries),
		records:       make([]int32, queries*longest),
		measuredError: sumError[T](dim, simd.PairError[T](dim)), dotError: dotError[T](dim),
		projector:  sc.newProjector(sc.encodings[0].basis, min(queries, projectorRows)),
		quantizers: newQuantizers(sc.encodings), query64: make([]float64, dim),
		sorter: newBucketSorter(room), cached: newCostModel(sc.points, k).cached(),
	}
	for i := range b.lists {
		b.lists[i].candidates = make([]neighbor, 0, room)
	}
	b.lists = b.lists[:0]
	return b
}

func (sc *scan[T]) searchLane(s *searcher[T], lane int, query []T) error {
	if err := s.batch.search(s.ctx, blas.RowVector(query)); err != nil {
		return check.OffsetRow(err, lane)
	}
	s.batch.storeNext(s, lane)
	return nil
}

// rankTile takes what an earlier call for the same batch has left, and looks ahead when that runs out.
func (sc *scan[T]) rankTile(s *searcher[T], queries blas.Matrix[T]) error {
	b := s.batch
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
func (b *batch[T]) storeNext(s *searcher[T], lane int) {
	list := &b.lists[b.next]
	s.Slack[lane] = roundUp[T](b.finish(list))
	for j, c := range list.candidates {
		s.Index[j*s.lanes()+lane], s.SqDist[j*s.lanes()+lane] = c.index, T(c.distance)
	}
	b.next, list.query = b.next+1, nil
}

// search fills the lists for as many of the first queries as it has room for, up
// to a bad one. That gives an error only if it comes first.
func (b *batch[T]) search(ctx context.Context, queries blas.Matrix[T]) error {
	err := b.load(queries)
	if len(b.lists) == 0 {
		return err
	}
	if err = b.visitAll(ctx); err != nil {
		b.lists, b.pending, b.deferred = b.lists[:0], b.pending[:0], b.deferred[:0]
		clear(b.visitors)
	}
	return err
}

// load starts a list for each query, up to a bad one.
func (b *batch[T]) load(queries blas.Matrix[T]) (err error) {
	b.lists, b.next = b.lists[:min(cap(b.lists), queries.Rows)], 0
	b.quantizer = &b.quantizers[0]
	p := b.projector
	for first := 0; first < len(b.lists); first += projectorRows {
		for i := first; i < min(first+projectorRows, len(b.lists)); i++ {
			if err = check.Row(queries.Row(i), i); err != nil {
				b.lists = b.lists[:i]
				break
			}
			list := &b.lists[i]
			*list = candidateList[T]{query: queries.Row(i), candidates: list.candidates[:0], threshold: infinity}
			list.pruneAt, p.sqNorms[i-first] = b.k, b.centerQuery(p.centered.Row(i-first), list)
		}
		n := min(projectorRows, len(b.lists)-first)
		if !b.measuresAll() {
			p.project(n)
		}
		for i := range n {
			b.encodeQuery(first+i, i)
		}
	}
	return err
}

// centerQuery is [frame.center] for the query of a list, whose norm it sets.
func (b *batch[T]) centerQuery(dst []T, list *candidateList[T]) (sqNorm float64) {
	if b.metric == euclidean {
		return b.center(dst, list.query)
	}
	list.norm = normOf(list.query)
	switch setLength(dst, list.query, list.norm); {
	case b.metric == cosine:
		return b.center(dst, dst)
	case list.norm.scaled == 0:
		return infinity
	}
	return float64(kernel.Dot(dst, dst))
}

// encodeQuery gives a list its side of the bounds, from the projector's vector i.
func (b *batch[T]) encodeQuery(l, i int) {
	list, p := &b.lists[l], b.projector
	list.record = b.records[l*b.quantizer.QueryLen():]
	if list.bounded = p.sqNorms[i] < infinity && !b.measuresAll(); list.bounded {
		p.boxVector(list.short[:b.blockBoxes.dims], i)
		list.boxError, list.rounded = p.errorOf(i, b.boxError), b.quantizer.quantize(p, i, special.MaxInt8Query)
		b.quantizer.SetQuery(list.record, b.quantizer.pairs)
	}
	b.setLimits(list)
}

// useFallback changes the encoding for some lists. The others must be complete.
func (b *batch[T]) useFallback(lists []int32) {
	b.quantizer = &b.quantizers[1]
	for _, l := range lists {
		b.projector.sqNorms[0] = b.centerQuery(b.projector.centered.Row(0), &b.lists[l])
		b.projector.project(1)
		b.encodeQuery(int(l), 0)
	}
}

// setLimits makes both bounds pass every point whose exact distance is within a list's threshold.
func (b *batch[T]) setLimits(list *candidateList[T]) {
	dim, limit := len(list.query), infinity
	// The exact sum may have underflowed. Its rounding is a share of the norms, which the vectors' errors
	// include. For a cosine it is absolute.
	t := list.threshold + underflowError[float64](dim)
	switch {
	case !list.bounded:
		list.terms = terms{cutoff: float32(infinity), probable: float32(infinity)}
	case b.metric == innerProduct:
		t = t * list.norm.scale / list.norm.scaled * b.scale
		list.terms, limit = b.quantizer.admitProduct(list.rounded, t), max(t, -openEnd/2) // an open box always passes
	default:
		if b.metric == cosine {
			t = 2 * (t + 4*exactError(dim))
		}
		radius := math.Sqrt(max(t, 0)) * b.scale
		reach := radius + list.boxError
		list.terms, limit = b.quantizer.admitRadius(list.rounded, radius), reach*reach
	}
	list.boxLimit = float32(min(limit, math.MaxFloat32))
	special.SetTerms(list.record, list.factor, list.bias, list.cutoff)
}
