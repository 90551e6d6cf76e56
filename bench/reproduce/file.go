package main

import (
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/localcode/localcode/bench/internal/preprocess"
)

// A fileCommand follows the paper's protocol for Chars74K, Caltech 101 and the
// face data: random splits by class, averaged over several trials.
type fileCommand struct {
	Data        string   `arg:"" help:"Rows of features, in any format that lpc reads."`
	Labels      string   `placeholder:"FILE" help:"File with a label for each row."`
	LabelColumn string   `placeholder:"first|last|NAME" help:"Column that holds the labels."`
	Out         string   `required:"" placeholder:"FOLDER" help:"Where to write comparison.md and comparison.png."`
	Preprocess  string   `enum:"center-l2,l2,none" default:"center-l2" help:"What to do to each row: center-l2 takes away its mean and gives it unit length, l2 only does the second, and none neither."`
	Train       float64  `default:"0.9" help:"How much of each class to train on: a fraction, or a number of rows. A class always keeps a row for training and, if it has two, one for testing."`
	Trials      int      `default:"3" help:"Number of random splits."`
	Anchors     []int    `default:"100" help:"Numbers of anchors to compare."`
	PerClass    bool     `help:"Find that many anchors in each class."`
	Methods     []string `enum:"${methods}" default:"${methods}" placeholder:"NAME" help:"Methods to compare, of ${methods}."`
	Seed        uint64   `default:"1" help:"Seed of the first trial."`
}

// Validate is called by the parser.
func (c *fileCommand) Validate() error {
	switch {
	case !(c.Train > 0) || c.Train > 1 && c.Train != math.Trunc(c.Train):
		return errors.New("--train must be a fraction between 0 and 1, or a whole number of rows")
	case c.Trials < 1:
		return errors.New("--trials must be at least 1")
	case len(c.Anchors) == 0 || slices.Min(c.Anchors) < 1:
		return errors.New("--anchors must be at least 1")
	case len(c.Methods) == 0:
		return errors.New("--methods must name a method")
	}
	return nil
}

func (c *fileCommand) Run(ctx context.Context, log io.Writer) error {
	rows, labels, err := file{path: c.Data, labelFile: c.Labels, labelColumn: c.LabelColumn}.read(ctx)
	if err != nil {
		return err
	}
	if c.Preprocess == "center-l2" {
		preprocess.Center(rows)
	}
	if c.Preprocess != "none" {
		preprocess.Normalize(rows)
	}
	how := fullPlan.protocol
	how.firstSeed, how.trials = c.Seed, c.Trials
	s, err := randomSplits(filepath.Base(c.Data), examples{Rows: rows, Labels: classNames{}.number(labels)}, share(c.Train), how)
	if err != nil {
		return err
	}
	return writePage(c.Out, "comparison", log, func(p *page) error {
		p.title("Schemes on " + s.name)
		p.paragraph("Preprocessing: " + c.Preprocess + ".")
		return comparison{study: s, methods: methodsOf(c.Methods...), anchors: c.Anchors, perClass: c.PerClass}.write(ctx, p, "comparison")
	})
}
