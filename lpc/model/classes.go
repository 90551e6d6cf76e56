package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/descent"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// classes is the task of predicting labels.
type classes[T kernel.Float] struct {
	labels  []string  // of each class
	of      []int     // each row
	weights []float64 // of each class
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
	}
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

func (c classes[T]) train(data features[T], learn func(features[T], task[T]) (outcome[T], error)) (task[T], outcome[T], error) {
	o, err := learn(data, c)
	return c, o, err
}

func (c classes[T]) conclude(o *outcome[T], r *Report) (err error) {
	right := make([]float64, len(c.labels))
	r.Classes = make([]ClassReport, len(c.labels))
	sizes := make([]int, len(c.labels))
	for _, class := range c.of {
		sizes[class]++
	}
	for i, class := range pick(c.of, o.held) {
		if sizes[class] > 1 { // a lone row tests nothing, since the trial never learnt its class
			r.Classes[class].HeldOutRows++
			right[class] += 1 - o.trial.Errors[i]
		}
	}
	for class, label := range c.labels {
		r.Classes[class].Label, r.Classes[class].Recall = label, right[class]/float64(max(r.Classes[class].HeldOutRows, 1))
	}
	o.parts.Labels = c.labels
	o.parts.Head, err = o.parts.Head.WithTemperature(o.trial.Temperature)
	return err
}

func (c classes[T]) examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options) {
	return llsvm.Examples[T]{Rows: rows, Labels: c.of}, llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights}
}

// judge gives as the loss the error rate plus the Brier score of the calibrated
// probabilities, which can tell settings apart on far fewer rows.
func (c classes[T]) judge(scores blas.Matrix[T]) trial {
	t := trial{Temperature: llsvm.Calibrate(scores, c.of, c.weights)}
	var total float64
	for _, class := range c.of {
		total += c.weights[class]
	}
	for i, class := range c.of {
		p, share, wrong := scores.Row(i), c.weights[class]/total, 0.0
		if kernel.Softmax(p, p, t.Temperature) != class {
			wrong = 1
		}
		p[class]--
		loss := share * (wrong + float64(kernel.Dot(p, p)))
		t.Error, t.Loss, t.Losses = t.Error+share*wrong, t.Loss+loss, append(t.Losses, loss*float64(len(c.of)))
		t.Errors = append(t.Errors, wrong)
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
