package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
)

// Data is what a model is made from.
type Data[T kernel.Float] struct {
	Rows blas.Matrix[T]
	// Labels has one for each row. Only [Train] needs them.
	Labels []string
	// Anchors, if it has any rows, is used in place of k-means. They are in the
	// units of Rows, and are preprocessed likewise. Train neither refines nor
	// reduces them unless the settings say so.
	Anchors blas.Matrix[T]
	// Columns names the columns of Rows, and LabelColumn the one that held the
	// labels. The model keeps any names, so that other files can be matched to it.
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
	if err := cmp.Or(opt.Check(), data.check()); err != nil {
		return nil, err
	}
	opt.Settings = opt.Or(Settings{Preprocessing: None, Anchors: DefaultAnchors})
	m, _, err := fit(ctx, data, opt, kmeans.Options{})
	return m, err
}

// fit also returns the preprocessed rows.
func fit[T kernel.Float](ctx context.Context, data Data[T], opt Options, clustering kmeans.Options) (m *Model[T], rows blas.Matrix[T], err error) {
	m = &Model[T]{columns: slices.Clone(data.Columns), labelColumn: data.LabelColumn}
	opt.stage("preprocessing")(0, 1)
	if m.transform, err = fitTransform(ctx, data.Rows, opt); err != nil {
		return nil, rows, err
	}
	anchors, err := m.transform.applied(ctx, data.Anchors, false)
	if err != nil {
		return nil, rows, fmt.Errorf("anchors: %w", err)
	}
	if rows, err = m.transform.applied(ctx, data.Rows, data.Disposable); err != nil {
		return nil, rows, err
	}
	if anchors.Rows == 0 {
		clustering.Seed, clustering.Workers, clustering.Progress = opt.Seed, opt.Workers, opt.stage("finding anchors")
		if anchors, err = kmeans.Fit(ctx, rows, opt.Anchors, clustering); err != nil {
			return nil, rows, err
		}
	}
	opt.stage("linking anchors")(0, 1)
	graph, err := lpc.HeatGraph(ctx, anchors, opt.Workers, opt.coderOptions()...)
	if err != nil {
		return nil, rows, err
	}
	if m.coder, err = lpc.New(anchors, append(opt.coderOptions(), lpc.WithGraph(graph))...); err != nil {
		return nil, rows, err
	}
	return m, rows, nil
}

func (d Data[T]) check() error {
	if err := knn.CheckPoints(d.Rows); err != nil {
		return err
	}
	if d.Columns != nil && len(d.Columns) != d.Rows.Cols {
		return fmt.Errorf("%w: %d names for %d columns", lpc.ErrShape, len(d.Columns), d.Rows.Cols)
	}
	if d.Anchors.Rows != 0 {
		if err := cmp.Or(knn.CheckShape(d.Anchors, d.Rows.Cols), knn.CheckPoints(d.Anchors)); err != nil {
			return fmt.Errorf("anchors: %w", err)
		}
	}
	return knn.CheckSpread(d.Rows)
}

// stage returns the progress callback for one stage.
func (opt Options) stage(name string) func(done, total int) {
	return func(done, total int) {
		if opt.Progress != nil {
			opt.Progress(name, done, total)
		}
	}
}
