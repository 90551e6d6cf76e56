package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/measure"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model/spec"
)

// newRegression returns the task of predicting the mean of the targets, or a quantile of them.
func newRegression[T kernel.Float](ctx context.Context, ex examples[T], quantile float64) (t task[T], err error) {
	targets, rows := ex.Targets[:ex.known], ex.known
	if ex.given < 2 || ex.Rows.Rows < 2 {
		return t, fmt.Errorf("%w: regression needs at least two rows", lpc.ErrShape)
	}
	t.outputs, t.weights, t.noises = 1, ex.Weights, [3]float64{0.07, 0.2, 0.5}
	sorted := slices.Clone(targets)
	if slices.Sort(sorted); ctx.Err() != nil {
		return t, ctx.Err()
	}
	t.quantile, t.units.Least, t.units.Most = quantile, sorted[0], sorted[rows-1]
	if quantile == 0 {
		err = checkOutliers(ex.Targets, sorted[rows/2])
		t.units.Offset, t.units.Scale = meanAndDeviation(sorted)
	} else {
		t.units.Offset = sorted[int(quantile*float64(rows))]
		t.units.Scale = robustDeviation(sorted, t.units.Offset)
	}
	t.least, t.most = t.score(t.units.Least), t.score(t.units.Most)
	var deciles [9]float64
	for k := range deciles {
		deciles[k] = sorted[int64(k+1)*int64(rows)/10]
	}
	for _, y := range ex.Targets {
		stratum, _ := slices.BinarySearch(deciles[:], y)
		t.strata, t.targets = append(t.strata, stratum), append(t.targets, t.score(y))
	}
	return t, err
}

// score returns the score for a value, kept within what the solvers take.
func (t *task[T]) score(value float64) float64 {
	return min(max((value-t.units.Offset)/cmp.Or(t.units.Scale, 1), -check.MaxMagnitude), check.MaxMagnitude)
}

// meanAndDeviation sums differences from the median, so that no offset costs accuracy.
func meanAndDeviation(sorted []float64) (mean, deviation float64) {
	median, n := sorted[len(sorted)/2], float64(len(sorted))
	for _, y := range sorted {
		mean += (y - median) / n
	}
	for _, y := range sorted {
		deviation = math.Hypot(deviation, y-median-mean)
	}
	return median + mean, deviation / math.Sqrt(n)
}

// distances returns, in ascending order, those from a centre of the targets that differ from it.
func distances(targets []float64, centre float64) (d []float64) {
	for _, y := range targets {
		if y != centre {
			d = append(d, math.Abs(y-centre))
		}
	}
	slices.Sort(d)
	return d
}

// robustDeviation estimates that of normal targets from the distance within which four fifths of
// those that differ lie. It is 0 if they are too few to learn from, which makes the model a constant.
func robustDeviation(targets []float64, centre float64) float64 {
	d := distances(targets, centre)
	if len(d) <= min(len(targets)/20, 4) {
		return 0
	}
	const normalDistance = 1.28 // in deviations, within which four fifths of normal values lie
	return d[(len(d)-1)*4/5] / normalDistance
}

// checkOutliers refuses a few targets that would decide the mean by themselves: k of them that
// lie over 100·k times as far from the median as any other. Fewer than 20 others show their
// scale only roughly, and then it takes 100 times more.
func checkOutliers(targets []float64, median float64) error {
	d := distances(targets, median)
	for k := min(1+len(d)/20, len(d)-1); k > 0; k-- {
		usual, factor := d[len(d)-1-k], 100*float64(k)
		if len(d)-k < 20 {
			factor *= 100
		}
		if d[len(d)-k] > factor*usual {
			row := slices.IndexFunc(targets, func(y float64) bool { return math.Abs(y-median) > usual })
			return check.InRow(row, fmt.Errorf("its target %g is %w: all but %d of the %d lie within %.3g of %.6g, "+
				"so it would swamp their mean; correct it, or predict the median (Settings.Quantile 0.5)",
				targets[row], lpc.ErrRange, k, len(targets), usual, median))
		}
	}
	return nil
}

// held returns a score as the model's limits leave it.
func (t *task[T]) held(score float64) float64 { return min(max(score, t.least), t.most) }

// valueLoss is the variance of the residuals, since their mean is the intercept's affair. For a quantile it
// is the pinball loss between the asinh of each side, which the same quantile minimises, but no outlier swamps.
func (t *task[T]) valueLoss(scores []T) float64 {
	if t.quantile != 0 {
		return t.mean(func(i int) float64 {
			return measure.Pinball(t.quantile, math.Asinh(t.held(float64(scores[i])))-math.Asinh(t.targets[i]))
		})
	}
	excess := func(i int) float64 { return t.held(float64(scores[i])) - t.targets[i] }
	bias := t.mean(excess)
	return t.mean(func(i int) float64 { return (excess(i) - bias) * (excess(i) - bias) })
}

func (t *task[T]) reportValues(r *spec.Report, scores []T) {
	unit, excess := cmp.Or(t.units.Scale, 1), func(i int) float64 { return t.held(float64(scores[i])) - t.targets[i] }
	r.HeldOutBias = unit * t.mean(excess)
	if t.quantile == 0 {
		r.HeldOutError = unit * math.Sqrt(t.mean(func(i int) float64 { return excess(i) * excess(i) }))
	} else {
		r.HeldOutError = unit * t.mean(func(i int) float64 { return measure.Pinball(t.quantile, excess(i)) })
	}
}

// extended returns the task of a linear model, which goes beyond the targets' range, but is
// never negative if no target is.
func (t task[T]) extended() task[T] {
	if t.units.Least, t.units.Most = min(0, t.units.Least), math.Inf(1); t.units.Least < 0 {
		t.units.Least = math.Inf(-1)
	}
	t.least, t.most = t.score(t.units.Least), t.score(t.units.Most)
	return t
}

// valueIntercept returns the intercept for the finished model's scores. For a quantile, their
// residuals are too small where the model overfits, so the held-out ones count if they lie farther out.
func (t *task[T]) valueIntercept(scores []T, heldOut task[T], result trial[T]) float64 {
	if t.quantile == 0 {
		return t.meanIntercept(scores)
	}
	fitted, held := t.residualQuantile(scores), heldOut.residualQuantile(result.scores.Data)
	if (held-fitted)*(t.quantile-0.5) > 0 {
		return held
	}
	return fitted
}

// meanIntercept returns what must be added to the scores, for their values to have the
// targets' total. Stochastic steps leave a little error there, and the limits add more.
func (t *task[T]) meanIntercept(scores []T) float64 {
	low, high := -10.0, 10.0 // for bisection, in deviations of the targets
	for high-low > 1e-9 {
		middle := (low + high) / 2
		if t.mean(func(i int) float64 { return t.held(float64(scores[i])+middle) - t.targets[i] }) < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// residualQuantile returns the weighted quantile of the targets less their scores.
func (t *task[T]) residualQuantile(scores []T) float64 {
	residuals, order := make([]float64, len(scores)), make([]int, len(scores))
	for i, y := range t.targets {
		residuals[i] = y - float64(scores[i])
	}
	floats.Argsort(residuals, order)
	below := floats.CumSum(make([]float64, len(order)), sample.Pick(t.weights, order))
	k, _ := slices.BinarySearch(below, t.quantile*below[len(below)-1])
	return residuals[k]
}
