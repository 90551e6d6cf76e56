package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// defaultMembers is the most members that a model has unless it is told.
const defaultMembers = 3

func (t *trainer[T]) members() int { return cmp.Or(t.options.Members, defaultMembers) }

// An ensemble is a weighted mean of the calibrated scores of some candidates. The best comes first.
type ensemble[T kernel.Float] struct {
	members []*candidate[T]
	weights []float64
	scores  blas.Matrix[T] // of the rows held out
	loss    float64
}

func byLoss[T kernel.Float](a, b *candidate[T]) int { return cmp.Compare(a.best.loss, b.best.loss) }

// chance returns the share by which the losses of two equally good trials commonly differ.
func (t *trainer[T]) chance() float64 {
	return 0.25 / math.Sqrt(float64(len(t.heldOut.strata)))
}

// blend returns an ensemble by forward selection (Caruana et al., 2004). It starts from the best candidate,
// and adds the one that helps most, at the same weight or half of it. Finer weights would only fit the
// rows held out. The first was also the luckiest, so another may raise the loss by as much as chance does.
func (t *trainer[T]) blend(pool []*candidate[T]) ensemble[T] {
	pool = slices.SortedStableFunc(slices.Values(pool), byLoss)
	e := ensemble[T]{pool[:1:1], []float64{1}, pool[0].best.scores.Clone(), pool[0].best.loss}
	for len(e.members) < t.members() {
		next := ensemble[T]{loss: e.loss * (1 + t.chance())}
		for _, c := range pool {
			for share := 1.0; share >= 0.5 && !slices.Contains(e.members, c); share /= 2 {
				if with := e.with(c, share*e.weights[0], t.heldOut); with.loss < next.loss {
					next = with
				}
			}
		}
		if next.members == nil {
			break
		}
		e = next
	}
	return e
}

// with returns the ensemble with one more member, whose weight is given on the scale of the others'.
func (e ensemble[T]) with(c *candidate[T], weight float64, heldOut task[T]) ensemble[T] {
	e.members, e.weights = append(slices.Clip(e.members), c), append(slices.Clone(e.weights), weight)
	kernel.Rescale(e.weights, e.weights, 0, 1/(1+weight))
	e.scores = e.scores.Clone()
	kernel.Axpy(e.scores.Data, T(weight), c.best.scores.Data)
	kernel.Rescale(e.scores.Data, e.scores.Data, 0, T(1/(1+weight)))
	e.loss = heldOut.meanLoss(e.scores)
	return e
}

// winner returns the blend of some candidates, or else a plain linear model alone, since only that goes on beyond
// the data. Being the simplest, it wins a near tie, unless it has only indicators for the words.
func (t *trainer[T]) winner(pool []*candidate[T]) (e ensemble[T]) {
	var linear, others []*candidate[T]
	for _, c := range pool {
		if c.settings.Anchors == 1 && c.settings.Solver == "" {
			linear = append(linear, c)
		} else {
			others = append(others, c)
		}
	}
	margin := t.chance()
	if t.data.hasWords() {
		margin *= -2
	}
	if others != nil {
		e = t.blend(others)
	}
	if linear != nil {
		if c := slices.MinFunc(linear, byLoss); others == nil || c.best.loss <= e.loss*(1+margin) {
			return t.blend([]*candidate[T]{c})
		}
	}
	return e
}

func (e ensemble[T]) isLinear() bool {
	return !slices.ContainsFunc(e.members, func(c *candidate[T]) bool { return c.settings.Anchors != 1 })
}
