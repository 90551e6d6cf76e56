package llsvm

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
)

// Pegasos minimises, for each class, the hinge loss
//
//	λ/2·‖w‖² + meanᵢ cᵢ·max(0, 1 − yᵢF(xᵢ))
//
// by stochastic subgradient steps of size 1/(λt). It keeps no rows, so it can
// learn from a stream. For targets, a row's loss is ½(yᵢ − F(xᵢ))², or twice the pinball
// loss for a quantile. Its slope is taken at the end of the step, which cannot then overshoot.
//
// After t steps w is S/(λt), where S sums cᵢyᵢφᵢ over the steps that violated
// the margin. The classifier is the mean of those w, weighted by t, which is
// much steadier than the last.
type Pegasos[T kernel.Float] struct {
	featureMap[T]
	lambda float64
	steps  int64
	sums   []blas.Matrix[T] // S
	timed  []blas.Matrix[T] // S with each term multiplied by the steps before it
}

// NewPegasos returns a solver that has learnt nothing. For n rows, λ = 1/(C·n)
// corresponds to a cost of C.
func NewPegasos[T kernel.Float](coder lpc.Coder[T], lambda float64, opt Options) (*Pegasos[T], error) {
	if err := cmp.Or(opt.Check(), check.Within("Pegasos's lambda", lambda, 1e-20, 1e9)); err != nil {
		return nil, err
	}
	p := &Pegasos[T]{featureMap: featureMap[T]{Options: opt, coder: coder}, lambda: lambda}
	p.sums, p.timed = p.newWeights(), p.newWeights()
	return p, nil
}

// Learn takes a step for each example of a batch, in random order. Give it the
// same rows again for another epoch. The first batch sets the scale of the rows.
//
// A bad batch changes nothing. If ctx ends, part of the batch has been learnt.
func (p *Pegasos[T]) Learn(ctx context.Context, batch Examples[T]) error {
	codes, err := p.encode(ctx, batch)
	if err != nil {
		return err
	}
	first, loss, weights := p.steps, descent.SlopeFor(p.Quantile), batch.weights(p.Options)
	p.steps += int64(batch.Rows.Rows)
	order := sample.All[int32](batch.Rows.Rows)
	sample.Shuffle(order, rand.New(rand.NewPCG(p.Seed, uint64(first))))
	return p.eachClass(ctx, batch.Rows, codes, func(class int, f *features[T]) error {
		for n := range order {
			if n%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			i := f.load(order, n)
			t, sum, step := float64(first)+float64(n), f.dot(p.sums[class]), 0.0
			if batch.Targets != nil {
				divisor := p.lambda * (t + 1)
				slope := (sum - batch.Targets[i]*divisor) / (divisor*loss.Width + weights[i]*f.sqNorm())
				step = -weights[i] * min(max(slope, loss.Least), loss.Most)
			} else if y := sign(batch.Labels[i], class); y*sum <= p.lambda*t {
				step = y * weights[i]
			}
			if step != 0 {
				f.addTo(p.sums[class], step)
				f.addTo(p.timed[class], step*t)
			}
		}
		return nil
	})
}

// Classifier returns what has been learnt so far. Learning may go on.
func (p *Pegasos[T]) Classifier() (*Classifier[T], error) {
	if p.steps == 0 {
		return nil, check.AtLeast("the number of rows learnt", 0, 1)
	}
	t := float64(p.steps)
	mean := 2 / (p.lambda * t * (t + 1))
	return p.classifier(func(dst []T, factor float64, class, row int) {
		kernel.Axpy(dst, T(factor*mean*t), p.sums[class].Row(row))
		kernel.Axpy(dst, T(-factor*mean), p.timed[class].Row(row))
	})
}
