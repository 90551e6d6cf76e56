package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A code is the form in which a scan keeps its points: their short vectors, or else
// all their coordinates, rounded to integers of 16 or 8 bits.
type code[T kernel.Float] struct {
	special.BlockFormat
	short         bool
	basis         *blas.Packed[T] // the directions of a short vector, or only those of a box
	relativeError float64         // of a vector before it is rounded, as a share of its size

	// The greatest norm and the greatest error among the points, each in its own steps.
	maxNorm, maxError float64
}

// A rounded vector is step times some integers.
type rounded struct {
	step   float32
	sqNorm float64 // to within SqDistError
	err    float64 // bounds its distance from the exact vector, short or whole
}

// A quantizer is the scratch space for rounding vectors to a code.
type quantizer[T kernel.Float] struct {
	*code[T]
	scaled, integers, zeros []T
	signed                  []T     // the elements and their negatives, padded
	pairs                   []int32 // the latest integers, from special.Quantize
}

func (c *code[T]) newQuantizer() quantizer[T] {
	n := c.Len()
	signed := make([]T, padded(2*n))
	return quantizer[T]{c, signed[:n], make([]T, n), make([]T, n), signed, make([]int32, special.QuantizeRoom(n))}
}

// quantize rounds a projector's vector i, which is in range. In 8 bits, no element may exceed the limit.
func (q *quantizer[T]) quantize(p *projector[T], i int, limit float64) rounded {
	if q.short {
		shorten(q.scaled, p.leading.Row(i), p.sqNorms[i])
	} else {
		copy(q.scaled, p.centered.Row(i)) // zeros stay beyond it
	}
	err := p.errorOf(i, q.relativeError)
	step := max(p.size(i)*(1+q.relativeError)/int16Norm, p.drift) // finer steps than the drift would swell maxError
	if q.EightBit {
		step = max(step, q.int8Step(limit))
	}
	r := rounded{step: float32(step)}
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
	x, sqNorm := q.scaled, 0.0
	kernel.Rescale(q.signed[len(x):][:len(x)], x, 0, -1)
	largest := -float64(leastOf(q.signed))
	for len(x) > 0 {
		n := min(2*special.SegmentWords, len(x)/2)
		low, high := x[:n], x[n:2*n]
		sqNorm, x = max(sqNorm, float64(kernel.Dot(low, low)), float64(kernel.Dot(high, high))), x[2*n:]
	}
	return max(largest/limit, math.Sqrt(sqNorm)/halfNorm)
}

// The kernel tests offset + step·(factor·product + bias) ≤ cutoff, where the product is that of the integers.
//
// Let a and b be a query's and a point's vectors in the frame, short or whole. Let ã and b̃ be their rounded
// forms, at most e and f from them. Then ã·b̃ = step·s·product, with s the query's step. Also f ≤ step·maxError.
//
// A point within a radius r has ‖a − b‖ ≤ r. With ρ = r + e, the triangle inequality gives ‖ã − b̃‖ ≤ ρ + f. Squared,
//
//	(‖b̃‖² − f²) + step·(−2s·product − 2ρ·maxError) ≤ ρ² − ‖ã‖².
//
// A point at a distance −x·v ≤ t has −a·b ≤ t in the frame's units. Since a·b = ã·b̃ + (a − ã)·b̃ + a·(b − b̃), and ‖a‖ = 1,
//
//	0 + step·(−s·product − e·maxNorm − maxError) ≤ t.
//
// The kernel and the conversions to float32 err by a few roundoffs of each term. The one with the
// product is at most ‖ã‖² + ‖b̃‖², or else step·maxNorm. So moving the others by scoreError covers them all.

// scoreError also covers the errors of the two squared norms.
func (c *code[T]) scoreError() float64 { return 12*0x1p-24 + simd.SqDistError[T](c.Len()) }

// setPoint makes a projector's vector i point j of a block.
func (q *quantizer[T]) setPoint(block []int32, j int, p *projector[T], i int) {
	if p.sqNorms[i] == infinity {
		q.SetPoint(block, j, q.pairs, float32(-infinity), 0)
		return
	}
	b, offset, margin := q.quantize(p, i, special.MaxInt8Point), 0.0, q.scoreError()
	if p.metric != innerProduct {
		offset = b.sqNorm*(1-margin) - b.err*b.err*(1+margin)
	}
	q.SetPoint(block, j, q.pairs, float32(offset), b.step)
	q.maxNorm = max(q.maxNorm, math.Sqrt(b.sqNorm)*(1+margin)/float64(b.step))
	q.maxError = max(q.maxError, b.err/float64(b.step))
}

// terms are a query's side of the kernel's test. A point probably lies within the
// threshold if its score, without the bias, is also within what the cutoff would be without errors.
type terms struct{ factor, bias, cutoff, probable float32 }

// admitRadius returns terms that pass every point within a radius, in the frame's units.
func (c *code[T]) admitRadius(a rounded, radius float64) terms {
	margin := c.scoreError()
	reach := (radius + a.err) * (1 + margin)
	return terms{
		factor: -2 * a.step, bias: float32(-2 * reach * c.maxError),
		cutoff: float32(reach*reach - a.sqNorm*(1-margin)), probable: float32(radius*radius - a.sqNorm),
	}
}

// admitProduct returns terms that pass every point whose inner product is at least −t.
func (c *code[T]) admitProduct(a rounded, t float64) terms {
	margin := c.scoreError()
	bias := -((a.err+margin)*c.maxNorm + c.maxError) * (1 + margin)
	return terms{factor: -a.step, bias: float32(bias), cutoff: float32(t), probable: float32(t)}
}
