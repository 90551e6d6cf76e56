package llsvm

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/transform"
)

// Refinement holds the settings of [Refine] alone.
type Refinement struct {
	// Epochs is the number of passes over the rows.
	Epochs int
	// Noise is the length of the random vector added to a row at each visit, as
	// a fraction of √t, the typical distance between neighbouring anchors. It is
	// the regulariser. Useful values lie between about 0.15 and 1.
	Noise float64
}

// Refine learns a classifier and moves the anchors to suit it, by stochastic
// gradient descent on the softmax loss, or for targets on the squared or the pinball loss.
// The graph and λ stay as they are. It needs LPC-S with s at most 64.
//
// The new coder costs the same to use as the old. The shared term's strength
// scales the steps that w₀ takes. Biases need no constant here, so Bias has no effect.
func Refine[T kernel.Float](
	ctx context.Context, coder *lpc.LPC[T], ex Examples[T], how Refinement, opt Options,
) (*lpc.LPC[T], *Classifier[T], error) {
	err := cmp.Or(opt.Check(), check.Within("Refinement.Epochs", how.Epochs, 1, 1e6),
		check.Within("Refinement.Noise", how.Noise, 0, 100), ex.check(coder.Dim(), opt.Classes))
	if err != nil {
		return nil, nil, err
	}
	if coder.AllAnchors() || coder.Width() > simd.MaxOrder {
		return nil, nil, fmt.Errorf("%w: anchors can move only under LPC-S with s at most %d",
			lpc.ErrSetting, simd.MaxOrder)
	}
	loss := descent.Regression[T](ex.Targets, ex.weights(opt), opt.Quantile)
	if ex.Targets == nil {
		loss = descent.Softmax[T](ex.Labels, opt.Classes, ex.weights(opt), descent.Smoothing)
	}
	_, rows := transform.Fence(ex.Rows)
	run, err := descent.NewRun(ctx, descent.Plain(rows, rows.Rows), loss, sample.All[int](rows.Rows), descent.Config[T]{
		Anchors: coder.Anchors().Rows, Nearest: coder.Width(), Noise: how.Noise, Shared: opt.Shared,
		Start: coder, Seed: opt.Seed,
	})
	if err == nil {
		visits := min(float64(how.Epochs)*float64(ex.Rows.Rows), math.MaxInt32)
		err = run.Anneal(ctx, int(visits), opt.Workers, opt.report)
	}
	if err != nil {
		return nil, nil, err
	}

	result := run.Result()
	options := []lpc.Option{
		lpc.WithNearest(coder.Width()), lpc.WithGraph(coder.Graph()), lpc.WithLambda(coder.Lambda()),
	}
	if coder.FullDegrees() {
		options = append(options, lpc.WithFullDegrees())
	}
	if coder, err = lpc.New(result.Anchors, options...); err != nil {
		return nil, nil, err
	}
	c, err := New(result.Head, result.Anchors.Rows, opt.Classes)
	return coder, c, err
}
