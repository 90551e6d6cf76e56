package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/model"
)

type evalCommand struct {
	modelAndData
	JSON bool `name:"json" help:"Print one JSON object, whose \"error\" is a fraction; for regression it has \"rmse\", \"mae\" and \"r2\"."`
}

func (*evalCommand) Help() string {
	return `Examples:

	lpc eval model.lpc test.csv --label-column first
	lpc eval model.lpc images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz --json`
}

func (e *evalCommand) Run(ctx context.Context, c *console) error {
	return e.load(ctx, c, eval[float32](e), eval[float64](e))
}

func eval[T kernel.Float](e *evalCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) error {
		if m.Regresses() {
			r := residuals{quantile: m.Settings().Quantile}
			err := apply(ctx, c, &e.modelAndData, m, request{truth: true}, func(b block[T]) error {
				targets, err := b.Targets()
				r.add(targets, b.values)
				return err
			})
			if err != nil {
				return err
			}
			return r.accuracy().print(c, e.JSON)
		}
		counter := newConfusionCounter(m.Labels())
		err := apply(ctx, c, &e.modelAndData, m, request{truth: true}, func(b block[T]) error {
			return counter.add(b.Labels, b.predicted)
		})
		if err != nil {
			return err
		}
		for _, note := range counter.spellingNotes {
			fmt.Fprintln(c.log, note)
		}
		if unknown := counter.labels[counter.known:]; len(unknown) > 0 {
			fmt.Fprintf(c.log, "the model has never seen these labels, so their rows count as errors: %s\n",
				abridge(unknown, 12))
		}
		if e.JSON {
			return json.NewEncoder(c.out).Encode(counter.evaluation())
		}
		return counter.evaluation().print(c)
	}
}

// widestConfusion is the most classes whose confusion matrix is printed as text.
const widestConfusion = 64

func (e evaluation) print(c *console) error {
	var text strings.Builder
	fmt.Fprintf(&text, "error %.2f%% (%d of %d rows)\n\n", 100*e.Error, e.Errors, e.Rows)
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(w, "class\trows\terrors\trecall\tprecision\t\n")
	for _, class := range e.Classes {
		fmt.Fprintf(w, "%s\t%d\t%d\t%s\t%s\t\n",
			printable(class.Label), class.Rows, class.Errors, percent(class.Recall), percent(class.Precision))
	}
	if len(e.Classes) > widestConfusion {
		fmt.Fprintf(w, "\nThe confusion matrix is too wide to print; --json has it for up to %d classes.\n",
			maxConfusion)
	} else {
		fmt.Fprint(w, "\nconfusion matrix: a row for each true class, a column for each prediction\n\t")
		for _, class := range e.Classes {
			fmt.Fprintf(w, "%s\t", printable(class.Label))
		}
		for i, counts := range e.Confusion {
			fmt.Fprintf(w, "\n%s\t", printable(e.Classes[i].Label))
			for _, count := range counts {
				fmt.Fprintf(w, "%d\t", count)
			}
		}
		fmt.Fprintln(w)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprint(c.out, text.String())
	return err
}

func percent(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100**share)
}

// printable quotes a label that would upset a table or a terminal.
func printable(label string) string {
	if strings.ContainsFunc(label, unicode.IsControl) {
		return strconv.Quote(label)
	}
	return label
}
