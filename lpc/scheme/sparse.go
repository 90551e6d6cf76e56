package scheme

import (
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/solve"
)

var errUnsolved = fmt.Errorf("its lasso is %w for float64: "+
	"centre the data if it has a large offset, or lower lambda", lpc.ErrRange)

// newSparse returns LCC or GRSC. Half of either objective is a lasso,
//
//	½·γᵀGγ − (Vᵀx)ᵀγ + Σ penaltyₘ·|γₘ|,
//
// with G = VᵀV and penalties λdₘ/2 for LCC, and G = VᵀV + λL and β/2 for GRSC.
// Their codes are dense in layout, with exact zeros.
func newSparse[T kernel.Float](
	ctx context.Context, name Name, anchors blas.Matrix[T], p Params, t float64, workers int,
) (*engine.Coder[T], error) {
	m, wide := anchors.Rows, blas.Convert[float64](anchors)
	gram := blas.NewMatrix[float64](m, m)
	if err := blas.MulAll(ctx, gram, wide, blas.PackTransposed(wide), workers); err != nil {
		return nil, err
	}
	var flat []float64
	if name == GRSC {
		flat = slices.Repeat([]float64{*p.Beta / 2}, m)
		engine.NewLaplacian(p.links(), false, m).AddTo(gram, *p.Lambda, sample.All[int32](m))
	}

	return &engine.Coder[T]{Anchors: anchors.Clone(), NewEncoder: func() engine.Encoder[T] {
		exact, lasso := engine.NewRow64[T](wide), solve.NewLasso[float64](m)
		correlations, code := make([]float64, m), make([]float64, m)
		return engine.ByRow[T]{Row: exact, Code: func() ([]float64, error) {
			copy(correlations, exact.Dots())
			var solved bool
			if name == GRSC {
				solved = lasso.FeatureSign(code, gram, correlations, flat)
			} else {
				penalties := exact.SqDists()
				kernel.Rescale(penalties, penalties, 0, *p.Lambda/2)
				solved = lasso.LARS(code, gram, correlations, penalties)
			}
			if !solved || !resolves(exact, t) {
				return nil, errUnsolved
			}
			return code, nil
		}}
	}}, nil
}

// resolves reports whether G and Vᵀx, which are rounded in proportion to ‖x‖²,
// can still tell apart the anchors near a row. Under a large offset they
// cannot, and the lasso would faithfully solve the wrong problem.
func resolves[T kernel.Float](row *engine.Row64[T], t float64) bool {
	needed := 1e4 * fp.Roundoff[float64]() * kernel.Dot(row.X, row.X)
	if needed <= t {
		return true
	}
	d := row.SqDists()
	least := slices.Min(d)
	return !slices.ContainsFunc(d, func(other float64) bool { return least < other && other < needed })
}
