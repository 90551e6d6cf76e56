package llsvm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
)

// Dual minimises, for each class, the squared hinge loss
//
//	½‖w‖² + C·Σᵢ cᵢ·max(0, 1 − yᵢF(xᵢ))²,
//
// where cᵢ is row i's weight times that of its class. It does so by coordinate descent on
// the dual problem, which has one variable αᵢ ≥ 0 a row and w = Σ αᵢyᵢφᵢ.
//
// For targets, a row's loss is (yᵢ − F(xᵢ))², and w = Σ αᵢφᵢ. For a quantile q it is four
// times the pinball loss with a rounded corner, and −4C(1 − q) ≤ αᵢ ≤ 4Cq.
type Dual[T kernel.Float] struct {
	// Tolerance is how far any row's margin may be from the value that
	// optimality requires. NewDual sets it to 0.1.
	Tolerance float64
	// MaxEpochs limits the work of a Solve, in passes over all the rows. NewDual
	// sets it to 300.
	MaxEpochs int

	featureMap[T]
	examples Examples[T]
	codes    *lpc.Codes[T]
	sqNorms  []float64
	costs    []float64      // cᵢ
	alpha    blas.Matrix[T] // a row for each class
	weights  []blas.Matrix[T]
}

// NewDual encodes the examples, which must not change while the solver is in use.
func NewDual[T kernel.Float](ctx context.Context, coder lpc.Coder[T], ex Examples[T], opt Options) (*Dual[T], error) {
	err := opt.Check()
	if err != nil {
		return nil, err
	}
	d := &Dual[T]{Tolerance: 0.1, MaxEpochs: 300, featureMap: featureMap[T]{Options: opt, coder: coder}, examples: ex}
	if d.codes, err = d.encode(ctx, ex); err != nil {
		return nil, err
	}
	d.costs = ex.weights(opt)
	d.alpha, d.weights = blas.NewMatrix[T](opt.Classes, ex.Rows.Rows), d.newWeights()
	f := d.newFeatures(ex.Rows, d.codes)
	for i, all := 0, sample.All[int32](ex.Rows.Rows); i < len(all); i++ {
		f.load(all, i)
		d.sqNorms = append(d.sqNorms, f.sqNorm())
	}
	return d, nil
}

// Solve returns the classifier for the cost C, and whether every class met the
// tolerance within MaxEpochs. It starts from the last solution, so trying
// several costs in ascending order is cheap.
func (d *Dual[T]) Solve(ctx context.Context, cost float64) (c *Classifier[T], converged bool, err error) {
	err = cmp.Or(check.Within("cost (C)", cost, 1e-9, 1e9), check.Within("Dual.Tolerance", d.Tolerance, 0, 1))
	if err != nil {
		return nil, false, err
	}
	met := make([]bool, d.Classes)
	err = d.eachClass(ctx, d.examples.Rows, d.codes, func(class int, f *features[T]) (err error) {
		met[class], err = d.descend(ctx, class, f, cost)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	c, err = d.classifier(func(dst []T, factor float64, class, row int) {
		kernel.Axpy(dst, T(factor), d.weights[class].Row(row))
	})
	return c, !slices.Contains(met, false), err
}

const (
	// beyondMargin is how far past the margin a row must be to be set aside.
	beyondMargin = 0.2
	// overRelaxation lengthens each step. Any factor below 2 still descends.
	overRelaxation = 1.4
)

// descend solves for one class. It sets aside rows that lie well beyond the
// margin, and stops only after a pass over all the rows meets the tolerance.
func (d *Dual[T]) descend(ctx context.Context, class int, f *features[T], cost float64) (converged bool, err error) {
	w, alpha, labels, targets := d.weights[class], d.alpha.Row(class), d.examples.Labels, d.examples.Targets
	rng, order := rand.New(rand.NewPCG(d.Seed, uint64(class))), sample.All[int32](len(alpha))
	loss := descent.SlopeFor(d.Quantile)
	active, goal, checking := order, 0.0, false
	for budget := int64(d.MaxEpochs) * int64(len(order)); budget > 0; {
		budget -= int64(len(active))
		whole := len(active) == len(order)
		if !checking {
			sample.Shuffle(active, rng)
		}
		violation, kept := 0.0, 0
		for n := range active {
			if n%checkEvery == 0 && ctx.Err() != nil {
				return false, ctx.Err()
			}
			i := f.load(active, n)
			y, wanted, ridge, least, most := 1.0, 1.0, 1/(2*cost*d.costs[i]), 0.0, math.Inf(1)
			if targets == nil {
				y = sign(labels[i], class)
			} else {
				wanted, ridge, least, most = targets[i], ridge*loss.Width, -loss.Most/ridge, -loss.Least/ridge
			}
			old := float64(alpha[i])
			gradient := y*f.dot(w) - wanted + ridge*old
			if old == least && gradient > beyondMargin {
				continue
			}
			active[n], active[kept] = active[kept], active[n]
			kept++
			if (alpha[i] > T(least) || gradient < 0) && (alpha[i] < T(most) || gradient > 0) {
				violation = max(violation, math.Abs(gradient))
				alpha[i] = T(min(max(least, old-overRelaxation*gradient/(d.sqNorms[i]+ridge)), most))
				f.addTo(w, y*(float64(alpha[i])-old))
			}
		}
		active, checking = active[:kept], false
		switch {
		case whole && violation <= d.Tolerance:
			return true, nil
		case whole:
			goal = max(violation/4, 0.7*d.Tolerance)
		case violation <= goal:
			// Few of the other rows will move, so they can stream past in order.
			active, checking = sample.All[int32](len(order)), true
		}
	}
	return false, nil
}
