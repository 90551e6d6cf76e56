package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

type trainCommand struct {
	modelFlags
	Task        task     `group:"Classifier" enum:"auto,classify,regress" default:"auto" placeholder:"TASK" help:"classify or regress, where the labels do not show which."`
	Paper       bool     `group:"Classifier" help:"Use the paper's recipe for whatever no other flag pins: center-l2, 100 anchors from k-means, s = 10, k = 5, λ = 0.1, no refinement and no shared term."`
	ClassWeight []string `group:"Classifier" sep:"none" placeholder:"balanced|LABEL=W" help:"Weight the classes inversely to their sizes, or one class by W. May be repeated."`

	Weight           string `group:"Data" placeholder:"COLUMN" help:"Column of weights, which is no feature: 2 acts as the row twice, and 0 as no row."`
	Group            string `group:"Data" placeholder:"COLUMN" help:"Column of groups such as customers, which is no feature. Whole groups are held out."`
	Validation       string `group:"Data" placeholder:"FILE" help:"Rows to hold out, such as a later period, in place of some of the data. The model does not learn from them."`
	ValidationLabels string `group:"Data" placeholder:"FILE" help:"File with a label for each of those rows."`
}

func (*trainCommand) Help() string {
	return `Settings that no flag pins are chosen on rows held out from the data, and printed.

Examples:

	lpc train titanic.csv --label-column Survived -o model.lpc
	lpc train train.csv --label-column 2 --ignore notes --categorical zip,month -o model.lpc
	lpc train images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz --paper -o model.lpc
	lpc train houses.csv --label-column price --task regress -o model.lpc
	lpc train trips.csv --label-column minutes --quantile 0.9 -o model.lpc
	lpc train visits.csv --label-column churned --group customer --weight exposure -o model.lpc
	lpc train 2023.csv --label-column sales --validation 2024.csv -o model.lpc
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
	switch {
	case t.Validation == "" && t.ValidationLabels != "":
		return errors.New("--validation-labels needs --validation")
	case t.Validation != "" && t.ValidationLabels == "" && t.Labels != "":
		return errors.New("--labels are only those of the data; give those of --validation with --validation-labels")
	}
	read := dataset.Options{NeedLabels: true, GroupColumn: t.Group, WeightColumn: t.Weight}
	return t.withData(ctx, c, opt, read, train[float32](t, opt), train[float64](t, opt))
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
		if earlier, repeated := opt.ClassWeights[flag[:at]]; repeated {
			weight *= earlier
		}
		opt.ClassWeights[flag[:at]] = weight
	}
	return nil
}

// A task is auto, classify or regress.
type task string

func train[T kernel.Float](t *trainCommand, opt model.Options) modelMaker[T] {
	return func(ctx context.Context, c *console, table *dataset.Table[T], data model.Data[T]) (err error) {
		regress := t.Task == "regress" || t.Task == "auto" && t.Quantile != 0
		if t.Task == "auto" && !regress {
			if regress, err = table.Measured(); err != nil {
				return err
			} else if regress {
				fmt.Fprintln(c.log, "the labels are measurements, so this is regression; "+
					"--task classify makes them classes")
			}
		}
		if regress {
			if data.Targets, err = table.Targets(); err != nil {
				return err
			}
			data.Labels = nil
		}
		if opt.ClassWeights, err = matchClassWeights(opt.ClassWeights, data.Labels); err != nil {
			return err
		}
		var validation *dataset.Table[T]
		if t.Validation != "" {
			if validation, opt.Validation, err = readValidation(ctx, c, t, table, regress); err != nil {
				return fmt.Errorf("--validation: %w", err)
			}
		}
		const smallHeap = 1 << 23 // values, below which main's frequent collections would only cost time
		if len(data.Rows.Data) < smallHeap {
			defer debug.SetGCPercent(debug.SetGCPercent(100))
		}
		bar, start := c.newProgressBar(), time.Now()
		opt.Progress = bar.count
		m, choices, err := model.Train(ctx, data, opt)
		bar.clear()
		if validation != nil && err != nil && strings.HasPrefix(err.Error(), "Options.Validation: ") {
			return fmt.Errorf("--validation: %w", validation.Locate(errors.Unwrap(err)))
		} else if err != nil {
			return err
		}
		took := time.Since(start)
		if err := saveModel(ctx, t.Output, m); err != nil {
			return err
		}
		if !choices.Converged {
			fmt.Fprintln(c.log, "the solver ran out of epochs before it met its tolerance; "+
				"a lower --cost converges sooner")
		}
		fmt.Fprintf(c.log, "trained in %.2f s on the %s kernel, and wrote %s\n",
			took.Seconds(), kernel.Active(), t.Output)

		if data.Anchors.Rows > 0 {
			choices.Anchors = 0 // --anchors-file stands in its place
		}
		r := description(m)
		r.add("choices", "%s", choices.Settings)
		r.addHeldOut(choices)
		return r.print(c)
	}
}

// readValidation reads the rows to hold out, and spells their labels as the training table does.
func readValidation[T kernel.Float](ctx context.Context, c *console, t *trainCommand, table *dataset.Table[T],
	regress bool,
) (v *dataset.Table[T], data model.Data[T], err error) {
	opt := table.ValidationOptions()
	if opt.LabelFile = t.ValidationLabels; opt.LabelFile != "" {
		opt.LabelColumn = ""
	}
	if v, err = readFile[T](ctx, c, t.Validation, opt); err != nil {
		return nil, data, err
	}
	if data.Rows, data.Weights = v.Rows, v.Weights; regress {
		data.Targets, err = v.Targets()
		return v, data, err
	}
	classes := newClassIndex(table.Labels)
	for _, label := range v.Labels {
		class, err := classes.find(label)
		if err != nil {
			return nil, data, err
		}
		data.Labels = append(data.Labels, classes.labels[class])
	}
	for _, note := range classes.notes {
		fmt.Fprintln(c.log, note)
	}
	return v, data, nil
}

// matchClassWeights returns class weights under the data's own spelling of each label, such as +1 for 1.
func matchClassWeights(weights map[string]float64, labels []string) (map[string]float64, error) {
	matched := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		label := name
		if i := dataset.FindLabel(labels, name); i >= 0 {
			label = labels[i]
		}
		if _, twice := matched[label]; twice {
			return nil, fmt.Errorf("--class-weight names the class %q twice", label)
		}
		matched[label] = weights[name]
	}
	return matched, nil
}

// addHeldOut tells how the trial did. An error rate says little of a small class, and nothing
// of an untested one, so each class has a line too: the worst first, if there are many.
func (r *report) addHeldOut(trial model.Report) {
	if trial.Folds > 1 {
		r.add("held out", "%s, in %d folds", trial.HoldOut, trial.Folds)
	} else {
		r.add("held out", "%s", trial.HoldOut)
	}
	source := ", in a trial"
	if trial.HoldOut == model.ValidationRows { // these judge the model itself
		source = ""
	}
	if trial.Classes == nil {
		name := "held-out rmse"
		if trial.Quantile != 0 {
			name = "held-out pinball"
		}
		r.add(name, "%.6g on %d rows%s", trial.HeldOutError, trial.HeldOutRows, source)
		r.add("held-out bias", "%.6g", trial.HeldOutBias)
		return
	}
	classes, untested := slices.Clone(trial.Classes), 0
	for _, class := range classes {
		untested += 1 - min(class.HeldOutRows, 1)
	}
	text := fmt.Sprintf("%.2f%% of %d rows%s", 100*trial.HeldOutError, trial.HeldOutRows, source)
	if untested > 0 {
		text += fmt.Sprintf(" that left %d of %d classes untested", untested, len(classes))
	}
	r.add("held-out error", "%s", text)
	r.add("held-out log loss", "%.4g", trial.HeldOutLogLoss)
	if len(classes) == 2 && untested == 0 {
		r.add("held-out auc", "%.4f", trial.HeldOutAUC)
		for _, class := range classes {
			r.add("average precision", "%.4f for %q", class.AveragePrecision, class.Label)
		}
	}
	const most = 30
	if len(classes) > most {
		slices.SortStableFunc(classes, func(a, b model.ClassReport) int { return cmp.Compare(a.Recall, b.Recall) })
	}
	for _, class := range classes[:min(len(classes), most)] {
		if class.HeldOutRows == 0 {
			r.add("held-out recall", "%q was not tested", class.Label)
		} else {
			r.add("held-out recall", "%.2f%% of %d rows of %q", 100*class.Recall, class.HeldOutRows, class.Label)
		}
	}
	if len(classes) > most {
		r.add("held-out recall", "at least %.2f%% for the other %d classes",
			100*classes[most].Recall, len(classes)-most)
	}
}
