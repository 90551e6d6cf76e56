package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/localcode/localcode/internal/datafile"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
)

type fitCommand struct {
	dataFlags
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Model file to write."`

	Anchors        *int     `group:"Coder" xor:"anchors" placeholder:"M" help:"Number of anchors that k-means finds (default: 100)."`
	AnchorsFile    string   `group:"Coder" xor:"anchors" placeholder:"FILE" help:"Ready anchors, one to a row, in the units of the data."`
	Scheme         string   `group:"Coder" enum:"lpcs,lpc" default:"lpcs" placeholder:"NAME" help:"lpcs weighs the nearest anchors (default); lpc weighs them all."`
	Nearest        *int     `group:"Coder" placeholder:"s" help:"Number of anchors in an lpcs code (default: 10)."`
	Lambda         *float64 `group:"Coder" placeholder:"λ" help:"Weight of the Laplacian term (default: 0.35 of the graph's bandwidth)."`
	GraphNeighbors *int     `group:"Coder" placeholder:"k" help:"Links from each anchor in the graph (default: 5)."`
	FullDegrees    bool     `group:"Coder" help:"Keep the whole graph's degrees in lpcs."`
	Preprocess     string   `group:"Coder" enum:"none,standardize,center-l2" default:"none" placeholder:"KIND" help:"none (default), standardize or center-l2."`
	Precision      string   `group:"Coder" enum:"auto,float32,float64" default:"auto" placeholder:"TYPE" help:"float32 or float64 (default: float32, unless it would damage the data)."`
	Seed           uint64   `group:"Coder" placeholder:"N" help:"Seed of the random choices."`
}

func (*fitCommand) Help() string {
	return `Examples:

	lpc fit features.npy -o model.lpc
	lpc fit train.csv --label-column first --preprocess standardize -o model.lpc
	lpc fit base.bvecs --anchors 1024 --nearest 5 -o sift.lpc`
}

func (f *fitCommand) Run(ctx context.Context, c *console) error {
	opt, err := f.options()
	if err := cmp.Or(err, checkOutput(f.Output, f.Data, f.Labels, f.AnchorsFile)); err != nil {
		return err
	}
	s, err := f.open(ctx, c, datafile.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	double := f.Precision == "float64"
	if f.Precision == "auto" {
		if double, err = s.NeedsFloat64(); err != nil {
			return err
		}
	}
	if double {
		return fit[float64](ctx, f, s, opt)
	}
	return fit[float32](ctx, f, s, opt)
}

// options translates the flags, and checks them before any data is read.
func (f *fitCommand) options() (model.Options, error) {
	opt := model.Options{Preprocessing: model.Preprocessing(f.Preprocess), Seed: f.Seed, Workers: f.Workers}
	if f.Anchors != nil {
		if opt.Anchors = *f.Anchors; opt.Anchors < 1 {
			return opt, fmt.Errorf("--anchors is %d, but must be at least 1", opt.Anchors)
		}
	}
	switch {
	case f.Scheme == "lpc" && f.Nearest != nil:
		return opt, fmt.Errorf("--nearest does not apply to --scheme %s, which weighs all the anchors", f.Scheme)
	case f.Scheme == "lpc":
		opt.Coder = append(opt.Coder, lpc.WithAllAnchors())
	case f.Nearest != nil:
		opt.Coder = append(opt.Coder, lpc.WithNearest(*f.Nearest))
	}
	if f.Lambda != nil {
		opt.Coder = append(opt.Coder, lpc.WithLambda(*f.Lambda))
	}
	if f.GraphNeighbors != nil {
		opt.Coder = append(opt.Coder, lpc.WithGraphNeighbors(*f.GraphNeighbors))
	}
	if f.FullDegrees {
		opt.Coder = append(opt.Coder, lpc.WithFullDegrees())
	}
	return opt, lpc.CheckOptions(max(opt.Anchors, 1), opt.Coder...)
}

func fit[T kernel.Float](ctx context.Context, f *fitCommand, s *source, opt model.Options) (err error) {
	data := model.Data[T]{Columns: s.Names(), LabelColumn: s.LabelName()}
	if f.AnchorsFile != "" {
		anchors, err := openSource(ctx, s.console, f.AnchorsFile, datafile.Options{Dim: s.Dim(), Names: s.Names(), LabelName: s.LabelName()})
		if err != nil {
			return fmt.Errorf("--anchors-file: %w", err)
		}
		defer anchors.Close()
		if data.Anchors, _, err = readAll[T](ctx, anchors); err != nil {
			return err
		}
	}
	if data.Rows, _, err = readAll[T](ctx, s); err != nil {
		return err
	}

	meter, start := s.console.newMeter(), time.Now()
	opt.Progress = meter.count
	m, err := model.Fit(ctx, data, opt)
	meter.clear()
	if err != nil {
		return s.locate(err)
	}
	took := time.Since(start)
	if found := m.Anchors().Rows; f.AnchorsFile == "" && found < cmp.Or(opt.Anchors, model.DefaultAnchors) {
		fmt.Fprintf(s.console.log, "the data has only %d distinct rows, so there are no more anchors\n", found)
	}
	if err := saveModel(ctx, f.Output, m); err != nil {
		return err
	}
	fmt.Fprintf(s.console.log, "fitted in %.2f s on the %s kernel, and wrote %s\n", took.Seconds(), kernel.Active(), f.Output)
	return describe(ctx, s.console, m)
}
