package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

// modelFlags are those of the commands that make a model.
type modelFlags struct {
	dataFlags
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Model file to write."`

	model.Settings
	AnchorsFile string `group:"Coder" xor:"anchors" placeholder:"FILE" help:"Ready anchors, one to a row, in the units of the data."`
	AllAnchors  bool   `group:"Coder" xor:"nearest" help:"Weigh all the anchors in lgc, lsc, inverse or llc."`
	Precision   string `group:"Coder" enum:"auto,float32,float64" default:"auto" placeholder:"TYPE" help:"float32 or float64 (default: float32, unless it would damage the data)."`
	Seed        uint64 `placeholder:"N" help:"Seed of the random choices."`
}

func (f *modelFlags) options() model.Options {
	opt := model.Options{Seed: f.Seed, Workers: f.Workers, Settings: f.Settings}
	if f.AllAnchors {
		opt.Nearest = model.AllAnchors
	}
	return opt
}

// A modelMaker makes a model from data and saves it.
type modelMaker[T kernel.Float] func(context.Context, *console, *dataset.Table[T], model.Data[T]) error

// withData checks the settings and the output, reads the data in the precision
// that suits it, and passes it to the function for that precision.
func (f *modelFlags) withData(ctx context.Context, c *console, opt model.Options, read dataset.Options,
	use32 modelMaker[float32], use64 modelMaker[float64],
) error {
	err := cmp.Or(opt.Check(), checkOutput(f.Output, c.inputs), checkReplaceable(f.Output))
	if err != nil {
		return err
	}
	s, err := f.open(ctx, c, "reading", read)
	if err != nil {
		return err
	}
	defer s.close()
	needs64 := f.Precision == "float64"
	if f.Precision == "auto" {
		if needs64, err = s.NeedsFloat64(); err != nil {
			return err
		}
	}
	if needs64 {
		return use64.read(ctx, s, f)
	}
	return use32.read(ctx, s, f)
}

// read reads the rows and any anchors, and makes the model.
func (use modelMaker[T]) read(ctx context.Context, s *dataSource, f *modelFlags) error {
	t, err := readAll[T](s)
	if err != nil {
		return err
	}
	data := model.Data[T]{
		Rows: t.Rows, Labels: t.Labels, Weights: t.Weights, Groups: t.Groups, Schema: t.Schema, Disposable: true,
	}
	if f.AnchorsFile != "" {
		opt := dataset.Options{Schema: t.Schema, Decimal: f.Decimal, Encoding: f.Encoding}
		anchors, err := readFile[T](ctx, s.console, f.AnchorsFile, opt)
		if err != nil {
			return fmt.Errorf("--anchors-file: %w", err)
		}
		data.Anchors = anchors.Rows
	}
	return t.Locate(use(ctx, s.console, t, data))
}
