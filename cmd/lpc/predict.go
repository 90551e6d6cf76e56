package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"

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
		write := func(_ *dataset.Table[T], r *results[T]) {
			for _, value := range r.values {
				fmt.Fprintln(out, value)
			}
			for _, label := range r.labels {
				fmt.Fprintln(out, printable(label))
			}
		}
		if p.Probabilities || p.Keep != nil {
			write = tableWriter(out, m, p.Probabilities)
		}
		opt := dataset.Options{Live: true, Keep: p.Keep}
		return apply(ctx, c, &p.modelAndData, m, opt, p.Probabilities, func(t *dataset.Table[T], r *results[T]) error {
			write(t, r)
			return out.Flush()
		})
	}
}

// tableWriter returns a function that writes blocks as CSV, the first below a header.
func tableWriter[T kernel.Float](out *bufio.Writer, m *model.Model[T], probabilities bool,
) func(*dataset.Table[T], *results[T]) {
	table, cells := csv.NewWriter(out), map[string]string{}
	names := []string{"label"}
	if m.Regresses() {
		names[0] = "value"
	}
	for _, label := range m.Labels() {
		if cells[label] = escapeFormula(label); probabilities {
			names = append(names, "p("+label+")")
		}
	}
	var record []string
	start := func(words []string) {
		record = record[:0]
		for _, word := range words {
			record = append(record, escapeFormula(word))
		}
	}
	return func(t *dataset.Table[T], r *results[T]) {
		if record == nil {
			for slices.Contains(t.KeptNames, names[0]) {
				names[0] = "predicted " + names[0]
			}
			start(slices.Concat(t.KeptNames, names))
			_ = table.Write(record)
		}
		for i := range t.Rows.Rows {
			if start(nil); t.Kept != nil {
				start(t.Kept[i])
			}
			if m.Regresses() {
				record = append(record, fmt.Sprint(r.values[i]))
			} else {
				record = append(record, cells[r.labels[i]])
			}
			for class := range r.probabilities.Cols {
				p := float64(r.probabilities.Row(i)[class])
				record = append(record, strconv.FormatFloat(p, 'g', -1, kernel.Bits[T]()))
			}
			_ = table.Write(record)
		}
		table.Flush()
	}
}

// results are a model's for a block of rows.
type results[T kernel.Float] struct {
	labels        []string
	values        []float64 // in place of labels
	probabilities blas.Matrix[T]
}

// newResults makes room for a number of rows.
func newResults[T kernel.Float](m *model.Model[T], rows int, probabilities bool) *results[T] {
	if m.Regresses() {
		return &results[T]{values: make([]float64, rows)}
	}
	r := &results[T]{labels: make([]string, rows)}
	if probabilities {
		r.probabilities = blas.NewMatrix[T](rows, len(m.Labels()))
	}
	return r
}

func (r *results[T]) predict(ctx context.Context, m *model.Model[T], rows blas.Matrix[T], workers int) error {
	if m.Regresses() {
		r.values = r.values[:rows.Rows]
		return m.ValueAll(ctx, r.values, rows, workers)
	}
	r.labels = r.labels[:rows.Rows]
	return m.PredictAll(ctx, r.labels, r.probabilities, rows, workers)
}

// apply streams a data file through a model.
func apply[T kernel.Float](ctx context.Context, c *console, args *modelAndData, m *model.Model[T],
	opt dataset.Options, probabilities bool, use func(*dataset.Table[T], *results[T]) error,
) error {
	switch {
	case m.Regresses() && probabilities:
		return fmt.Errorf("%s predicts numbers, which have no --probabilities", args.Model)
	case !m.Regresses() && m.Labels() == nil:
		return fmt.Errorf("%s: %w; make one with lpc train", args.Model, model.ErrNoClassifier)
	}
	opt.Schema, opt.Classes = m.Schema(), m.Labels()
	s, err := args.open(ctx, c, "predicting", opt)
	if err != nil {
		return err
	}
	defer s.close()

	size := blockRows(m.Dim(), len(m.Labels()))
	r := newResults(m, size, probabilities)
	predict := func(t *dataset.Table[T]) error { return r.predict(ctx, m, t.Rows, args.Workers) }
	count, took, err := stream(s, size, predict, func(t *dataset.Table[T]) error {
		s.bar.clear()
		return use(t, r)
	})
	if err == nil {
		fmt.Fprintf(c.log, "predicted in %.2f µs a row on the %s kernel\n",
			took.Seconds()*1e6/float64(count), kernel.Active())
	}
	return err
}
