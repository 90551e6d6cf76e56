package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

// defaultAnchors is the paper's number of anchors, for a coder that no trial chooses.
const defaultAnchors = 100

// Encoder returns the parts of a model that only encodes.
func Encoder[T kernel.Float](
	ctx context.Context, data spec.Data[T], opt spec.Options,
) (parts modelfile.Parts[T], err error) {
	if err := opt.Check(); err != nil {
		return parts, err
	}
	f, err := newFeatures(ctx, data, data.Rows.Rows, nil, opt.Workers)
	if err != nil {
		return parts, err
	}
	opt.Settings = opt.Or(spec.Settings{Preprocessing: spec.None, Components: new(0), Scheme: scheme.LPCS})
	if opt.AnchorsPerClass == 0 {
		opt.Anchors = cmp.Or(data.Anchors.Rows, opt.Anchors, defaultAnchors)
	}
	var classes []int
	if data.Anchors.Rows == 0 && (opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC) {
		if n := data.Rows.Rows; len(data.Labels) != n {
			return parts, fmt.Errorf("anchors by class: %w: %d labels for %d rows", lpc.ErrShape, len(data.Labels), n)
		} else if _, classes, err = classesOf(data.Labels, n, n); err != nil {
			return parts, fmt.Errorf("anchors by class: %w", err)
		}
	}
	if err := checkLimits(f.Data, opt.Settings, classes, 0); err != nil {
		return parts, err
	}
	m, _, err := fitCoder(ctx, f.Data, classes, opt, kmeans.Options{})
	m.Stages, m.Weight, m.Settings = slices.Concat(f.tableStages, m.Stages), 1, settingsJSON(opt.Settings)
	return modelfile.Parts[T]{Schema: f.Schema, Members: []modelfile.Member[T]{m}}, err
}

// fitCoder makes the stages and the coder. It also returns the preprocessed rows.
func fitCoder[T kernel.Float](
	ctx context.Context, data spec.Data[T], classes []int, opt spec.Options, clustering kmeans.Options,
) (p modelfile.Member[T], rows blas.Matrix[T], err error) {
	progress(opt, "preprocessing")(0, 1)
	if p.Stages, err = fitStages(ctx, data.Rows, opt); err != nil {
		return p, rows, err
	}
	anchors, err := applyStages(ctx, p.Stages, data.Anchors, false, 1)
	if err != nil {
		return p, rows, fmt.Errorf("anchors: %w", err)
	}
	if rows, err = applyStages(ctx, p.Stages, data.Rows, data.Disposable, opt.Workers); err != nil {
		return p, rows, err
	}
	if anchors.Rows == 0 {
		if anchors, err = findAnchors(ctx, rows, classes, opt, clustering); err != nil {
			return p, rows, err
		}
	}
	progress(opt, "linking anchors")(0, 1)
	p.Coder, err = scheme.NewContext(ctx, opt.Traits().Scheme, anchors, opt.Traits().Params, opt.Workers)
	if err == nil && opt.LearnAnchors > 0 {
		p.Coder, _, err = scheme.LearnAnchors(ctx, p.Coder, rows, scheme.LearnOptions{
			Iterations: opt.LearnAnchors, Workers: opt.Workers, Progress: progress(opt, "learning anchors"),
		})
	}
	return p, rows, err
}

func findAnchors[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], classes []int, opt spec.Options, clustering kmeans.Options,
) (blas.Matrix[T], error) {
	clustering.Seed, clustering.Workers, clustering.Progress = opt.Seed, opt.Workers, progress(opt, "finding anchors")
	clustering.Progress(0, 1)
	switch {
	case opt.Scheme == scheme.GOCC:
		return scheme.SingularAnchors(ctx, rows, opt.Anchors)
	case opt.Scheme == scheme.COCC:
		return scheme.ClassSingularAnchors(ctx, rows, classes, opt.Anchors)
	case opt.AnchorsPerClass > 0:
		return scheme.ClassAnchors(ctx, rows, classes, opt.AnchorsPerClass, clustering)
	}
	return kmeans.Fit(ctx, rows, opt.Anchors, clustering)
}

// checkLimits refuses, before any long work, settings that would take a model
// of the data past a limit. It counts a setting that is still open at its
// least. Without a head, outputs is 0.
func checkLimits[T kernel.Float](d spec.Data[T], s spec.Settings, classes []int, outputs int) error {
	anchors := anchorCount(d, s, classes)
	if err := s.Traits().Params.Check(s.Traits().Scheme, anchors); err != nil {
		return err
	}
	width, values := float64(d.Rows.Cols), 0.0
	if s.Components == nil {
		width = 1
	} else if k := projectedWidth(s, d.Rows.Cols); k > 0 {
		width = float64(min(k, d.Rows.Rows))
		values = width * float64(d.Rows.Cols)
	}
	values += float64(anchors) * (width + float64(outputs)*(width+1))
	if err := modelfile.CheckSize(values * float64(kernel.Bits[T]()/8)); err != nil {
		return fmt.Errorf("%w; use fewer anchors or components", err)
	}
	return nil
}

// anchorCount returns the number of anchors, unless repeated rows or a low rank leave fewer.
func anchorCount[T kernel.Float](d spec.Data[T], s spec.Settings, classes []int) (anchors int) {
	switch {
	case d.Anchors.Rows > 0:
		return d.Anchors.Rows
	case s.AnchorsPerClass == 0:
		return min(max(s.Anchors, 1), d.Rows.Rows)
	}
	seen := map[int]int{}
	for _, class := range classes {
		seen[class]++
		if seen[class] <= s.AnchorsPerClass {
			anchors++
		}
	}
	return anchors
}
