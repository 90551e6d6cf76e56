package llsvm

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// An anchorScorer evaluates eq. 1 for a block of rows. It goes anchor by anchor, so that
// the weights of each are read from memory once.
//
// An entry is one weight of one row's code: entry e belongs to row e/width.
type anchorScorer[T kernel.Float] struct {
	weights          blas.Matrix[T]
	anchors, classes int
	rows, width      int

	used       []int32        // the anchors that the block uses
	last       []int32        // for each of them, its last entry; otherwise none
	previous   []int32        // for each entry, the one before it at its anchor, or none
	local      blas.Matrix[T] // for each entry, wₘ·x + bₘ of every class
	bias       []T
	denseIndex []int32 // that of a dense code: 0, 1, 2, …
}

const none = -1

func newAnchorScorer[T kernel.Float](weights blas.Matrix[T], anchors, classes, rows, width int) *anchorScorer[T] {
	return &anchorScorer[T]{
		weights: weights, anchors: anchors, classes: classes, rows: rows, width: width,
		used:       make([]int32, 0, min(anchors, rows*width)),
		last:       slices.Repeat([]int32{none}, anchors),
		previous:   make([]int32, rows*width),
		local:      blas.NewMatrix[T](rows*width, classes),
		bias:       make([]T, classes),
		denseIndex: sample.All[int32](width),
	}
}

// groupByAnchor lists the entries of each anchor, for the codes from row first on.
func (s *anchorScorer[T]) groupByAnchor(codes *lpc.Codes[T], first, rows int) {
	for _, anchor := range s.used {
		s.last[anchor] = none
	}
	s.used = s.used[:0]
	for i := range rows {
		index, _ := codes.Row(first + i)
		if index == nil {
			index = s.denseIndex
		}
		for j, anchor := range index {
			if s.last[anchor] == none {
				s.used = append(s.used, anchor)
			}
			entry := i*s.width + j
			s.previous[entry], s.last[anchor] = s.last[anchor], int32(entry)
		}
	}
}

// score sets the scores of the rows, whose codes begin at row first.
func (s *anchorScorer[T]) score(dst, rows blas.Matrix[T], codes *lpc.Codes[T], first int) {
	s.groupByAnchor(codes, first, rows.Rows)
	for _, anchor := range s.used {
		weights := s.loadAnchor(int(anchor))
		for e := int(s.last[anchor]); e != none; {
			// An odd entry is paired with itself, so that every entry is summed alike.
			f := int(s.previous[e])
			if f == none || s.rows == 1 { // a single row has two entries only if its code repeats the anchor
				f = e
			}
			if s.rows == 1 {
				kernel.DotRows(s.local.Row(e), rows.Row(0), weights, s.weights.Stride)
			} else {
				kernel.DotRowsTwice(s.local.Row(e), s.local.Row(f),
					rows.Row(e/s.width), rows.Row(f/s.width), weights, s.weights.Stride)
			}
			s.addBias(s.local.Row(e))
			if f != e {
				s.addBias(s.local.Row(f))
			}
			e = int(s.previous[f])
		}
	}
	var shared []T
	if s.weights.Rows > s.anchors*s.classes {
		shared = s.loadAnchor(s.anchors)
	}
	for i := range rows.Rows {
		clear(dst.Row(i))
		if shared != nil {
			kernel.DotRows(dst.Row(i), rows.Row(i), shared, s.weights.Stride)
			s.addBias(dst.Row(i))
		}
		_, code := codes.Row(first + i)
		kernel.AddRows(dst.Row(i), code, s.local.Data[i*s.width*s.classes:], s.classes, s.denseIndex)
	}
}

// loadAnchor returns an anchor's block of weights, and gathers its biases.
func (s *anchorScorer[T]) loadAnchor(anchor int) []T {
	block := s.weights.Data[anchor*s.classes*s.weights.Stride:]
	for class := range s.bias {
		s.bias[class] = block[class*s.weights.Stride+s.weights.Cols-1]
	}
	return block
}

func (s *anchorScorer[T]) addBias(dst []T) {
	for class, bias := range s.bias {
		dst[class] += bias
	}
}
