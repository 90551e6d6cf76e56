package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
)

// numbers is the task of predicting the mean of the targets, or a quantile of them.
type numbers[T kernel.Float] struct {
	quantile float64 // 0 for the mean
	units    modelfile.Units
	scaled   []float64 // the targets as scores, which the head learns
	ranks    []int     // which tenth of the targets each lies in
}

func newNumbers[T kernel.Float](targets []float64, rows int, quantile float64) (n numbers[T], err error) {
	if err := check.Targets(targets, rows); err != nil {
		return n, err
	}
	if rows < 2 {
		return n, fmt.Errorf("%w: regression needs at least two rows", lpc.ErrShape)
	}
	sorted := slices.Sorted(slices.Values(targets))
	n.quantile, n.units.Least, n.units.Most = quantile, sorted[0], sorted[rows-1]
	if quantile == 0 {
		err = checkWild(targets, sorted[rows/2])
		n.units.Offset, n.units.Scale = meanAndDeviation(sorted)
	} else {
		n.units.Offset = quantileOf(sorted, quantile)
		n.units.Scale = robustDeviation(sorted, n.units.Offset)
	}
	for _, y := range targets {
		rank, _ := slices.BinarySearch(sorted, y)
		n.ranks, n.scaled = append(n.ranks, int(10*int64(rank)/int64(rows))), append(n.scaled, n.score(y))
	}
	return n, err
}

// score returns the score for a value, kept within what the solvers take.
func (n numbers[T]) score(value float64) float64 {
	return min(max((value-n.units.Offset)/cmp.Or(n.units.Scale, 1), -check.MaxMagnitude), check.MaxMagnitude)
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
	return d[(len(d)-1)*4/5] / 1.28
}

// checkWild refuses a few targets that would decide the mean by themselves: k of them that
// lie over 100·k times as far from the median as any other. Fewer than 20 others show their
// scale only roughly, and then it takes 100 times more.
func checkWild(targets []float64, median float64) error {
	d := distances(targets, median)
	for k := min(1+len(d)/20, len(d)-1); k > 0; k-- {
		tame, factor := d[len(d)-1-k], 100*float64(k)
		if len(d)-k < 20 {
			factor *= 100
		}
		if d[len(d)-k] > factor*tame {
			row := slices.IndexFunc(targets, func(y float64) bool { return math.Abs(y-median) > tame })
			return check.InRow(row, fmt.Errorf("its target %g is %w: all but %d of the %d lie within %.3g of %.6g, "+
				"so it would swamp their mean; correct it, or predict the median (--quantile 0.5, Settings.Quantile)",
				targets[row], lpc.ErrRange, k, len(targets), tame, median))
		}
	}
	return nil
}

func (numbers[T]) outputs() int    { return 1 }
func (n numbers[T]) groups() []int { return n.ranks }

func (numbers[T]) noises() [3]float64 { return [3]float64{0.07, 0.2, 0.5} }

func (n numbers[T]) subset(rows []int) task[T] {
	n.scaled, n.ranks = pick(n.scaled, rows), pick(n.ranks, rows)
	return n
}

func (n numbers[T]) loss(float64) descent.Loss[T] {
	return descent.NewRegression[T](n.scaled, n.quantile)
}

func (n numbers[T]) examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options) {
	return llsvm.Examples[T]{Rows: rows, Targets: n.scaled}, llsvm.Options{Classes: 1, Quantile: n.quantile}
}

// judge gives as the loss the squared residual. For a quantile it gives the pinball loss between
// the asinh of each side, which the same quantile minimises, but no wild target swamps.
func (n numbers[T]) judge(scores blas.Matrix[T]) (t trial) {
	pinball := func(residual float64) float64 { return max(-n.quantile*residual, (1-n.quantile)*residual) }
	least, most, rows := n.score(n.units.Least), n.score(n.units.Most), float64(len(n.scaled))
	for i, y := range n.scaled {
		score := min(max(float64(scores.Data[i]), least), most)
		loss := (score - y) * (score - y)
		if n.quantile != 0 {
			loss = pinball(math.Asinh(score) - math.Asinh(y))
			t.Error += cmp.Or(n.units.Scale, 1) * pinball(score-y) / rows
		}
		t.Loss, t.Losses = t.Loss+loss/rows, append(t.Losses, loss)
		t.Residuals = append(t.Residuals, y-float64(scores.Data[i]))
	}
	if n.quantile == 0 {
		t.Error = n.units.Scale * math.Sqrt(t.Loss)
	}
	return t
}

// conclude keeps a local model within the targets' range, and a linear one from being negative
// if no target is.
func (n numbers[T]) conclude(_ context.Context, o *outcome[T], _ *Report) error {
	if isLinear(o.parts) {
		if n.units.Most = math.Inf(1); n.units.Least >= 0 {
			n.units.Least = 0
		} else {
			n.units.Least = math.Inf(-1)
		}
	}
	intercept := n.meanIntercept
	if n.quantile != 0 {
		intercept = n.quantileIntercept
	}
	n.units.Offset += n.units.Scale * intercept(o)
	o.parts.Regresses, o.parts.Units = true, n.units
	return nil
}

// meanIntercept returns what must be added to the scores of all the rows, for their values to have
// the targets' total. Stochastic steps leave a little error there, and the limits add more.
func (n numbers[T]) meanIntercept(o *outcome[T]) float64 {
	least, most, total := n.score(n.units.Least), n.score(n.units.Most), fp.Sum(n.scaled)
	low, high := -10.0, 10.0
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
func (n numbers[T]) quantileIntercept(o *outcome[T]) float64 {
	residuals := make([]float64, len(n.scaled))
	for i, y := range n.scaled {
		residuals[i] = y - float64(o.scores.Data[i])
	}
	fitted, held := quantileOf(residuals, n.quantile), quantileOf(o.trial.Residuals, n.quantile)
	if (held-fitted)*(n.quantile-0.5) > 0 {
		return held
	}
	return fitted
}

func quantileOf(values []float64, quantile float64) float64 {
	return slices.Sorted(slices.Values(values))[int(quantile*float64(len(values)))]
}
