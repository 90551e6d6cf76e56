package train

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/lpc/transform"
)

// A local is a candidate that learns its anchors, and any metric, by descent: a run on each fold, all in step.
type local[T kernel.Float] struct {
	candidate[T]
	*trainer[T]
	inputs metricInputs[T]
	seed   uint64
	runs   []*descent.Run[T]
	visits int // to rows, by each run

	leastLoss  float64
	bestVisits int // at the best trial, which is the latest that came near that loss
	checkpoint []T // of the run that will be finished, at that trial
}

// newLocals returns a candidate for each of the settings. Those that read the rows alike share their inputs.
// It goes on past an error about a row.
func (t *trainer[T]) newLocals(ctx context.Context, list []spec.Settings) (all []*local[T], rowErr error) {
	shared, replicas := map[string]metricInputs[T]{}, map[string]int{}
	for _, s := range list {
		key := fmt.Sprint(s.Preprocessing, *s.Components, s.Metric)
		if _, ok := shared[key]; !ok {
			in, err := t.newInputs(ctx, s)
			if isRowError(err) {
				rowErr = cmp.Or(rowErr, err)
				continue
			} else if err != nil {
				return nil, err
			}
			shared[key] = in
		}
		c := &local[T]{trainer: t, inputs: shared[key], leastLoss: math.Inf(1)}
		c.runs = make([]*descent.Run[T], len(t.folds))
		c.candidate = candidate[T]{settings: s, replica: replicas[s.String()], finish: c.anneal}
		replicas[s.String()]++
		// Members gain more from each other if they start apart. A seed depends on no other candidate.
		identity := fmt.Sprint(key, s.Anchors, *s.Noise, orZero(s.Sparsity), c.replica, t.options.Seed)
		c.seed = uint64(crc32.ChecksumIEEE([]byte(identity)))
		all = append(all, c)
	}
	return all, rowErr
}

// wide reports whether z has many coordinates, as for images. Such a model gains slowly and for long.
func (c *local[T]) wide() bool {
	return cmp.Or(c.settings.MetricWidth, c.inputs.byFold[0].Dim) >= descent.Wide
}

// budget returns the most visits to rows by the end of a rung. A small table gets many
// epochs and a large one a few.
func (c *local[T]) budget(r rung) int {
	const leastRows, manyRows = 200, 1e5
	rows, visits := float64(c.data.known), r.visits
	if c.wide() {
		visits *= 2
	}
	const cheapWeights = 1024 // at an anchor; a step costs more beyond that
	visits /= math.Sqrt(max(1, float64(c.task.outputs*max(c.settings.MetricWidth+1, narrowWidth+1))/cheapWeights))
	return int(min(r.epochs*max(rows, leastRows), visits*math.Pow(max(1, rows/manyRows), 0.3)))
}

// train goes on to the end of a rung. It evaluates the runs after every quarter more of training,
// and stops early once they have gone on twice as long as was useful, and six epochs more.
func (c *local[T]) train(ctx context.Context, r rung, workers func() int) error {
	epoch := min(max(c.data.known, 1000), 100000) // fewer visits are not worth an evaluation
	// The loss is noisy, and the final model has more rows, so a near miss counts for the later trial.
	nearMiss := 1.01
	if c.wide() {
		nearMiss = 1.03
	}
	for c.visits < min(c.budget(r), 2*c.bestVisits+6*epoch) {
		more := max(epoch, c.visits/4)
		result, err := c.crossValidate(ctx, workers(), func(fold, workers int) (blas.Matrix[T], error) {
			return c.advance(ctx, fold, more, workers)
		})
		if err != nil {
			return err
		}
		if c.visits += more; result.loss <= nearMiss*c.leastLoss {
			c.best, c.bestVisits, c.checkpoint = result, c.visits, c.final().Checkpoint(c.checkpoint)
		}
		c.leastLoss = min(c.leastLoss, result.loss)
	}
	return nil
}

// final returns the run that goes on to all the rows.
func (c *local[T]) final() *descent.Run[T] { return c.runs[c.seed%uint64(len(c.runs))] }

// advance trains the run on one fold, and returns the scores of its rows held out.
func (c *local[T]) advance(ctx context.Context, fold, visits, workers int) (_ blas.Matrix[T], err error) {
	if s := c.settings; c.runs[fold] == nil {
		in := c.inputs.byFold[fold%len(c.inputs.byFold)]
		c.runs[fold], err = descent.NewRun(ctx, in, c.inputs.loss, c.folds[fold].train, descent.Config[T]{
			Width: s.MetricWidth, Anchors: s.Anchors, Nearest: s.Nearest,
			Noise: *s.Noise, Sparsity: orZero(s.Sparsity), Shared: *cmp.Or(s.Shared, new(1.0)), Seed: c.seed,
		})
	}
	if err == nil {
		err = c.runs[fold].Advance(ctx, visits, workers)
	}
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	return c.runs[fold].Scores(ctx, c.folds[fold].test, workers)
}

// anneal goes on from the best weights, now with all the rows, and lowers the learning rate to 0.
func (c *local[T]) anneal(ctx context.Context, opt spec.Options, _ int) (finished[T], error) {
	run, rows, visits := c.final(), c.data.known, c.bestVisits/2
	if c.wide() {
		visits = c.bestVisits
	}
	run.Use(sample.All[int](rows))
	if err := run.Restore(ctx, c.checkpoint); err != nil {
		return finished[T]{}, err
	}
	visits = max(visits, rows, min(3*rows, 300000))
	if err := run.Anneal(ctx, visits, opt.Workers, progress(opt, "training on all the rows")); err != nil {
		return finished[T]{}, err
	}
	return c.assemble(ctx, c.inputs.stages, run, opt.Workers)
}

// A fitted is a run or a linear model that has learnt from all the rows.
type fitted[T kernel.Float] interface {
	Result() descent.Result[T]
	Scores(ctx context.Context, examples []int, workers int) (blas.Matrix[T], error)
}

// assemble returns a member from its preprocessing, and what was learnt after that.
func (t *trainer[T]) assemble(
	ctx context.Context, stages []transform.Stage[T], f fitted[T], workers int,
) (m finished[T], err error) {
	if m.scores, err = f.Scores(ctx, t.scored, workers); err != nil {
		return m, err
	}
	learnt := f.Result()
	m.Stages = slices.Concat(stages, learnt.Stages)
	params := scheme.Params{Nearest: learnt.Nearest, Graph: learnt.Graph, Lambda: &learnt.Lambda, FullDegrees: true}
	if m.Coder, err = scheme.NewContext(ctx, scheme.LPCS, learnt.Anchors, params, workers); err != nil {
		return m, err
	}
	m.Head, err = llsvm.New(learnt.Head, learnt.Anchors.Rows, t.task.outputs)
	return m, err
}

// metricInputs are the rows as a metric reads them, the stages that come before it, and their loss.
type metricInputs[T kernel.Float] struct {
	stages []transform.Stage[T]
	byFold []*descent.Inputs[T] // or one for them all
	loss   descent.Loss[T]
}

// maxCurves is the most columns that get a curve.
const maxCurves = 96

func (t *trainer[T]) newInputs(ctx context.Context, s spec.Settings) (in metricInputs[T], err error) {
	v, known, workers := t.data.words, t.data.known, t.options.Workers
	if !t.data.hasWords() || s.Metric != spec.Curves || s.Preprocessing != spec.None || *s.Components != 0 {
		if v, err = t.preprocess(ctx, s, false); err != nil {
			return in, err
		}
	}
	in.stages, in.loss = v.stages, t.task.loss(known, descent.Smoothing)
	if last := len(v.stages) - 1; s.Metric == spec.LinearMetric && projectedWidth(s, t.data.Rows.Cols) > 0 {
		_, basis := v.stages[last].Parameters()
		in.stages, in.byFold = v.stages[:last], append(in.byFold, descent.Projected(v.rows, known, basis))
	} else if s.Metric != spec.Curves {
		in.byFold = append(in.byFold, descent.Plain(v.rows, known))
	}
	// Selecting among too many columns looks at the labels, so each fold must then select for itself.
	for i := 0; s.Metric == spec.Curves && i < len(t.folds) && (i == 0 || v.rows.Cols > maxCurves); i++ {
		learnt := t.folds[i].train
		columns, err := descent.SelectFeatures(ctx, v.rows, v.categorySizes, in.loss, learnt, maxCurves, workers)
		if err != nil {
			return in, err
		}
		curved, err := descent.Curved(ctx, v.rows, known, v.categorySizes, columns, workers)
		if in.byFold = append(in.byFold, curved); err != nil {
			return in, err
		}
	}
	return in, nil
}
