package knn

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
)

// The kernel passes a point if offset + step·(factor·product + bias) ≤ cutoff, where the product is that of the
// integers. This file sets the terms so that it passes every point within a threshold.
//
// Let a and b be a query's and a point's vectors in the frame, short or whole. Let ã and b̃ be their rounded forms,
// at most e and f from them. With s the query's step, ã·b̃ = step·s·product. Since f ≤ step·maxError and
// ‖b̃‖ ≤ step·maxNorm, Cauchy–Schwarz gives a·b̃ ≤ step·(s·product + e·maxNorm).
//
// A point within a radius r has ‖a − b‖ ≤ r. With ρ = r + e, the triangle inequality gives ‖ã − b̃‖ ≤ ρ + f, or
//
//	(‖b̃‖² − f²) + step·(−2s·product − 2ρ·maxError) ≤ ρ² − ‖ã‖².  (1)
//
// That loses about 2re, which is much for a query far outside the points. But ‖a − b̃‖ ≤ r + f too, so
//
//	(‖b̃‖² − f²) + step·(−2s·product − 2e·maxNorm − 2r·maxError) ≤ r² − ‖a‖².  (2)
//
// Both lose 2rf. An encoding may instead expand ‖a − b‖² by a·b ≤ a·b̃ + ‖a‖·f. That loses less where r
// exceeds ‖a‖, as it does among normal rows and for the queries that need a fallback:
//
//	‖b‖² + step·(−2s·product − 2e·maxNorm − 2‖a‖·maxError) ≤ r² − ‖a‖².  (3)
//
// A point at a distance −x·v ≤ t has −a·b ≤ t, in the frame's units. There ‖a‖ = 1, so in the same way
//
//	0 + step·(−s·product − e·maxNorm − maxError) ≤ t.  (4)
//
// The kernel and the conversions to float32 err by a few roundoffs of each term on the left. The term with the
// product is at most ‖ã‖² + ‖b̃‖², or in (4) step·maxNorm. So a share of those, and of the bias, covers them: see
// scoreError. Rounding the right side does no harm, since the score is a float32 too.

// scoreError also covers the errors of the two squared norms.
func (c *encoding[T]) scoreError() float64 { return 12*0x1p-24 + simd.SqDistError[T](c.Len()) }

// setPoint puts a projector's vector i in a slot. One that is out of range passes every test.
func (q *quantizer[T]) setPoint(slot int, p *projector[T], i int) {
	block := q.block(slot / blockSize)
	if p.sqNorms[i] == infinity {
		q.SetPoint(block, slot%blockSize, q.pairs, float32(-infinity), 0)
		return
	}
	b, offset, margin := q.quantize(p, i, special.MaxInt8Point), 0.0, q.scoreError()
	switch {
	case p.metric == innerProduct:
	case q.expanded:
		offset = b.minNorm*b.minNorm*(1-margin) - margin*b.sqNorm
	default:
		offset = b.sqNorm*(1-margin) - b.err*b.err*(1+margin)
	}
	q.SetPoint(block, slot%blockSize, q.pairs, float32(offset), b.step)
	norm := math.Sqrt(b.sqNorm) * (1 + margin)
	q.maxNorm, q.maxError = max(q.maxNorm, norm/float64(b.step)), max(q.maxError, b.err/float64(b.step))
	q.extent = max(q.extent, norm)
}

// terms are a query's side of the kernel's test.
type terms struct {
	factor, bias, cutoff float32
	// A point whose score, without the bias, is within this would pass if there were no errors.
	probable float32
}

// admitRadius returns the terms of (1), (2) or (3). The choice does not depend on the radius, so that a
// lesser one only raises the scores.
func (c *encoding[T]) admitRadius(a rounded, radius float64) terms {
	margin, reach, sqNorm := c.scoreError(), radius, a.minNorm*a.minNorm
	var bias float64
	switch {
	case c.expanded:
		bias = a.err*c.maxNorm + (math.Sqrt(a.sqNorm)+a.err)*c.maxError
	case a.minNorm > 2*c.extent:
		bias = radius*c.maxError + c.maxNorm*a.err
	default:
		reach, sqNorm = radius+a.err, a.sqNorm
		bias = reach * c.maxError
	}
	return terms{
		factor: -2 * a.step, bias: float32(-2 * bias * (1 + margin)),
		cutoff:   float32(reach*reach*(1+margin) - sqNorm + margin*a.sqNorm),
		probable: float32(radius*radius - sqNorm),
	}
}

// admitProduct returns the terms of (4).
func (c *encoding[T]) admitProduct(a rounded, t float64) terms {
	margin := c.scoreError()
	bias := -((a.err+margin)*c.maxNorm + c.maxError) * (1 + margin)
	return terms{factor: -a.step, bias: float32(bias), cutoff: float32(t), probable: float32(t)}
}
