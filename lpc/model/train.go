package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/lpc/llsvm"
)

// A Report tells what [Train] chose.
type Report struct {
	// Settings are those of the model. Training again with them and all else
	// the same gives the same scores, though the calibration may differ a little.
	Settings
	// HeldOutRows is the number of rows on which the settings were compared, and
	// HeldOutError the weighted share of them that a trial with these got wrong.
	// Trials train briefly and on fewer rows, so the model tends to do better.
	HeldOutRows  int
	HeldOutError float64
	// Converged is false if the Dual solver ran out of epochs.
	Converged bool
}

// String returns the settings as flags of the lpc command, and then the results.
func (r Report) String() string {
	return fmt.Sprintf("%v: held-out error %.4g on %d rows, converged %v", r.Settings, r.HeldOutError, r.HeldOutRows, r.Converged)
}

// A task is what a model learns to predict from each of some rows. It is all that
// training knows of the labels.
type task[T kernel.Float] interface {
	// outputs returns the number of scores that the head gives a row.
	outputs() int
	// groups returns a group for each row. Every fold gets its share of each group.
	groups() []int
	// subset returns the task for some of the rows.
	subset(rows []int) task[T]
	// examples returns the rows as the head's solvers take them.
	examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options)
	// judge returns how good the scores of the rows are. It may overwrite them.
	judge(scores blas.Matrix[T]) trial
}

// Train makes a model that predicts the labels. It chooses the settings that
// are not pinned, and calibrates the probabilities, by trials on rows that it
// holds out. Then it trains on all the rows. If ctx ends first, it returns
// ctx's error.
func Train[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], Report, error) {
	if err := cmp.Or(opt.Check(), data.check()); err != nil {
		return nil, Report{}, err
	}
	classes, err := newClasses[T](data.Labels, data.Rows.Rows, opt)
	if err := cmp.Or(err, data.checkLimits(opt.Settings, classes.of, classes.outputs())); err != nil {
		return nil, Report{}, err
	}
	opt.Workers = parallel.Workers(opt.Workers)
	h, probes := newHoldout(data, classes, opt), probesOf(data.Rows)
	best, err := choose(ctx, h, h)
	if err != nil {
		return nil, Report{}, err
	}

	opt.Settings = best.Settings
	l, err := newLearner(ctx, data, classes, opt, thorough)
	if err != nil {
		return nil, Report{}, err
	}
	m, converged, err := l.model(ctx, opt.Cost)
	if err == nil {
		m.parts.Head, err = m.parts.Head.WithTemperature(best.Temperature)
	}
	if err != nil {
		return nil, Report{}, err
	}
	m.parts.Labels = classes.labels
	return m.finish(opt.Settings, probes), Report{Settings: best.Settings, HeldOutRows: len(h.held), HeldOutError: best.Error, Converged: converged}, nil
}
