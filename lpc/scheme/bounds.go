package scheme

import (
	"context"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// A Bound is what a theorem says that the locality error cannot exceed.
type Bound struct {
	Value float64
	// Applies reports whether every anchor has a length of at least 1, as the
	// theorems assume.
	Applies bool
}

// LocalityBound returns the paper's bound on [Diagnostics].MaxLocality. With M
// anchors of length at most h, and d_l and d_u the least and the greatest over
// the anchors of the distance to the farthest row, it is the (1+p)/2-th power of
//
//	5h² + (2/M)·|d_u²/σ² − 1|             for LGC (Theorem 1),
//	5h² − 2c_l·d_l²/(c_u·M·(σ² + d_u²))   for LSC (Theorem 2),
//
// where c_l and c_u are the least and greatest of γₘ·(σ² + dₘ). The first is our
// reading of a garbled formula, which joins its two cases.
//
// Both are loose. These weights are positive and sum to 1, so the locality
// error never exceeds h^(1+p).
//
// For any other scheme the error matches [lpc.ErrSetting]. Theorem 3 bounds LPC too,
// but its formula is illegible in our text of the paper.
func LocalityBound[T kernel.Float](
	ctx context.Context, coder *Coder[T], rows blas.Matrix[T], p float64,
) (Bound, error) {
	if err := checkSmoothness(p); err != nil {
		return Bound{}, err
	}
	if coder.name != LGC && coder.name != LSC || coder.params.Nearest != 0 {
		return Bound{}, fmt.Errorf("%w: the locality error has a known bound only for lgc and lsc over all the anchors",
			lpc.ErrSetting)
	}
	anchors, sqSigma := coder.Anchors(), *coder.params.Sigma**coder.params.Sigma
	farthest, low, high := make([]float64, anchors.Rows), math.Inf(1), 0.0
	err := eachCode(ctx, coder, rows, 1, func(c *codedRow) {
		for j, weight := range c.weight {
			d := c.sqDist(j)
			farthest[j], low, high = max(farthest[j], d), min(low, weight*(sqSigma+d)), max(high, weight*(sqSigma+d))
		}
	})
	if err != nil {
		return Bound{}, err
	}

	bound, sqLongest, zero := Bound{Applies: true}, 0.0, make([]T, anchors.Cols)
	sqLower, sqUpper := math.Inf(1), 0.0
	for i, d := range farthest {
		sqLength := kernel.SqDist64(anchors.Row(i), zero)
		bound.Applies = bound.Applies && sqLength >= 1-4*fp.Roundoff[T]()
		sqLongest, sqLower, sqUpper = max(sqLongest, sqLength), min(sqLower, d), max(sqUpper, d)
	}
	base, m := 5*sqLongest, float64(anchors.Rows)
	switch {
	case coder.name == LGC && sqUpper != sqSigma:
		base += 2 / m * math.Abs(sqUpper/sqSigma-1)
	case coder.name == LSC && high > 0:
		base -= 2 * low / high * sqLower / (m * (sqSigma + sqUpper))
	}
	bound.Value = math.Pow(max(base, 0), (1+p)/2)
	return bound, nil
}
