package llsvm

import (
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A blend evaluates eq. 1 for a block of rows. It goes anchor by anchor, so that
// the weights of each are read from memory once.
//
// An entry is one weight of one row's code: entry e belongs to row e/width.
type blend[T kernel.Float] struct {
	weights          blas.Matrix[T]
	anchors, classes int
	rows, width      int

	used  []int32        // the anchors that the block uses
	last  []int32        // for each of them, its last entry; otherwise none
	prior []int32        // for each entry, the one before it at its anchor, or none
	local blas.Matrix[T] // for each entry, wₘ·x + bₘ of every class
	bias  []T
	slots []int32 // 0, 1, 2, …
}

const none = -1

func newBlend[T kernel.Float](weights blas.Matrix[T], anchors, classes, rows, width int) *blend[T] {
	return &blend[T]{
		weights: weights, anchors: anchors, classes: classes, rows: rows, width: width,
		used:  make([]int32, 0, min(anchors, rows*width)),
		last:  slices.Repeat([]int32{none}, anchors),
		prior: make([]int32, rows*width),
		local: blas.NewMatrix[T](rows*width, classes),
		bias:  make([]T, classes),
		slots: engine.Sequence(width),
	}
}

// group lists the entries of each anchor, for the codes from row first on.
func (b *blend[T]) group(codes *lpc.Codes[T], first, rows int) {
	for _, anchor := range b.used {
		b.last[anchor] = none
	}
	b.used = b.used[:0]
	for i := range rows {
		index, _ := codes.Row(first + i)
		if index == nil {
			index = b.slots
		}
		for j, anchor := range index {
			if b.last[anchor] == none {
				b.used = append(b.used, anchor)
			}
			entry := i*b.width + j
			b.prior[entry], b.last[anchor] = b.last[anchor], int32(entry)
		}
	}
}

// score sets the scores of the rows, whose codes begin at row first.
func (b *blend[T]) score(dst, rows blas.Matrix[T], codes *lpc.Codes[T], first int) {
	b.group(codes, first, rows.Rows)
	for _, anchor := range b.used {
		weights := b.enter(int(anchor))
		for e := int(b.last[anchor]); e != none; {
			// An odd entry is paired with itself, so that every entry is summed alike.
			f := int(b.prior[e])
			if f == none {
				f = e
			}
			if b.rows == 1 {
				kernel.DotRows(b.local.Row(e), rows.Row(0), weights, b.weights.Stride)
			} else {
				kernel.DotRowsTwice(b.local.Row(e), b.local.Row(f), rows.Row(e/b.width), rows.Row(f/b.width), weights, b.weights.Stride)
			}
			b.addBias(b.local.Row(e))
			if f != e {
				b.addBias(b.local.Row(f))
			}
			e = int(b.prior[f])
		}
	}
	var shared []T
	if b.weights.Rows > b.anchors*b.classes {
		shared = b.enter(b.anchors)
	}
	for i := range rows.Rows {
		clear(dst.Row(i))
		if shared != nil {
			kernel.DotRows(dst.Row(i), rows.Row(i), shared, b.weights.Stride)
			b.addBias(dst.Row(i))
		}
		_, code := codes.Row(first + i)
		kernel.AddRows(dst.Row(i), code, b.local.Data[i*b.width*b.classes:], b.classes, b.slots)
	}
}

// enter returns an anchor's block of weights, and gathers its biases.
func (b *blend[T]) enter(anchor int) []T {
	block := b.weights.Data[anchor*b.classes*b.weights.Stride:]
	for class := range b.bias {
		b.bias[class] = block[class*b.weights.Stride+b.weights.Cols-1]
	}
	return block
}

func (b *blend[T]) addBias(dst []T) {
	for class, bias := range b.bias {
		dst[class] += bias
	}
}
