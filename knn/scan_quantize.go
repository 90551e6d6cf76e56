package knn

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// An encoding is the form in which a scan keeps its points: their short vectors, or else
// all their coordinates, rounded to integers of 16 or 8 bits.
type encoding[T kernel.Float] struct {
	special.BlockFormat
	short         bool
	expanded      bool            // whether its bound is (3) in scan_bounds.go
	basis         *blas.Packed[T] // the directions of a short vector, or only those of a box
	relativeError float64         // of a vector before it is rounded, as a share of its padded norm

	blocks []int32
	// The greatest norm and the greatest error among the points, each in its own steps.
	maxNorm, maxError float64
	extent            float64 // the greatest norm in the frame's units
}

// inBothWidths returns the encoding in 16 bits and in 8, for vectors of a length.
func (c encoding[T]) inBothWidths(n int) []*encoding[T] {
	bytes := c
	c.Words, bytes.Words, bytes.EightBit = (n+1)/2, (n+3)/4, true
	return []*encoding[T]{&c, &bytes}
}

// block returns the words from those of a block on.
func (c *encoding[T]) block(i int) []int32 { return c.blocks[i*c.BlockLen():] }

// A rounded vector is step times some integers.
type rounded struct {
	step    float32
	sqNorm  float64 // to within SqDistError
	err     float64 // bounds its distance from the exact vector, short or whole
	minNorm float64 // bounds the norm of that from below
}

// A quantizer is the scratch space for rounding vectors to an encoding.
type quantizer[T kernel.Float] struct {
	*encoding[T]
	scaled, integers, zeros []T
	signed                  []T     // the elements and their negatives, padded
	lowHalf                 [2][]T  // bounds that keep the low half of a segment, and clear the other
	pairs                   []int32 // the latest integers, from special.Quantize
}

func newQuantizers[T kernel.Float](encodings []*encoding[T]) (all []quantizer[T]) {
	huge := T(fp.Huge[T]())
	lowHalf := [2][]T{
		slices.Repeat([]T{-huge, -huge, 0, 0}, special.SegmentWords),
		slices.Repeat([]T{huge, huge, 0, 0}, special.SegmentWords),
	}
	for _, c := range encodings {
		n := c.Len()
		signed, pairs := make([]T, padded(2*n)), make([]int32, special.QuantizeRoom(n))
		all = append(all, quantizer[T]{c, signed[:n], make([]T, n), make([]T, n), signed, lowHalf, pairs})
	}
	return all
}

// quantize rounds a projector's vector i, which is in range. In 8 bits, no element may exceed the limit.
func (q *quantizer[T]) quantize(p *projector[T], i int, limit float64) rounded {
	if q.short {
		shorten(q.scaled, p.leading.Row(i), p.sqNorms[i])
	} else {
		copy(q.scaled, p.centered.Row(i)) // zeros stay beyond it
	}
	err := p.errorOf(i, q.relativeError)
	// A step finer than the error of unit length would swell maxError.
	step := max(p.paddedNorm(i)*(1+q.relativeError)/int16Norm, p.lengthError)
	if q.EightBit {
		step = max(step, q.int8Step(limit))
	}
	r := rounded{step: float32(step), minNorm: p.leastNorm(i)}
	kernel.Rescale(q.scaled, q.scaled, 0, 1/T(r.step))

	// A sum with this has no bits left for a fraction.
	shift := T(0.75 / fp.Roundoff[T]())
	kernel.Rescale(q.integers, q.scaled, -shift, 1)
	kernel.Rescale(q.integers, q.integers, shift, 1)
	special.Quantize(q.pairs, q.integers, q.zeros, 1)

	moved := math.Sqrt(float64(kernel.SqDist(q.scaled, q.integers))) * (1 + simd.SqDistError[T](q.Len()))
	step = float64(r.step)
	r.sqNorm, r.err = step*step*float64(kernel.Dot(q.integers, q.integers)), step*moved+err
	return r
}

// int8Step returns the least step that keeps each element within a limit, and the dot product of two halves of
// segments within 16 bits. Rounding a half adds at most 4 to its norm, so that by Cauchy–Schwarz 181² bounds that.
func (q *quantizer[T]) int8Step(limit float64) float64 {
	const roundingRoom = 4.1
	halfNorm := 181 - roundingRoom
	x, n, sqNorm := q.scaled, 4*special.SegmentWords, 0.0
	kernel.Rescale(q.signed[len(x):][:len(x)], x, 0, -1)
	largest := -float64(leastOf(q.signed))
	for ; len(x) > 0; x = x[n:] {
		n = min(n, len(x))
		half := q.integers[:n]
		special.Clamp(half, x[:n], q.lowHalf[0][:n], q.lowHalf[1][:n])
		sqNorm = max(sqNorm, float64(kernel.Dot(half, half)), float64(kernel.SqDist(x[:n], half)))
	}
	return max(largest/limit, math.Sqrt(sqNorm)/halfNorm)
}
