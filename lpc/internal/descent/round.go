package descent

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// graphPeriod is the number of rounds for which a graph stays.
const graphPeriod = 8

// Advance visits about a number of rows, at the full learning rate.
func (r *Run[T]) Advance(ctx context.Context, visits, workers int) error {
	return r.repeat(ctx, visits, workers, func(int, int) (float64, bool) { return 1, true })
}

// Anneal is Advance with a learning rate that falls linearly to 0, after which the weights
// are final. It calls progress before each round.
func (r *Run[T]) Anneal(ctx context.Context, visits, workers int, progress func(done, total int)) error {
	err := r.repeat(ctx, visits, workers, func(n, rounds int) (float64, bool) {
		progress(n, rounds)
		// The graph follows the anchors at first, and then stays while the head converges.
		return 1 - (float64(n)+0.5)/float64(rounds), 5*(n+1) < 2*rounds
	})
	copy(r.average.all, r.weights.all)
	r.annealed = true
	return err
}

// repeat makes rounds. For each, the schedule gives the scale of the learning rates,
// and whether the graph may change.
func (r *Run[T]) repeat(ctx context.Context, visits, workers int, schedule func(n, rounds int) (float64, bool)) error {
	rounds := max(1, visits/(r.batch*r.steps*len(r.shards)))
	return parallel.Lead(min(parallel.Workers(workers), len(r.shards)), func(team *parallel.Team) error {
		err := r.moveCoder(ctx, r.objective, r.weights.anchors)
		for n := 0; n < rounds && err == nil; n++ {
			scale, newGraph := schedule(n, rounds)
			if err = ctx.Err(); err == nil {
				err = r.round(ctx, team, scale*r.loss.rateScale, newGraph)
			}
		}
		return err
	})
}

func (r *Run[T]) round(ctx context.Context, team *parallel.Team, scale float64, newGraph bool) error {
	for _, s := range r.shards {
		for i := range s.visits {
			if r.next == len(r.order) {
				r.shuffle()
			}
			s.visits[i] = r.order[r.next]
			r.next++
		}
	}
	if err := team.Do(len(r.shards), func(i int) error { return r.shards[i].learn(scale) }); err != nil {
		return err
	}
	r.rounds++
	r.moveAnchors(scale)
	objective := r.objective // a new graph serves from the round after next, so that both can be built at once
	return team.Do(2, func(task int) (err error) {
		if task == 0 {
			return r.moveCoder(ctx, objective, r.weights.anchors)
		}
		r.merge(scale)
		if newGraph && r.config.Start == nil && r.rounds%graphPeriod == 0 {
			r.graph, r.objective, err = buildGraph(ctx, r.weights.anchors)
		}
		return err
	})
}

// moveAnchors takes a step down the sum of the shards' gradients.
func (r *Run[T]) moveAnchors(scale float64) {
	gradient := r.shards[0].gradient.anchors
	for _, s := range r.shards[1:] {
		kernel.Axpy(gradient.Data, 1, s.gradient.anchors.Data)
		clear(s.gradient.anchors.Data)
	}
	const beta1, beta2 = 0.7, 0.98
	newest := 1 / float64(r.rounds)
	special.Adam(r.weights.anchors.Data, gradient.Data, r.moments[0], r.moments[1],
		T(anchorRate*scale), 1, T(max(1-beta1, newest)), T(max(1-beta2, newest)))
	r.pad(r.weights.anchors)
}

// merge averages the shards' other weights, and adds the result to the running average.
func (r *Run[T]) merge(scale float64) {
	learnt, share := len(r.weights.all)-len(r.weights.anchors.Data), 1/T(len(r.shards))
	kernel.Rescale(r.weights.all[:learnt], r.shards[0].local.all[:learnt], 0, share)
	for _, s := range r.shards[1:] {
		kernel.Axpy(r.weights.all[:learnt], share, s.local.all[:learnt])
	}
	r.penalize(scale)
	const recency = 8 // the average is mostly of the last eighth of the rounds
	share = T(min(1, recency/float64(r.rounds)))
	kernel.Rescale(r.average.all, r.average.all, 0, 1-share)
	kernel.Axpy(r.average.all, share, r.weights.all)
}

// pad sets the coordinates beyond the width to zeros and a 1.
func (r *Run[T]) pad(z blas.Matrix[T]) {
	for end := r.stride; end <= len(z.Data); end += r.stride {
		if r.width < r.stride-1 {
			clear(z.Data[end-r.stride+r.width : end])
		}
		z.Data[end-1] = 1
	}
}

// penalize shrinks each column's linear weights, and each level of its curve, towards 0
// as a group: the group lasso.
//
// In Adam's units, a weight that the examples say nothing about still gets a gradient
// of about √(batch/examples), from the chance of their sample. The penalty is a multiple
// of that, so it holds at 0 a group that is not clearly better than chance.
func (r *Run[T]) penalize(scale float64) {
	chance := scale * float64(r.steps) * math.Sqrt(float64(r.batch)/float64(r.examples))
	shrink := func(group []T, step float64) {
		size := math.Sqrt(float64(kernel.Dot(group, group)) / float64(len(group)))
		kernel.Rescale(group, group, 0, T(max(0, 1-step*chance*r.config.Sparsity/(size+1e-30))))
	}
	const linear, coarse = 0.15, 0.35 // these parts cost less than the detail
	for j := range r.weights.linear.Rows {
		shrink(r.weights.linear.Row(j), linear*r.linearRate())
	}
	for _, l := range r.inputs.levels {
		step := l.rate()
		if l.counts != nil {
			r.shrinkWords(l, step*chance)
			step *= l.wordLasso()
		} else if l.points <= coarsest {
			step *= coarse
		}
		shrink(r.weights.curves.Slice(l.first, l.first+l.points).Data, step)
	}
}

// linearRate is lower for many columns, since their steps add up in z.
func (r *Run[T]) linearRate() float64 {
	if r.nearIdentity() {
		return nearIdentityRate
	}
	return linearRate * min(1, Wide/float64(r.inputs.values.Cols))
}

// fineness is 1 for a coarse level. Fewer rows bear on each vector of a finer one, so it
// takes shorter steps and decays sooner.
func (l level) fineness() float64 {
	if l.counts != nil {
		return 1
	}
	return max(1, float64(l.points)/8)
}

func (l level) rate() float64 {
	if l.counts != nil {
		return wordRate
	}
	return curveRate / math.Sqrt(l.fineness())
}

// Scores returns those of some examples, under the average of the recent weights, or the
// final ones after [Run.Anneal].
func (r *Run[T]) Scores(ctx context.Context, examples []int, workers int) (scores blas.Matrix[T], err error) {
	o := r.objective
	if r.config.Start == nil && !r.annealed {
		if _, o, err = buildGraph(ctx, r.average.anchors); err != nil {
			return scores, err
		}
	}
	if err := r.moveCoder(ctx, o, r.average.anchors); err != nil {
		return scores, err
	}
	scores = blas.NewMatrix[T](len(examples), r.loss.outputs)
	share := len(examples)/len(r.shards) + 1
	return scores, parallel.For(ctx, len(examples), share, workers, func(lo, hi int) error {
		return r.shards[lo/share].score(scores.Slice(lo, hi), examples[lo:hi])
	})
}

// Checkpoint returns a copy of the weights that [Run.Scores] uses, in the memory of an
// earlier copy if there is one.
func (r *Run[T]) Checkpoint(earlier []T) []T { return append(earlier[:0], r.average.all...) }

// Restore goes back to a checkpoint.
func (r *Run[T]) Restore(ctx context.Context, checkpoint []T) (err error) {
	copy(r.weights.all, checkpoint)
	r.pad(r.weights.anchors)
	r.graph, r.objective, err = buildGraph(ctx, r.weights.anchors)
	return err
}
