package train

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
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
)

// classification is the task of predicting labels.
type classification[T kernel.Float] struct {
	labels  []string  // of each class
	classes []int     // of each row
	weights []float64 // of each class
	// logPriors has the logarithm of each class's total weight, less their mean.
	logPriors []T
}

func newClassification[T kernel.Float](labels []string, rows int, opt spec.Options) (classification[T], error) {
	if len(labels) != rows {
		return classification[T]{}, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(labels), rows)
	}
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	c := classification[T]{labels: slices.SortedFunc(maps.Keys(counts), compareLabels)}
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
	kernel.Rescale(c.logPriors, c.logPriors, kernel.Sum(c.logPriors)/T(len(c.labels)), 1)
	for _, label := range labels {
		c.classes = append(c.classes, number[label])
	}
	return c, llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights}.Check()
}

func (c classification[T]) outputs() int  { return len(c.labels) }
func (c classification[T]) strata() []int { return c.classes }

func (classification[T]) noises() [3]float64 { return [3]float64{0.2, 0.5, 1} }

func (c classification[T]) subset(rows []int) task[T] {
	c.classes = pick(c.classes, rows)
	return c
}

func (c classification[T]) loss(smoothing float64) descent.Loss[T] {
	return descent.Softmax[T](c.classes, c.weights, smoothing)
}

// calibrate also reports on each class. The trial's calibration is only a
// start, since the scores of a rare class have shifted in training on all the rows.
func (c classification[T]) calibrate(ctx context.Context, o *outcome[T], r *spec.Report) (err error) {
	r.Classes = make([]spec.ClassReport, len(c.labels))
	sizes, own := make([]int, len(c.labels)), make([]float64, len(c.labels))
	for _, class := range c.classes {
		sizes[class]++
	}
	for i, class := range pick(c.classes, o.trial.rows) {
		if sizes[class] > 1 { // the only row of a class tests nothing, since the trial never learnt that class
			r.Classes[class].HeldOutRows++
			r.Classes[class].Recall += 1 - o.trial.wrong[i]
			own[class] += o.trial.probabilities[i]
		}
	}
	for class, label := range c.labels {
		held := float64(max(r.Classes[class].HeldOutRows, 1))
		r.Classes[class].Label = label
		r.Classes[class].Recall /= held
		own[class] /= held
	}
	intercepts := blas.Convert[T](blas.RowVector(o.trial.intercepts)).Data
	if o.scores.Rows > 0 {
		err := calibrate.MatchShares(ctx, intercepts, o.trial.temperature, o.scores, c.classes, c.weights, own)
		if err != nil {
			return err
		}
	}
	o.Labels = c.labels
	if o.Head, err = withIntercepts(o.Parts, intercepts); err == nil {
		o.Head, err = o.Head.WithTemperature(o.trial.temperature)
	}
	return err
}

// withIntercepts returns a model's head with an intercept added to each score.
func withIntercepts[T kernel.Float](p modelfile.Parts[T], intercepts []T) (*llsvm.Classifier[T], error) {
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
	return llsvm.New(weights, anchors, classes)
}

func (c classification[T]) examples(rows blas.Matrix[T]) (llsvm.Examples[T], llsvm.Options) {
	options := llsvm.Options{Classes: len(c.labels), ClassWeights: c.weights}
	return llsvm.Examples[T]{Rows: rows, Labels: c.classes}, options
}

// evaluate gives as the loss the error rate plus the Brier score of the calibrated
// probabilities, which can tell settings apart on far fewer rows.
func (c classification[T]) evaluate(scores blas.Matrix[T]) trial {
	temperature, intercepts := calibrate.Platt(scores, c.classes, c.weights, c.logPriors)
	t := trial{temperature: temperature, intercepts: blas.Convert[float64](blas.RowVector(intercepts)).Data}
	var total float64
	for _, class := range c.classes {
		total += c.weights[class]
	}
	for i, class := range c.classes {
		p, share, wrong := scores.Row(i), c.weights[class]/total, 0.0
		kernel.Axpy(p, 1, intercepts)
		if calibrate.Softmax(p, p, temperature) != class {
			wrong = 1
		}
		t.wrong, t.probabilities = append(t.wrong, wrong), append(t.probabilities, float64(p[class]))
		p[class]--
		loss := share * (wrong + float64(kernel.Dot(p, p)))
		t.reported += share * wrong
		t.loss += loss
		t.losses = append(t.losses, loss*float64(len(c.classes)))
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
	const manyFractions, manyLabels = 20, 1000 // when nine rows in ten have a label of their own
	if n := len(labels); 10*n > 9*rows && (fractions > manyFractions || n > manyLabels) {
		return fmt.Errorf("%w: %d different labels in %d rows, such as %q, look like measurements or names of rows; check the label column, or predict numbers (Data.Targets)",
			lpc.ErrShape, n, rows, labels[n/2])
	}
	return nil
}

// compareLabels is the order of a model's labels: numbers by value, and then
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
