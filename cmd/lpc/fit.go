package main

import (
	"context"
	"fmt"
	"time"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
)

type fitCommand struct{ modelFlags }

func (*fitCommand) Help() string {
	return `Without flags there is no preprocessing, and a code weighs the 10 nearest of 100 anchors.

Examples:

	lpc fit features.npy -o model.lpc
	lpc fit train.csv --label-column first --preprocess standardize -o model.lpc
	lpc fit base.bvecs --anchors 1024 --nearest 5 -o sift.lpc
	lpc fit features.npy --scheme llc --nearest 5 --learn-anchors 10 -o model.lpc`
}

func (f *fitCommand) Run(ctx context.Context, c *console) error {
	opt := f.options()
	byClass := opt.AnchorsPerClass > 0 || opt.Scheme == scheme.COCC && f.AnchorsFile == ""
	read := dataset.Options{NeedLabels: byClass}
	return f.withData(ctx, c, opt, read, fit[float32](f.Output, opt), fit[float64](f.Output, opt))
}

func fit[T kernel.Float](output string, opt model.Options) modelMaker[T] {
	return func(ctx context.Context, c *console, _ *dataset.Table[T], data model.Data[T]) error {
		bar, start := c.newProgressBar(), time.Now()
		opt.Progress = bar.count
		m, err := model.Fit(ctx, data, opt)
		bar.clear()
		if err != nil {
			return err
		}
		took := time.Since(start)
		if found := m.Anchors().Rows; found < m.Settings().Anchors {
			fmt.Fprintf(c.log, "there are only %d anchors: "+
				"the data has no more distinct rows or, for OCC, no greater rank\n", found)
		}
		if err := saveModel(ctx, output, m); err != nil {
			return err
		}
		fmt.Fprintf(c.log, "fitted in %.2f s on the %s kernel, and wrote %s\n", took.Seconds(), kernel.Active(), output)
		return describe(ctx, c, m)
	}
}
