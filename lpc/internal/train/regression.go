package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// newRegression returns the task of predicting the mean of the targets, or a quantile of them.
func newRegression[T kernel.Float](targets []float64, rows int, quantile float64) (t task[T], err error) {
	if err := check.Targets(targets, rows); err != nil {
		return t, err
	}
	if rows < 2 {
		return t, fmt.Errorf("%w: regression needs at least two rows", lpc.ErrShape)
	}
	t.outputs, t.noises = 1, [3]float64{0.07, 0.2, 0.5}
	sorted := slices.Sorted(slices.Values(targets))
	t.quantile, t.units.Least, t.units.Most = quantile, sorted[0], sorted[rows-1]
	if quantile == 0 {
		err = checkOutliers(targets, sorted[rows/2])
		t.units.Offset, t.units.Scale = meanAndDeviation(sorted)
	} else {
		t.units.Offset = sorted[int(quantile*float64(rows))]
		t.units.Scale = robustDeviation(sorted, t.units.Offset)
	}
	for _, y := range targets {
		rank, _ := slices.BinarySearch(sorted, y)
		t.strata, t.targets = append(t.strata, int(10*int64(rank)/int64(rows))), append(t.targets, t.score(y))
	}
	return t, err
}

// score returns the score for a value, kept within what the solvers take.
func (t task[T]) score(value float64) float64 {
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

// evaluateValues gives as the loss the squared residual. For a quantile it gives the pinball loss between
// the asinh of each side, which the same quantile minimises, but no outlier swamps.
func (t task[T]) evaluateValues(scores blas.Matrix[T]) (result trial) {
	pinball := func(residual float64) float64 { return max(-t.quantile*residual, (1-t.quantile)*residual) }
	least, most, rows := t.score(t.units.Least), t.score(t.units.Most), float64(len(t.targets))
	for i, y := range t.targets {
		score := min(max(float64(scores.Data[i]), least), most)
		loss := (score - y) * (score - y)
		if t.quantile != 0 {
			loss = pinball(math.Asinh(score) - math.Asinh(y))
			result.reported += cmp.Or(t.units.Scale, 1) * pinball(score-y) / rows
		}
		result.loss, result.losses = result.loss+loss/rows, append(result.losses, loss)
		result.residuals = append(result.residuals, y-float64(scores.Data[i]))
	}
	if t.quantile == 0 {
		result.reported = t.units.Scale * math.Sqrt(result.loss)
	}
	return result
}

// calibrateValues fits the intercept. It keeps a local model within the targets' range, and a linear
// one from being negative if no target is.
func (t task[T]) calibrateValues(o *outcome[T]) {
	if o.IsLinear() {
		least := math.Inf(-1)
		if t.units.Least >= 0 {
			least = 0
		}
		t.units.Least, t.units.Most = least, math.Inf(1)
	}
	intercept := t.meanIntercept
	if t.quantile != 0 {
		intercept = t.quantileIntercept
	}
	t.units.Offset += t.units.Scale * intercept(o)
	o.Regresses, o.Units = true, t.units
}

// meanIntercept returns what must be added to the scores of all the rows, for their values to have
// the targets' total. Stochastic steps leave a little error there, and the limits add more.
func (t task[T]) meanIntercept(o *outcome[T]) float64 {
	least, most, total := t.score(t.units.Least), t.score(t.units.Most), fp.Sum(t.targets)
	low, high := -10.0, 10.0 // for bisection, in deviations of the targets
	for high-low > 1e-9 {
		middle, sum := (low+high)/2, 0.0
		for _, score := range o.scores.Data {
			sum += min(max(float64(score)+middle, least), most)
		}
		if sum < total {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// quantileIntercept returns the quantile of the residuals. Those of the training rows are too
// small where a model overfits, so the held-out ones count if they lie farther out.
func (t task[T]) quantileIntercept(o *outcome[T]) float64 {
	residuals := make([]float64, len(t.targets))
	for i, y := range t.targets {
		residuals[i] = y - float64(o.scores.Data[i])
	}
	fitted, held := quantileOf(residuals, t.quantile), quantileOf(o.trial.residuals, t.quantile)
	if (held-fitted)*(t.quantile-0.5) > 0 {
		return held
	}
	return fitted
}

// quantileOf leaves the values in their order.
func quantileOf(values []float64, quantile float64) float64 {
	return slices.Sorted(slices.Values(values))[int(quantile*float64(len(values)))]
}
