package engine

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
)

// Links are the edges of a graph: for each anchor, its links by ascending neighbour.
type Links [][]Link

// A Link is one end of an edge.
type Link struct {
	To     int32
	Weight float64
}

type edge = struct {
	I, J   int
	Weight float64
}

// NewLinks returns the links of a number of anchors, given edges between them.
func NewLinks[E ~edge](anchors int, edges []E) Links {
	links := make(Links, anchors)
	for _, e := range edges {
		e := edge(e)
		links[e.I] = append(links[e.I], Link{int32(e.J), e.Weight})
		links[e.J] = append(links[e.J], Link{int32(e.I), e.Weight})
	}
	for _, list := range links {
		slices.SortFunc(list, func(a, b Link) int { return cmp.Compare(a.To, b.To) })
	}
	return links
}

// An Entry is an element of the lower triangle of a matrix.
type Entry struct {
	I, J  uint16
	Value float64
}

// A Laplacian assembles L = D − W on a few anchors at a time, where W holds the
// weights among them. D holds their degrees within that subgraph (eq. 9), or
// with full degrees those in the whole graph. It serves one goroutine.
type Laplacian struct {
	links   Links
	outside uint16   // 1 if an edge that leaves the subgraph adds to a degree, or else 0
	slot    []uint16 // for each anchor, 1 + its place among the few, or 0
	entries []Entry
}

// NewLaplacian returns scratch space for up to n < 2¹⁶ anchors at a time.
func NewLaplacian(links Links, fullDegrees bool, n int) *Laplacian {
	ends := 0 // of edges, counted until there are enough to link every pair
	for i := 0; i < len(links) && ends < n*(n-1); i++ {
		ends += len(links[i])
	}
	l := &Laplacian{links: links, slot: make([]uint16, len(links)), entries: make([]Entry, n+min(ends, n*(n-1))/2+1)}
	if fullDegrees {
		l.outside = 1
	}
	return l
}

// On returns the diagonal of L on the given anchors, and then an entry for each
// edge among them. The entries last until the next call.
func (l *Laplacian) On(index []int32) []Entry { return l.From(0, index) }

// From is [Laplacian.On] for the rows of L from first on.
func (l *Laplacian) From(first int, index []int32) []Entry {
	entries, slot, n := l.entries, l.slot, len(index)
	for i, anchor := range index {
		slot[anchor] = uint16(i + 1)
	}
	// The graph is sparse, so its edges are quicker to walk than the pairs. Which
	// of them count is hard to predict, so the loop has no branch: it writes every
	// edge, and moves on only past one that counts.
	for i := first; i < len(index); i++ {
		var degree float64
		for _, link := range l.links[index[i]] {
			place := slot[link.To]
			j := place - 1 // wraps around for an anchor without a slot
			entries[n] = Entry{uint16(i), j, -link.Weight}
			n += int(uint(int(j)-i) >> (bits.UintSize - 1)) // 1 if j < i
			degree += link.Weight * float64(min(place|l.outside, 1))
		}
		entries[i] = Entry{uint16(i), uint16(i), degree}
	}
	for _, anchor := range index {
		slot[anchor] = 0
	}
	return entries[first:n]
}

// prefetch asks for the links of some anchors. Among many anchors, they are seldom in the cache.
func (l *Laplacian) prefetch(index []int32) {
	for _, anchor := range index {
		special.Prefetch(simd.Reinterpret[int32](l.links[anchor]))
	}
}

// AddTo adds factor·L on the given anchors to both triangles of a.
func (l *Laplacian) AddTo(a blas.Matrix[float64], factor float64, index []int32) {
	for _, e := range l.On(index) {
		i, j := int(e.I), int(e.J)
		a.Row(i)[j] += factor * e.Value
		a.Row(j)[i] = a.Row(i)[j]
	}
}

// Form returns γᵀLγ, for weights γ on the given anchors.
func (l *Laplacian) Form(index []int32, weight []float64) (sum float64) {
	for _, e := range l.On(index) {
		term := weight[e.I] * e.Value * weight[e.J]
		if e.I != e.J {
			term *= 2
		}
		sum += term
	}
	return sum
}
