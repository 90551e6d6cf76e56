package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/measure"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
)

type evalCommand struct {
	modelAndData
	JSON       bool   `name:"json" help:"Print one JSON object, with keys such as \"error\", which is a fraction, \"log_loss\", \"auc\" and \"rmse\"."`
	Weight     string `group:"Data" placeholder:"COLUMN" help:"Column of weights: in every measure, a row counts as that many."`
	Importance bool   `help:"Also rank the columns by the loss when each in turn is shuffled."`
	Seed       uint64 `placeholder:"N" help:"Seed of the sample and the shuffles for --importance."`
}

func (*evalCommand) Help() string {
	return `Examples:

	lpc eval model.lpc test.csv --label-column first
	lpc eval model.lpc test.csv --weight exposure --importance
	lpc eval model.lpc images-idx3-ubyte.gz --labels labels-idx1-ubyte.gz --json`
}

func (e *evalCommand) Run(ctx context.Context, c *console) error {
	return e.load(ctx, c, eval[float32](e), eval[float64](e))
}

func eval[T kernel.Float](e *evalCommand) modelFunc[T] {
	return func(ctx context.Context, c *console, m *model.Model[T]) (err error) {
		v := evaluator[T]{m: m, counter: newConfusionCounter(m.Labels())}
		v.residuals.quantile = m.Settings().Quantile
		if e.Importance {
			if v.sample, err = newReservoir[T](m.Dim(), e.Seed); err != nil {
				return err
			}
		}
		opt := dataset.Options{NeedLabels: true, WeightColumn: e.Weight}
		if err := apply(ctx, c, &e.modelAndData, m, opt, !m.Regresses(), v.add); err != nil {
			return err
		}
		if v.rows == 0 {
			return errors.New("every row has the weight 0; check --weight")
		}
		for _, note := range v.counter.notes {
			fmt.Fprintln(c.log, note)
		}
		if unknown := v.counter.labels[v.counter.known:]; len(unknown) > 0 {
			fmt.Fprintf(c.log, "the model has never seen these labels, so their rows count as errors, "+
				"and in no measure of its probabilities: %s\n", abridge(unknown, 12))
		}
		var ranks importance
		if e.Importance {
			if ranks, err = v.sample.importance(ctx, c, m, e.Workers); err != nil {
				return err
			}
		}
		result := v.result(ranks)
		if e.JSON {
			return json.NewEncoder(c.out).Encode(result)
		}
		_, err = fmt.Fprint(c.out, result, ranks.table())
		return err
	}
}

// An evaluator compares a model's results with the labels, block by block.
type evaluator[T kernel.Float] struct {
	m         *model.Model[T]
	rows      int // with a weight above 0; the others count in nothing
	counter   *confusionCounter
	residuals residuals
	sample    *reservoir[T] // or nil
}

func (v *evaluator[T]) add(t *dataset.Table[T], r *results[T]) (err error) {
	var targets []float64
	if v.m.Regresses() {
		if targets, err = t.Targets(); err != nil {
			return err
		}
	}
	for i := range t.Rows.Rows {
		e := example[T]{x: t.Rows.Row(i), weight: 1}
		if t.Weights != nil {
			if e.weight = t.Weights[i]; e.weight == 0 {
				continue
			}
		}
		if v.rows++; v.m.Regresses() {
			e.target = targets[i]
			v.residuals.add(e.target, r.values[i], e.weight)
		} else {
			if e.class, err = v.counter.find(t.Labels[i]); err != nil {
				return err
			}
			if v.counter.add(e.class, v.counter.class[r.labels[i]], e.weight); e.class >= v.counter.known {
				continue
			}
			if err := v.addProbabilities(e, r.probabilities.Row(i)); err != nil {
				return err
			}
		}
		if v.sample != nil {
			v.sample.add(e)
		}
	}
	return nil
}

// addProbabilities ranks the rows of two classes by their log odds, which unlike p do not round to 1.
// Past ±80 the lesser probability may round to 0 as well, so those rows go by their scores.
func (v *evaluator[T]) addProbabilities(e example[T], p []T) (err error) {
	if v.counter.logLoss.add(measure.LogLoss(float64(p[e.class])), e.weight); len(p) != 2 {
		return nil
	}
	const most = 80
	odds := math.Log(float64(p[1]) / float64(p[0]))
	if math.Abs(odds) > most {
		var scores [2]T
		_, err = v.m.Scores(scores[:], e.x)
		odds = math.Copysign(most+math.Abs(float64(scores[1])-float64(scores[0])), odds)
	}
	v.counter.ranked = append(v.counter.ranked, measure.Ranked{Score: odds, Weight: e.weight, Positive: e.class == 1})
	return err
}

// result returns the measures as text, or in JSON as one object with the ranks of the columns.
func (v *evaluator[T]) result(ranks importance) fmt.Stringer {
	if v.m.Regresses() {
		return struct {
			accuracy
			importance
		}{v.residuals.accuracy(), ranks}
	}
	return struct {
		evaluation
		importance
	}{v.counter.evaluation(), ranks}
}
