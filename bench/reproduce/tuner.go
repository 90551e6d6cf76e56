package main

import (
	"context"
	"math"
)

// costs are the candidates for the SVM's cost, in a learner's units.
var costs = []float64{1, 10, 100}

// A tuner chooses settings by cross-validation. It is given training rows only.
type tuner struct {
	rows     int
	folds    []*trial
	verdicts map[recipe]verdict
}

// A verdict is a recipe's best cost, and its mistakes on held-out rows there.
type verdict struct {
	cost  float64
	wrong int
}

func newTuner(train examples, p protocol, seed uint64) *tuner {
	sample := subsample(train, p.tuningRows, seed)
	t := &tuner{rows: len(sample.Labels), verdicts: map[recipe]verdict{}}
	for part := range p.folds {
		kept, heldOut := fold(sample, part, p.folds, seed)
		t.folds = append(t.folds, newTrial(kept, heldOut, seed))
	}
	return t
}

// judge tries the costs in ascending order, each solution starting from the one
// before. High costs are slow, so it stops once the mistakes have clearly risen.
func (t *tuner) judge(ctx context.Context, r recipe) (verdict, error) {
	if v, ok := t.verdicts[r]; ok {
		return v, nil
	}
	learners := make([]*learner, len(t.folds))
	for i, fold := range t.folds {
		c, _, err := fold.coder(ctx, r)
		if err != nil {
			return verdict{}, err
		}
		if learners[i], err = fold.newLearner(ctx, c, rough); err != nil {
			return verdict{}, err
		}
	}
	best := verdict{wrong: math.MaxInt}
	for _, cost := range costs {
		v := verdict{cost: cost}
		for _, l := range learners {
			wrong, _, err := l.mistakes(ctx, cost)
			if err != nil {
				return verdict{}, err
			}
			v.wrong += wrong
		}
		if v.wrong < best.wrong {
			best = v
		} else if v.wrong > best.wrong+best.wrong/20 {
			break
		}
	}
	t.verdicts[r] = best
	return best, nil
}

// maxSteps limits how far tune takes a knob from where it starts.
const maxSteps = 3

// stride returns the doublings in one step. Sigma enters squared, so it takes
// shorter ones.
func (k knob) stride() int {
	if k == sigma {
		return 1
	}
	return 2
}

// tune turns each knob in turn, down or else up, for as long as the mistakes fall.
func (t *tuner) tune(ctx context.Context, r recipe, knobs []knob) (recipe, error) {
	best, err := t.judge(ctx, r)
	if err != nil {
		return r, err
	}
	for _, k := range knobs {
		for _, step := range []int{-k.stride(), k.stride()} {
			for range maxSteps {
				next := r
				next.knobs[k].doublings += step
				v, err := t.judge(ctx, next)
				if err != nil {
					return r, err
				}
				if v.wrong >= best.wrong {
					break
				}
				r, best = next, v
			}
		}
	}
	return r, nil
}
