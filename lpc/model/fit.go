package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/scheme"
)

// Data is what a model is made from.
type Data[T kernel.Float] struct {
	Rows blas.Matrix[T]
	// Labels has one for each row. [Fit] needs them only for anchors by class.
	Labels []string
	// Targets, in place of Labels, has a number for each row, and makes [Train] regress.
	Targets []float64
	// Anchors, if it has any rows, is used in place of k-means. They are in the
	// units of Rows, and are preprocessed likewise. Another model's anchors are in
	// the units of its [Model.Transform], so give them with rows that it has
	// transformed. Train neither refines nor reduces them unless the settings say so.
	Anchors blas.Matrix[T]
	// Schema describes Rows if they are a table with words, dates or gaps, as package
	// lpc/dataset reads one. The model keeps it, so that later rows are read alike.
	Schema column.Schema
	// Columns and LabelColumn, if set, take the place of the schema's Names and Label.
	Columns     []string
	LabelColumn string
	// Disposable lets preprocessing overwrite Rows, which saves a copy of them.
	Disposable bool
}

// Options control [Fit] and [Train]. The zero value gives the defaults.
type Options struct {
	Settings
	// ClassWeights multiplies the loss on the rows with each label in it.
	ClassWeights map[string]float64
	// Balanced also weights each class by the inverse of its share of the rows.
	Balanced bool
	// Seed selects the random choices. On one machine it fixes the model, for
	// any number of workers.
	Seed uint64
	// Workers is the number of goroutines, GOMAXPROCS by default.
	Workers int
	// Progress, if not nil, is told how far each stage has come. Calls never
	// overlap. A stage may end before done reaches total.
	Progress func(stage string, done, total int)
}

// Fit makes a model that encodes rows like the given ones. If ctx ends first,
// it returns ctx's error.
func Fit[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], error) {
	if err := opt.Check(); err != nil {
		return nil, err
	}
	f, err := data.prepare(ctx, nil, opt.Workers)
	if err != nil {
		return nil, err
	}
	opt.Settings = opt.Or(Settings{Preprocessing: None, Components: new(0), Scheme: scheme.LPCS})
	if opt.AnchorsPerClass == 0 {
		opt.Anchors = cmp.Or(data.Anchors.Rows, opt.Anchors, paperAnchors)
	}
	var byClass classes[T]
	if data.Anchors.Rows == 0 && (opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC) {
		if byClass, err = newClasses[T](data.Labels, data.Rows.Rows, opt); err != nil {
			return nil, fmt.Errorf("anchors by class: %w", err)
		}
	}
	if err := f.checkLimits(opt.Settings, byClass.of, 0); err != nil {
		return nil, err
	}
	probes := probesOf(data.Rows)
	parts, _, err := fit(ctx, f.Data, byClass.of, opt, kmeans.Options{})
	if err != nil {
		return nil, err
	}
	parts.Schema, parts.Stages = f.Schema, slices.Concat(f.front, parts.Stages)
	return (&Model[T]{parts: parts}).finish(opt.Settings, probes), nil
}

// fit makes the stages and the coder. It also returns the preprocessed rows.
func fit[T kernel.Float](ctx context.Context, data Data[T], labels []int, opt Options, clustering kmeans.Options) (p modelfile.Parts[T], rows blas.Matrix[T], err error) {
	p.Dim = data.Rows.Cols
	opt.stage("preprocessing")(0, 1)
	if p.Stages, err = fitStages(ctx, data.Rows, opt); err != nil {
		return p, rows, err
	}
	anchors, err := applied(ctx, p.Stages, data.Anchors, false, 1)
	if err != nil {
		return p, rows, fmt.Errorf("anchors: %w", err)
	}
	if rows, err = applied(ctx, p.Stages, data.Rows, data.Disposable, opt.Workers); err != nil {
		return p, rows, err
	}
	if anchors.Rows == 0 {
		if anchors, err = findAnchors(ctx, rows, labels, opt, clustering); err != nil {
			return p, rows, err
		}
	}
	opt.stage("linking anchors")(0, 1)
	p.Coder, err = scheme.NewContext(ctx, opt.name(), anchors, opt.params(), opt.Workers)
	if err == nil && opt.LearnAnchors > 0 {
		p.Coder, _, err = scheme.LearnAnchors(ctx, p.Coder, rows,
			scheme.LearnOptions{Iterations: opt.LearnAnchors, Workers: opt.Workers, Progress: opt.stage("learning anchors")})
	}
	return p, rows, err
}

func findAnchors[T kernel.Float](ctx context.Context, rows blas.Matrix[T], labels []int, opt Options, clustering kmeans.Options) (blas.Matrix[T], error) {
	clustering.Seed, clustering.Workers, clustering.Progress = opt.Seed, opt.Workers, opt.stage("finding anchors")
	clustering.Progress(0, 1)
	switch {
	case opt.Scheme == scheme.GOCC:
		return scheme.SingularAnchors(ctx, rows, opt.Anchors)
	case opt.Scheme == scheme.COCC:
		return scheme.ClassSingularAnchors(ctx, rows, labels, opt.Anchors)
	case opt.AnchorsPerClass > 0:
		return scheme.ClassAnchors(ctx, rows, labels, opt.AnchorsPerClass, clustering)
	}
	return kmeans.Fit(ctx, rows, opt.Anchors, clustering)
}

// stage returns the progress callback for one stage.
func (opt Options) stage(name string) func(done, total int) {
	return func(done, total int) {
		if opt.Progress != nil {
			opt.Progress(name, done, total)
		}
	}
}
