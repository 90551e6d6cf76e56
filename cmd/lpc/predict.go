package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"strconv"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/model"
)

// modelAndData are the arguments of the commands that apply a model.
type modelAndData struct {
	modelFile
	dataFlags
}

type predictCommand struct {
	modelAndData
	Probabilities bool `help:"Print CSV instead: a header, and then each row's label and the probability of each class."`
}

func (*predictCommand) Help() string {
	return `Examples:

	lpc predict model.lpc new.npy > labels.txt
	cat new.csv | lpc predict model.lpc - --probabilities`
}

func (p *predictCommand) Run(ctx context.Context, c *console) error {
	return p.load(ctx, c, predict[float32](p), predict[float64](p))
}

func predict[T kernel.Float](p *predictCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) error {
		out := bufio.NewWriter(c.out)
		table, record := csv.NewWriter(out), []string{"label"}
		cells := map[string]string{}
		for _, label := range m.Labels() {
			record, cells[label] = append(record, asText("p("+label+")")), asText(label)
		}
		headed := false
		return apply(ctx, c, &p.modelAndData, m, request{probabilities: p.Probabilities}, func(b block[T]) error {
			// The writers keep their first error for Flush.
			if p.Probabilities && !headed {
				_, headed = table.Write(record), true
			}
			for _, value := range b.values {
				fmt.Fprintln(out, value)
			}
			for i, label := range b.predicted {
				if !p.Probabilities {
					fmt.Fprintln(out, printable(label))
					continue
				}
				record[0] = cells[label]
				for class, probability := range b.probabilities.Row(i) {
					record[1+class] = strconv.FormatFloat(float64(probability), 'g', -1, kernel.Bits[T]())
				}
				_ = table.Write(record)
			}
			table.Flush()
			return out.Flush()
		})
	}
}

// A request says what apply must supply beside the predictions.
type request struct{ probabilities, truth bool }

// A block is the results for some rows.
type block[T kernel.Float] struct {
	predicted, truth []string
	values           []float64 // in place of predicted labels
	probabilities    blas.Matrix[T]
}

// apply streams a data file through a model.
func apply[T kernel.Float](ctx context.Context, c *console, args *modelAndData, m *model.Model[T], want request, use func(block[T]) error) error {
	switch {
	case m.Regresses() && want.probabilities:
		return fmt.Errorf("%s predicts numbers, which have no --probabilities", args.Model)
	case !m.Regresses() && m.Labels() == nil:
		return fmt.Errorf("%s: %w; make one with lpc train", args.Model, model.ErrNoClassifier)
	}
	expected := expectedBy(m)
	expected.NeedLabels = want.truth
	s, err := args.open(ctx, c, expected)
	if err != nil {
		return err
	}
	defer s.Close()

	size := blockRows(m.Dim(), len(m.Labels()))
	predicted, values := make([]string, size), make([]float64, size)
	var b block[T]
	if want.probabilities {
		b.probabilities = blas.NewMatrix[T](size, len(m.Labels()))
	}
	var took time.Duration
	count, err := stream(ctx, s, "predicting", size, func(rows blas.Matrix[T], truth []string) (err error) {
		start := time.Now()
		if b.truth = truth; m.Regresses() {
			b.values = values[:rows.Rows]
			err = m.ValueAll(ctx, b.values, rows, args.Workers)
		} else {
			b.predicted = predicted[:rows.Rows]
			err = m.PredictAll(ctx, b.predicted, b.probabilities, rows, args.Workers)
		}
		if err != nil {
			return err
		}
		took += time.Since(start)
		return use(b)
	})
	if err == nil {
		fmt.Fprintf(c.log, "predicted in %.2f µs a row on the %s kernel\n", took.Seconds()*1e6/float64(count), kernel.Active())
	}
	return err
}
