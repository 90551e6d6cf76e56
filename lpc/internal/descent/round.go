package descent

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// relinkPeriod is the number of rounds for which a graph stays.
const relinkPeriod = 4

// Advance visits about a number of rows, with steps of full length.
func (r *Run[T]) Advance(ctx context.Context, visits, workers int) error {
	return r.repeat(ctx, visits, workers, func(int, int) (float64, bool) { return 1, true })
}

// Settle is Advance with steps that fall linearly to nothing, after which the weights
// are final. It calls progress before each round.
func (r *Run[T]) Settle(ctx context.Context, visits, workers int, progress func(done, total int)) error {
	err := r.repeat(ctx, visits, workers, func(n, rounds int) (float64, bool) {
		progress(n, rounds)
		// The graph follows the anchors at first, and then stays for the head to settle on.
		return 1 - (float64(n)+0.5)/float64(rounds), 5*(n+1) < 2*rounds
	})
	copy(r.average.all, r.weights.all)
	r.settled = true
	return err
}

// repeat makes rounds. For each, the schedule gives the steps' share of their full length,
// and whether the graph may change.
func (r *Run[T]) repeat(ctx context.Context, visits, workers int, schedule func(n, rounds int) (pace float64, relink bool)) error {
	rounds := max(1, visits/(r.batch*r.steps*len(r.replicas)))
	return parallel.Lead(min(parallel.Workers(workers), len(r.replicas)), func(team *parallel.Team) error {
		err := r.place(ctx, r.objective, r.weights.anchors)
		for n := 0; n < rounds && err == nil; n++ {
			pace, relink := schedule(n, rounds)
			if err = ctx.Err(); err == nil {
				err = r.round(ctx, team, pace*r.loss.Pace(), relink)
			}
		}
		return err
	})
}

func (r *Run[T]) round(ctx context.Context, team *parallel.Team, pace float64, relink bool) error {
	for _, p := range r.replicas {
		for i := range p.visits {
			if r.next == len(r.order) {
				r.shuffle()
			}
			p.visits[i] = r.order[r.next]
			r.next++
		}
	}
	if err := team.Do(len(r.replicas), func(i int) error { return r.replicas[i].learn(pace) }); err != nil {
		return err
	}
	r.rounds++
	r.moveAnchors(pace)
	objective := r.objective // a new graph serves from the round after next, so that both can be built at once
	return team.Do(2, func(task int) (err error) {
		if task == 0 {
			return r.place(ctx, objective, r.weights.anchors)
		}
		r.merge(pace)
		if relink && r.config.Start == nil && r.rounds%relinkPeriod == 0 {
			r.graph, r.objective, err = link(ctx, r.weights.anchors)
		}
		return err
	})
}

// moveAnchors takes a step down the sum of the replicas' gradients.
func (r *Run[T]) moveAnchors(pace float64) {
	gradient := r.replicas[0].gradient.anchors
	for _, p := range r.replicas[1:] {
		kernel.Axpy(gradient.Data, 1, p.gradient.anchors.Data)
		clear(p.gradient.anchors.Data)
	}
	recent := 1 / float64(r.rounds)
	special.Adam(r.weights.anchors.Data, gradient.Data, r.moments[0], r.moments[1], T(anchorRate*pace), 1, T(max(0.3, recent)), T(max(0.02, recent)))
	r.pad(r.weights.anchors)
}

// merge averages the replicas' other weights, and adds the result to the running average.
func (r *Run[T]) merge(pace float64) {
	learnt, share := len(r.weights.all)-len(r.weights.anchors.Data), 1/T(len(r.replicas))
	kernel.Rescale(r.weights.all[:learnt], r.replicas[0].own.all[:learnt], 0, share)
	for _, p := range r.replicas[1:] {
		kernel.Axpy(r.weights.all[:learnt], share, p.own.all[:learnt])
	}
	r.penalize(pace)
	share = T(min(1, 8/float64(r.rounds)))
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
func (r *Run[T]) penalize(pace float64) {
	chance := pace * float64(r.steps) * math.Sqrt(float64(r.batch)/float64(r.examples))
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
	if r.adjusts() {
		return adjustingRate
	}
	return linearRate * min(1, 32/float64(r.inputs.values.Cols))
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
// final ones once they have settled.
func (r *Run[T]) Scores(ctx context.Context, examples []int, workers int) (scores blas.Matrix[T], err error) {
	o := r.objective
	if r.config.Start == nil && !r.settled {
		if _, o, err = link(ctx, r.average.anchors); err != nil {
			return scores, err
		}
	}
	if err := r.place(ctx, o, r.average.anchors); err != nil {
		return scores, err
	}
	scores = blas.NewMatrix[T](len(examples), r.loss.Outputs())
	share := len(examples)/len(r.replicas) + 1
	return scores, parallel.For(ctx, len(examples), share, workers, func(lo, hi int) error {
		return r.replicas[lo/share].score(scores.Slice(lo, hi), examples[lo:hi])
	})
}

// Checkpoint returns a copy of the weights that [Run.Scores] uses, in the memory of an
// earlier copy if there is one.
func (r *Run[T]) Checkpoint(earlier []T) []T { return append(earlier[:0], r.average.all...) }

// Restore goes back to a checkpoint.
func (r *Run[T]) Restore(ctx context.Context, checkpoint []T) (err error) {
	copy(r.weights.all, checkpoint)
	r.pad(r.weights.anchors)
	r.graph, r.objective, err = link(ctx, r.weights.anchors)
	return err
}
