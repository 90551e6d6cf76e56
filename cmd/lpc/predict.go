package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

// modelAndData are the arguments of the commands that apply a model.
type modelAndData struct {
	modelFile
	dataFlags
}

type predictCommand struct {
	modelAndData
	Keep          []string `placeholder:"COLUMNS" help:"Print CSV instead: a header, and these columns of the data before each result."`
	Probabilities bool     `help:"Print CSV instead: a header, and the probability of each class after each label."`
}

func (*predictCommand) Help() string {
	return `Examples:

	lpc predict model.lpc new.npy > labels.txt
	lpc predict model.lpc test.csv --keep PassengerId > results.csv
	cat new.csv | lpc predict model.lpc - --probabilities`
}

func (p *predictCommand) Run(ctx context.Context, c *console) error {
	return p.load(ctx, c, predict[float32](p), predict[float64](p))
}

func predict[T kernel.Float](p *predictCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) error {
		out := bufio.NewWriter(c.out) // which keeps its first error for Flush
		write := func(b block[T]) {
			for _, value := range b.values {
				fmt.Fprintln(out, value)
			}
			for _, label := range b.predicted {
				fmt.Fprintln(out, printable(label))
			}
		}
		if p.Probabilities || p.Keep != nil {
			write = tableWriter(out, m, p.Probabilities)
		}
		want := request{probabilities: p.Probabilities, keep: p.Keep}
		return apply(ctx, c, &p.modelAndData, m, want, func(b block[T]) error {
			write(b)
			return out.Flush()
		})
	}
}

// tableWriter returns a function that writes blocks as CSV, the first below a header.
func tableWriter[T kernel.Float](out *bufio.Writer, m *model.Model[T], probabilities bool) func(block[T]) {
	table, cells := csv.NewWriter(out), map[string]string{}
	results := []string{"label"}
	if m.Regresses() {
		results[0] = "value"
	}
	for _, label := range m.Labels() {
		if cells[label] = escapeFormula(label); probabilities {
			results = append(results, "p("+label+")")
		}
	}
	var record []string
	start := func(words []string) {
		record = record[:0]
		for _, word := range words {
			record = append(record, escapeFormula(word))
		}
	}
	return func(b block[T]) {
		if record == nil {
			for slices.Contains(b.KeptNames, results[0]) {
				results[0] = "predicted " + results[0]
			}
			start(slices.Concat(b.KeptNames, results))
			_ = table.Write(record)
		}
		for i := range b.Rows.Rows {
			if start(nil); b.Kept != nil {
				start(b.Kept[i])
			}
			if m.Regresses() {
				record = append(record, fmt.Sprint(b.values[i]))
			} else {
				record = append(record, cells[b.predicted[i]])
			}
			for class := range b.probabilities.Cols {
				p := float64(b.probabilities.Row(i)[class])
				record = append(record, strconv.FormatFloat(p, 'g', -1, kernel.Bits[T]()))
			}
			_ = table.Write(record)
		}
		table.Flush()
	}
}

// A request says what apply must supply beside the predictions.
type request struct {
	probabilities, truth bool
	keep                 []string
}

// A block is some rows and their results.
type block[T kernel.Float] struct {
	*dataset.Table[T]
	predicted     []string
	values        []float64 // in place of predicted labels
	probabilities blas.Matrix[T]
}

// apply streams a data file through a model.
func apply[T kernel.Float](ctx context.Context, c *console, args *modelAndData, m *model.Model[T], want request,
	use func(block[T]) error,
) error {
	switch {
	case m.Regresses() && want.probabilities:
		return fmt.Errorf("%s predicts numbers, which have no --probabilities", args.Model)
	case !m.Regresses() && m.Labels() == nil:
		return fmt.Errorf("%s: %w; make one with lpc train", args.Model, model.ErrNoClassifier)
	}
	opt := readOptionsFor(m)
	opt.NeedLabels, opt.Live, opt.Keep = want.truth, !want.truth, want.keep
	s, err := args.open(ctx, c, "predicting", opt)
	if err != nil {
		return err
	}
	defer s.close()

	size := blockRows(m.Dim(), len(m.Labels()))
	predicted, values := make([]string, size), make([]float64, size)
	var b block[T]
	if want.probabilities {
		b.probabilities = blas.NewMatrix[T](size, len(m.Labels()))
	}
	var took time.Duration
	count, err := stream(s, size, func(t *dataset.Table[T]) (err error) {
		start := time.Now()
		if b.Table = t; m.Regresses() {
			b.values = values[:t.Rows.Rows]
			err = m.ValueAll(ctx, b.values, t.Rows, args.Workers)
		} else {
			b.predicted = predicted[:t.Rows.Rows]
			err = m.PredictAll(ctx, b.predicted, b.probabilities, t.Rows, args.Workers)
		}
		if err != nil {
			return err
		}
		took += time.Since(start)
		s.bar.clear()
		return use(b)
	})
	if err == nil {
		fmt.Fprintf(c.log, "predicted in %.2f µs a row on the %s kernel\n",
			took.Seconds()*1e6/float64(count), kernel.Active())
	}
	return err
}
