package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/internal/pipeline"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/transform"
)

// A sample for the columns' ranges, or for a projection, has about this many rows and values at most.
const sampleRows, rangeValues, projectionValues = 4096, 1 << 21, 1 << 22

// scalings returns the kinds of preprocessing to compare, with the likeliest first. Columns that
// mostly span one range, as pixels do, are in one unit and best scaled alike.
func scalings[T kernel.Float](rows blas.Matrix[T], pinned spec.Settings) []spec.Preprocessing {
	if pinned.Preprocessing != "" {
		return []spec.Preprocessing{pinned.Preprocessing}
	}
	some := sample.Indices(rows.Rows, min(sampleRows, 16+rangeValues/rows.Cols))
	some = withoutOutliers(transform.Center(rows.Select(some)), rows, some)
	low, spans := transform.Extremes(rows.Select(some))
	kernel.Axpy(spans, -1, low)
	slices.Sort(spans)
	if spans[len(spans)-1] <= 1.25*spans[(len(spans)-1)/2] {
		return []spec.Preprocessing{spec.Center, spec.Standardize, spec.CenterL2, spec.Robust}
	}
	return []spec.Preprocessing{spec.Standardize, spec.Center, spec.Robust, spec.CenterL2}
}

// preprocess fits the stages of some settings to all the known rows, held out or not, since stages see no labels.
func (t *trainer[T]) preprocess(ctx context.Context, s spec.Settings, disposable bool) (view[T], error) {
	opt := spec.Options{Settings: fenced(s), Seed: t.options.Seed, Workers: t.options.Workers}
	stages, err := fitStages(ctx, t.data.knownRows(), opt)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return view[T]{}, err
	}
	stages = append(t.clamp(s, t.data.knownRows()), stages...)
	rows, err := applyStages(ctx, stages, t.data.Rows, disposable, opt.Workers)
	return view[T]{rows: rows, stages: slices.Concat(t.data.tableStages, stages)}, err
}

// clamp returns the stage that makes a model flat beyond each column's range, if it needs one: there,
// local functions would grow as a square.
func (t *trainer[T]) clamp(s spec.Settings, rows blas.Matrix[T]) []transform.Stage[T] {
	switch {
	case s.Anchors == 1, s.Preprocessing == spec.L2, s.Preprocessing == spec.CenterL2:
		return nil // a line may go on, and a row's length does not count
	case s.Metric == spec.Curves && s.Preprocessing == spec.None && *s.Components == 0:
		return nil // curves are flat already
	case t.task.targets == nil && !s.Traits().LearnsMetric:
		return nil // the codes are of the data's own space, and a class has no range to leave
	}
	return transform.Clamp(rows)
}

// onlyFence stands for no preprocessing but that of outliers.
const onlyFence spec.Preprocessing = "fence"

// fenced makes sure that no head meets an outlier. Every scaling, and curves, already see to that.
func fenced(s spec.Settings) spec.Settings {
	if s.Preprocessing == spec.None && s.Metric != spec.Curves {
		s.Preprocessing = onlyFence
	}
	return s
}

// fitStages returns the stages that the settings ask for: a scaling, and then any projection.
func fitStages[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], opt spec.Options,
) (stages []transform.Stage[T], err error) {
	if fit, ok := map[spec.Preprocessing]func(blas.Matrix[T]) []transform.Stage[T]{
		spec.Center: transform.Center[T], spec.Standardize: transform.Standardize[T], spec.L2: transform.L2[T],
		spec.Whiten: transform.Standardize[T], spec.Robust: transform.Robust[T], spec.CenterL2: transform.CenterL2[T],
	}[opt.Preprocessing]; ok {
		stages = fit(rows)
	} else if opt.Preprocessing == onlyFence {
		stages, _ = transform.Fence(rows)
	}
	components := projectedWidth(opt.Settings, rows.Cols)
	if components == 0 || ctx.Err() != nil {
		return stages, ctx.Err()
	}
	if min(components, rows.Rows) > lpc.MaxWidth {
		return nil, check.Setting("the number of components", components, "at most %d", lpc.MaxWidth)
	}
	rng := rand.New(rand.NewPCG(opt.Seed, 2))
	chosen := rng.Perm(rows.Rows)[:min(rows.Rows, max(min(sampleRows, projectionValues/rows.Cols), 4*components))]
	chosen = withoutOutliers(stages, rows, chosen)
	some, err := applyStages(ctx, stages, rows.Select(chosen), true, opt.Workers)
	if err != nil {
		return nil, renumber(err, chosen)
	}
	projection, err := transform.Project(ctx, some, components, opt.Preprocessing == spec.Whiten, rng)
	return append(stages, projection...), err
}

// projectedWidth returns the number of columns that a projection makes of dim, or 0 if there is none.
func projectedWidth(s spec.Settings, dim int) int {
	if k := orZero(s.Components); 0 < k && k < dim {
		return k
	}
	if s.Preprocessing == spec.Whiten {
		return dim
	}
	return 0
}

// withoutOutliers drops the chosen rows in which a scaling replaces an outlier, unless that is all of them.
// The replacement no longer fits the rest of its row, and would pass for a direction of the data.
func withoutOutliers[T kernel.Float](scaling []transform.Stage[T], rows blas.Matrix[T], chosen []int) []int {
	if len(scaling) == 0 {
		return chosen
	} else if kind, _ := scaling[0].Parameters(); kind != "fence" {
		return chosen
	}
	replaced := make([]T, rows.Cols)
	kept := slices.DeleteFunc(slices.Clone(chosen), func(row int) bool {
		scaling[0].Apply(replaced, rows.Row(row))
		return !slices.Equal(replaced, rows.Row(row))
	})
	if len(kept) == 0 {
		return chosen
	}
	return kept
}

// applyStages returns the transform of rows that are known to be finite. The result
// may be the rows themselves, but changes them only if they are disposable.
func applyStages[T kernel.Float](
	ctx context.Context, stages []transform.Stage[T], rows blas.Matrix[T], disposable bool, workers int,
) (blas.Matrix[T], error) {
	if len(stages) == 0 || rows.Rows == 0 {
		return rows, nil
	}
	width, dst := rows.Cols, rows
	for _, stage := range stages {
		width = stage.Width(width)
	}
	if !disposable || width != rows.Cols {
		dst = blas.NewMatrix[T](rows.Rows, width)
	}
	size := min(8*pipeline.StageRows, rows.Rows)
	return dst, parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		p := pipeline.New(column.Schema{}, &modelfile.Member[T]{Stages: stages}, size, rows.Cols)
		return func(lo, hi int) error {
			block := p.TransformBlock(rows.Slice(lo, hi))
			for i := lo; i < hi; i++ {
				if err := check.Row(block.Row(i-lo), i); err != nil {
					return p.Explain(err, rows)
				}
				copy(dst.Row(i), block.Row(i-lo))
			}
			return nil
		}
	})
}
