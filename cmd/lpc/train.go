package main

import (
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
	opt := t.options()
	if err := t.classWeights(&opt); err != nil {
		return err
	}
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
		meter.clear()
		if err != nil {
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
		r.add("choices", choices.Settings.String())
		r.add("held-out error", fmt.Sprintf("%.2f%% of %d rows, in a brief trial", 100*choices.HeldOutError, choices.HeldOutRows))
		return r.print(c)
	}
}
