package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/localcode/localcode/internal/datafile"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/lpc/scheme"
)

// modelFlags are those of the commands that make a model.
type modelFlags struct {
	dataFlags
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Model file to write."`

	Preprocess      string   `group:"Coder" placeholder:"KIND" help:"none, center, standardize, robust, whiten or center-l2."`
	Components      *int     `group:"Coder" placeholder:"N" help:"Reduce the rows to N principal components; 0 keeps the columns."`
	Anchors         *int     `group:"Coder" xor:"anchors" placeholder:"M" help:"Number of anchors to find."`
	AnchorsFile     string   `group:"Coder" xor:"anchors" placeholder:"FILE" help:"Ready anchors, one to a row, in the units of the data."`
	AnchorsPerClass *int     `group:"Coder" xor:"anchors" placeholder:"K" help:"Find K anchors in each class."`
	LearnAnchors    *int     `group:"Coder" placeholder:"N" help:"Then minimise the scheme's objective over the anchors, in N alternations."`
	Scheme          string   `group:"Coder" placeholder:"NAME" help:"lpcs (default), lpc, lgc, lsc, inverse, llc, lcc, gocc, cocc or grsc."`
	Nearest         *int     `group:"Coder" xor:"nearest" placeholder:"s" help:"Number of anchors in a code of lpcs, lgc, lsc, inverse or llc."`
	AllAnchors      bool     `group:"Coder" xor:"nearest" help:"Weigh all the anchors in lgc, lsc, inverse or llc."`
	Sigma           *float64 `group:"Coder" placeholder:"σ" help:"Width of the decay in lgc, lsc, and llc over all anchors."`
	Lambda          *float64 `group:"Coder" placeholder:"λ" help:"Weight of the locality term. Like σ and β, by default it follows the data's scale."`
	Beta            *float64 `group:"Coder" placeholder:"β" help:"Weight of the sparsity term in grsc."`
	GraphNeighbors  *int     `group:"Coder" placeholder:"k" help:"Links from each anchor in the graph (default: 5)."`
	FullDegrees     *bool    `group:"Coder" negatable:"" help:"Keep the whole graph's degrees in lpcs."`
	Precision       string   `group:"Coder" enum:"auto,float32,float64" default:"auto" placeholder:"TYPE" help:"float32 or float64 (default: float32, unless it would damage the data)."`
	Seed            uint64   `placeholder:"N" help:"Seed of the random choices."`
}

// options translates the flags.
func (f *modelFlags) options() (model.Options, error) {
	opt := model.Options{Seed: f.Seed, Workers: f.Workers, Settings: model.Settings{
		Preprocessing: model.Preprocessing(f.Preprocess), Components: f.Components,
		Scheme: scheme.Name(f.Scheme), Sigma: f.Sigma, Lambda: f.Lambda, Beta: f.Beta, FullDegrees: f.FullDegrees,
	}}
	if f.AllAnchors {
		opt.Nearest = model.AllAnchors
	}
	return opt, cmp.Or(
		positive(&opt.AnchorsPerClass, "anchors-per-class", f.AnchorsPerClass),
		positive(&opt.LearnAnchors, "learn-anchors", f.LearnAnchors),
		positive(&opt.Anchors, "anchors", f.Anchors),
		positive(&opt.Nearest, "nearest", f.Nearest),
		positive(&opt.GraphNeighbors, "graph-neighbors", f.GraphNeighbors),
	)
}

// positive copies a flag that was given to a setting whose 0 means not given.
func positive[N int | float64](setting *N, name string, flag *N) error {
	if flag == nil {
		return nil
	}
	if *setting = *flag; *flag <= 0 {
		return fmt.Errorf("--%s is %v, but must be above 0", name, *flag)
	}
	return nil
}

// A maker makes a model from data and saves it.
type maker[T kernel.Float] func(context.Context, *source, model.Data[T]) error

// withData checks the settings and the output, reads the data in the precision
// that suits it, and passes it to the function for that precision.
func (f *modelFlags) withData(ctx context.Context, c *console, opt model.Options, labelled bool, single maker[float32], double maker[float64]) error {
	if err := cmp.Or(opt.Check(), checkOutput(f.Output, f.Data, f.Labels, f.AnchorsFile)); err != nil {
		return err
	}
	s, err := f.open(ctx, c, datafile.Options{NeedLabels: labelled})
	if err != nil {
		return err
	}
	defer s.Close()
	wide := f.Precision == "float64"
	if f.Precision == "auto" {
		if wide, err = s.NeedsFloat64(); err != nil {
			return err
		}
	}
	if wide {
		return double.read(ctx, s, f.AnchorsFile)
	}
	return single.read(ctx, s, f.AnchorsFile)
}

func (use maker[T]) read(ctx context.Context, s *source, anchorsFile string) (err error) {
	data := model.Data[T]{Columns: s.Names(), LabelColumn: s.LabelName(), Disposable: true}
	if anchorsFile != "" {
		anchors, err := openSource(ctx, s.console, anchorsFile, datafile.Options{Dim: s.Dim(), Names: s.Names(), LabelName: s.LabelName()})
		if err != nil {
			return fmt.Errorf("--anchors-file: %w", err)
		}
		defer anchors.Close()
		if data.Anchors, _, err = readAll[T](ctx, anchors); err != nil {
			return err
		}
	}
	if data.Rows, data.Labels, err = readAll[T](ctx, s); err != nil {
		return err
	}
	return s.locate(use(ctx, s, data))
}
