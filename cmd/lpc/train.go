package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/model"
)

type trainCommand struct {
	modelFlags
	Paper       bool     `group:"Classifier" help:"Use the paper's recipe for whatever no other flag pins: center-l2, 100 anchors from k-means, s = 10, k = 5, λ = 0.1, no refinement and no shared term."`
	Refine      *bool    `group:"Classifier" negatable:"" help:"Move the anchors to suit the labels."`
	Noise       *float64 `group:"Classifier" placeholder:"X" help:"Noise added to the rows in refinement, in anchor spacings."`
	Solver      string   `group:"Classifier" placeholder:"NAME" help:"dual, pegasos, or softmax to keep the weights that refinement learns."`
	Cost        *float64 `group:"Classifier" placeholder:"C" help:"Cost of a margin violation, for dual and pegasos."`
	Shared      *float64 `group:"Classifier" placeholder:"ρ" help:"Strength of the shared linear term; 0 is none."`
	Bias        *float64 `group:"Classifier" placeholder:"B" help:"Constant feature for the biases, beside rows of unit length."`
	ClassWeight []string `group:"Classifier" sep:"none" placeholder:"balanced|LABEL=W" help:"Weight the classes inversely to their sizes, or one class by W. May be repeated."`
}

func (*trainCommand) Help() string {
	return `Settings that no flag pins are chosen on rows held out from the data, and printed.

Examples:

	lpc train train.csv --label-column first -o model.lpc
	lpc train images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz --paper -o model.lpc
	lpc train sensors.npz --class-weight balanced -o model.lpc`
}

func (t *trainCommand) Run(ctx context.Context, c *console) error {
	opt, err := t.options()
	if err := cmp.Or(err, positive(&opt.Cost, "cost", t.Cost), positive(&opt.Bias, "bias", t.Bias), t.classWeights(&opt)); err != nil {
		return err
	}
	opt.Refine, opt.Noise, opt.Solver, opt.Shared = t.Refine, t.Noise, model.Solver(t.Solver), t.Shared
	if t.Paper {
		opt.Settings = opt.OrPaper()
	}
	return t.withData(ctx, c, opt, true, train[float32](t.Output, opt), train[float64](t.Output, opt))
}

func (t *trainCommand) classWeights(opt *model.Options) error {
	opt.ClassWeights = map[string]float64{}
	for _, flag := range t.ClassWeight {
		if flag == "balanced" {
			opt.Balanced = true
			continue
		}
		at := strings.LastIndex(flag, "=")
		weight, err := strconv.ParseFloat(flag[at+1:], 64)
		if at < 0 || err != nil {
			return fmt.Errorf("--class-weight is %q, but must be balanced or LABEL=NUMBER", flag)
		}
		opt.ClassWeights[flag[:at]] = weight
	}
	return nil
}

func train[T kernel.Float](output string, opt model.Options) maker[T] {
	return func(ctx context.Context, s *source, data model.Data[T]) error {
		c := s.console
		meter, start := c.newMeter(), time.Now()
		opt.Progress = meter.count
		m, choices, err := model.Train(ctx, data, opt)
		if meter.clear(); err != nil {
			return err
		}
		took := time.Since(start)
		if err := saveModel(ctx, output, m); err != nil {
			return err
		}
		if !choices.Converged {
			fmt.Fprintln(c.log, "the solver ran out of epochs before it met its tolerance; a lower --cost converges sooner")
		}
		fmt.Fprintf(c.log, "trained in %.2f s on the %s kernel, and wrote %s\n", took.Seconds(), kernel.Active(), output)

		if data.Anchors.Rows > 0 {
			choices.Anchors = 0 // --anchors-file stands in its place
		}
		r := description(m)
		r.add("choices", asFlags(choices.Settings))
		r.add("held-out error", fmt.Sprintf("%.2f%% of %d rows, in a brief trial", 100*choices.HeldOutError, choices.HeldOutRows))
		return r.print(c)
	}
}

// asFlags returns the flags that pin the settings.
func asFlags(s model.Settings) string {
	flags := []string{"--preprocess " + string(s.Preprocessing), "--scheme " + string(s.Scheme)}
	number := func(name string, v float64) { flags = append(flags, fmt.Sprintf("--%s %v", name, v)) }
	nonzero := func(name string, v float64) {
		if v != 0 {
			number(name, v)
		}
	}
	optional := func(name string, v *float64) {
		if v != nil {
			number(name, *v)
		}
	}
	toggle := func(name string, on *bool) {
		if on != nil && *on {
			flags = append(flags, "--"+name)
		} else if on != nil {
			flags = append(flags, "--no-"+name)
		}
	}
	number("components", float64(*s.Components))
	nonzero("anchors", float64(s.Anchors))
	nonzero("anchors-per-class", float64(s.AnchorsPerClass))
	nonzero("learn-anchors", float64(s.LearnAnchors))
	if s.Nearest == model.AllAnchors {
		flags = append(flags, "--all-anchors")
	} else {
		nonzero("nearest", float64(s.Nearest))
	}
	nonzero("graph-neighbors", float64(s.GraphNeighbors))
	optional("sigma", s.Sigma)
	optional("lambda", s.Lambda)
	optional("beta", s.Beta)
	toggle("full-degrees", s.FullDegrees)
	toggle("refine", s.Refine)
	optional("noise", s.Noise)
	flags = append(flags, "--solver "+string(s.Solver))
	nonzero("cost", s.Cost)
	optional("shared", s.Shared)
	nonzero("bias", s.Bias)
	return strings.Join(flags, " ")
}
