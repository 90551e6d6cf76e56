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

// Data is what a model is made from. Only Rows is required.
type Data[T kernel.Float] struct {
	Rows blas.Matrix[T]
	// Anchors, if it has any rows, is used in place of k-means. They are in the
	// units of Rows, and are preprocessed likewise.
	Anchors blas.Matrix[T]
	// Columns names the columns of Rows, and LabelColumn the one that held the
	// labels. The model keeps them, so that other files can be matched to it.
	Columns     []string
	LabelColumn string
}

// DefaultAnchors is the paper's number of anchors.
const DefaultAnchors = 100

// Options are the settings of [Fit]. The zero value gives the defaults.
type Options struct {
	// Preprocessing is None by default.
	Preprocessing Preprocessing
	// Anchors is the number that k-means looks for, [DefaultAnchors] by default.
	Anchors int
	// Coder holds the options for [lpc.New].
	Coder []lpc.Option
	// Seed selects the random choices. On one machine it fixes the model, for
	// any number of workers.
	Seed uint64
	// Workers is the number of goroutines, GOMAXPROCS by default.
	Workers int
	// Progress, if not nil, is told how far each stage has come, on the calling
	// goroutine. A stage may end before done reaches total.
	Progress func(stage string, done, total int)
}

// Fit makes a model that encodes rows like the given ones, which it leaves
// unchanged. If ctx ends first, it returns ctx's error.
func Fit[T kernel.Float](ctx context.Context, data Data[T], opt Options) (*Model[T], error) {
	opt.Preprocessing, opt.Anchors = cmp.Or(opt.Preprocessing, None), cmp.Or(data.Anchors.Rows, opt.Anchors, DefaultAnchors)
	if err := cmp.Or(opt.Preprocessing.check(), lpc.CheckOptions(min(opt.Anchors, max(data.Rows.Rows, data.Anchors.Rows)), opt.Coder...), data.check()); err != nil {
		return nil, err
	}
	m := &Model[T]{
		transform:   fitTransform(opt.Preprocessing, data.Rows),
		columns:     slices.Clone(data.Columns),
		labelColumn: data.LabelColumn,
	}

	anchors := m.transform.applied(data.Anchors)
	if anchors.Rows == 0 {
		var err error
		anchors, err = kmeans.Fit(ctx, m.transform.applied(data.Rows), opt.Anchors,
			kmeans.Options{Seed: opt.Seed, Workers: opt.Workers, Progress: opt.stage("finding anchors")})
		if err != nil {
			return nil, blame(err, data.Rows)
		}
	}
	opt.stage("linking anchors")(0, 1)
	graph, err := lpc.HeatGraph(ctx, anchors, opt.Workers, opt.Coder...)
	if err != nil {
		return nil, err
	}
	if m.coder, err = lpc.New(anchors, append(slices.Clip(opt.Coder), lpc.WithGraph(graph))...); err != nil {
		return nil, err
	}
	return m, nil
}

func (d Data[T]) check() error {
	if err := knn.CheckPoints(d.Rows); err != nil {
		return err
	}
	if err := knn.CheckSpread(d.Rows); err != nil {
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
	return nil
}

// stage returns the progress callback for one stage.
func (opt Options) stage(name string) func(done, total int) {
	return func(done, total int) {
		if opt.Progress != nil {
			opt.Progress(name, done, total)
		}
	}
}
