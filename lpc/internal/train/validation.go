package train

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model/spec"
)

// A trial is how some settings did on the rows held out.
type trial struct {
	settings spec.Settings
	rows     []int
	losses   []float64 // of each of those rows
	loss     float64   // their mean, by which trials are compared
	reported float64   // the Report's HeldOutError

	residuals []float64 // of a regression: each target less its score
	// Of a classifier: for each row, 1 if it is wrong and the probability of its class; and the calibration.
	wrong, probabilities []float64
	temperature          float64
	intercepts           []float64
}

// beats reports whether t has a lower loss than other, by more than a number
// of standard errors of the difference. Without that caution, the best of many
// trials on a few rows would mostly be the luckiest. Any trial beats one without losses.
func (t trial) beats(other trial, standardErrors float64) bool {
	if other.losses == nil {
		return true
	}
	gain, variance, n := other.loss-t.loss, 0.0, float64(len(t.losses))
	for i, loss := range t.losses {
		deviation := other.losses[i] - loss - gain
		variance += deviation * deviation / n
	}
	return gain > standardErrors*math.Sqrt(variance/n)
}

// A validation makes trials by training on some rows and scoring others.
type validation[T kernel.Float] struct {
	data    features[T]
	task    task[T]
	options spec.Options
	folds   []fold
}

// optionsFor returns the options for one trial, which reports no progress.
func (v *validation[T]) optionsFor(s spec.Settings, workers int) spec.Options {
	return spec.Options{Settings: s, Seed: v.options.Seed, Workers: workers}
}

// heldOut returns the rows that the folds score, in order.
func (v *validation[T]) heldOut() (rows []int) {
	for _, f := range v.folds {
		rows = append(rows, f.test...)
	}
	return rows
}

// crossValidate asks for the scores of each fold's rows held out, some folds at once, and evaluates them together.
func (v *validation[T]) crossValidate(
	ctx context.Context, s spec.Settings, atOnce int, score func(fold int) (blas.Matrix[T], error),
) (trial, error) {
	byFold := make([][]T, len(v.folds))
	err := parallel.For(ctx, len(v.folds), 1, atOnce, func(i, _ int) error {
		scores, err := score(i)
		byFold[i] = scores.Data
		return err
	})
	if err != nil {
		return trial{}, err
	}
	rows, outputs := v.heldOut(), v.task.outputs
	scores := blas.Matrix[T]{Rows: len(rows), Cols: outputs, Stride: outputs, Data: slices.Concat(byFold...)}
	t := v.task.subset(rows).evaluate(scores)
	t.settings, t.rows = s, rows
	return t, nil
}
