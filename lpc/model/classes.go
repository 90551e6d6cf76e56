package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
)

// classes is the task of predicting labels.
type classes[T kernel.Float] struct {
	labels  []string  // of each class
	of      []int     // each row
	weights []float64 // of each class
	// logPriors has the logarithm of each class's total weight, less their mean.
	logPriors []T
}

func newClasses[T kernel.Float](labels []string, rows int, opt Options) (classes[T], error) {
	if len(labels) != rows {
		return classes[T]{}, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(labels), rows)
	}
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	c := classes[T]{labels: slices.SortedFunc(maps.Keys(counts), compareLabels), of: make([]int, len(labels))}
	if len(c.labels) < 2 {
		return c, fmt.Errorf("%w: every row has the label %q, and a classifier needs two", lpc.ErrShape, c.labels[0])
	}
	if err := checkLabels(c.labels, rows); err != nil {
		return c, err
	}
	for _, label := range slices.Sorted(maps.Keys(opt.ClassWeights)) {
		if counts[label] == 0 {
			return c, fmt.Errorf("%w: there is a class weight for %q, but no row has that label", lpc.ErrSetting, label)
		}
	}
	number := make(map[string]int, len(c.labels))
	for class, label := range c.labels {
		weight, given := opt.ClassWeights[label]
		if !given {
			weight = 1
		}
		if opt.Balanced {
			weight *= float64(len(labels)) / float64(len(c.labels)) / float64(counts[label])
		}
		number[label], c.weights = class, append(c.weights, weight)
		c.logPriors = append(c.logPriors, T(math.Log(weight*float64(counts[label]))))
	}
	kernel.Rescale(c.logPriors, c.logPriors, fp.Sum(c.logPriors)/T(len(c.labels)), 1)
	for i, label := range labels {
		c.of[i] = number[label]
	}
	return c, llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights}.Check()
}

func (c classes[T]) outputs() int  { return len(c.labels) }
func (c classes[T]) groups() []int { return c.of }

func (classes[T]) noises() [3]float64 { return [3]float64{0.2, 0.5, 1} }

func (c classes[T]) subset(rows []int) task[T] {
	c.of = pick(c.of, rows)
	return c
}

func (c classes[T]) loss(smoothing float64) descent.Loss[T] {
	return descent.Softmax[T](c.of, c.weights, smoothing)
}

// conclude reports on each class, and calibrates the head. The trial's calibration is only a
// start, since the scores of a rare class have shifted in training on all the rows.
func (c classes[T]) conclude(ctx context.Context, o *outcome[T], r *Report) (err error) {
	r.Classes = make([]ClassReport, len(c.labels))
	sizes, own := make([]int, len(c.labels)), make([]float64, len(c.labels))
	for _, class := range c.of {
		sizes[class]++
	}
	for i, class := range pick(c.of, o.held) {
		if sizes[class] > 1 { // a lone row tests nothing, since the trial never learnt its class
			r.Classes[class].HeldOutRows++
			r.Classes[class].Recall += 1 - o.trial.Errors[i]
			own[class] += o.trial.Probabilities[i]
		}
	}
	for class, label := range c.labels {
		held := float64(max(r.Classes[class].HeldOutRows, 1))
		r.Classes[class].Label = label
		r.Classes[class].Recall /= held
		own[class] /= held
	}
	intercepts := blas.Convert[T](blas.RowVector(o.trial.Intercepts)).Data
	if o.scores.Rows > 0 {
		if err := calibrate.MatchShares(ctx, intercepts, o.trial.Temperature, o.scores, c.of, c.weights, own); err != nil {
			return err
		}
	}
	o.parts.Labels = c.labels
	o.parts.Head, err = calibrated(o.parts, o.trial.Temperature, intercepts)
	return err
}

// calibrated returns a model's head with a temperature, and with an intercept added to each score.
func calibrated[T kernel.Float](p modelfile.Parts[T], temperature float64, intercepts []T) (*llsvm.Classifier[T], error) {
	weights, anchors, classes := p.Head.Weights().Clone(), p.Coder.Anchors().Rows, len(intercepts)
	// Where Σγ = 1 every anchor's bias takes it. Otherwise the function that all codes add does.
	biased := weights
	if !p.Coder.SumsToOne() {
		all := blas.NewMatrix[T]((anchors+1)*classes, weights.Cols)
		copy(all.Data, weights.Data)
		weights, biased = all, all.Slice(anchors*classes, all.Rows)
	}
	for i := range biased.Rows {
		biased.Row(i)[biased.Cols-1] += intercepts[i%classes]
	}
	head, err := llsvm.New(weights, anchors, classes)
	if err != nil {
		return nil, err
	}
	return head.WithTemperature(temperature)
}

func (c classes[T]) examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options) {
	return llsvm.Examples[T]{Rows: rows, Labels: c.of}, llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights}
}

// judge gives as the loss the error rate plus the Brier score of the calibrated
// probabilities, which can tell settings apart on far fewer rows.
func (c classes[T]) judge(scores blas.Matrix[T]) trial {
	temperature, intercepts := calibrate.Platt(scores, c.of, c.weights, c.logPriors)
	t := trial{Temperature: temperature, Intercepts: blas.Convert[float64](blas.RowVector(intercepts)).Data}
	var total float64
	for _, class := range c.of {
		total += c.weights[class]
	}
	for i, class := range c.of {
		p, share, wrong := scores.Row(i), c.weights[class]/total, 0.0
		kernel.Axpy(p, 1, intercepts)
		if calibrate.Softmax(p, p, temperature) != class {
			wrong = 1
		}
		t.Errors, t.Probabilities = append(t.Errors, wrong), append(t.Probabilities, float64(p[class]))
		p[class]--
		loss := share * (wrong + float64(kernel.Dot(p, p)))
		t.Error, t.Loss, t.Losses = t.Error+share*wrong, t.Loss+loss, append(t.Losses, loss*float64(len(c.of)))
	}
	return t
}

// checkLabels refuses sorted, distinct labels that are unlikely to be classes.
func checkLabels(labels []string, rows int) error {
	fractions, previous := 0, math.NaN()
	// Codes such as 007 and 7, or versions such as 1.1 and 1.10, may well differ.
	padded := regexp.MustCompile(`^[-+]?0\d`).MatchString
	for i, label := range labels {
		v, err := strconv.ParseFloat(label, 64)
		switch {
		case err != nil || padded(label) || math.Abs(v) > 1<<53:
			v = math.NaN()
		case v != math.Trunc(v):
			fractions++
		case v == previous:
			return fmt.Errorf("%w: the labels %q and %q are one number; spell them alike, or rename one", lpc.ErrShape, labels[i-1], label)
		}
		previous = v
	}
	if n := len(labels); 10*n > 9*rows && (fractions > 20 || n > 1000) {
		return fmt.Errorf("%w: %d different labels in %d rows, such as %q, look like measurements or names of rows; check the label column, or predict numbers (--task regress, Data.Targets)",
			lpc.ErrShape, n, rows, labels[n/2])
	}
	return nil
}

// compareLabels is the order of [Model.Labels]: numbers by value, and then
// words by their bytes.
func compareLabels(a, b string) int {
	rank := func(label string) float64 {
		if v, err := strconv.ParseFloat(label, 64); err == nil && !math.IsNaN(v) {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
