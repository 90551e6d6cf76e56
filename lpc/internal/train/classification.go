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
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
)

// newClassification returns the task of predicting labels.
func newClassification[T kernel.Float](labels []string, rows int, opt spec.Options) (task[T], error) {
	if len(labels) != rows {
		return task[T]{}, fmt.Errorf("%w: %d labels for %d rows", lpc.ErrShape, len(labels), rows)
	}
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	t := task[T]{labels: slices.SortedFunc(maps.Keys(counts), compareLabels)}
	t.outputs, t.noises = len(t.labels), [3]float64{0.2, 0.5, 1}
	if len(t.labels) < 2 {
		return t, fmt.Errorf("%w: every row has the label %q, and a classifier needs two", lpc.ErrShape, t.labels[0])
	}
	if err := checkLabels(t.labels, rows); err != nil {
		return t, err
	}
	for _, label := range slices.Sorted(maps.Keys(opt.ClassWeights)) {
		if counts[label] == 0 {
			return t, fmt.Errorf("%w: there is a class weight for %q, but no row has that label", lpc.ErrSetting, label)
		}
	}
	number := make(map[string]int, len(t.labels))
	for class, label := range t.labels {
		weight, given := opt.ClassWeights[label]
		if !given {
			weight = 1
		}
		if opt.Balanced {
			weight *= float64(len(labels)) / float64(len(t.labels)) / float64(counts[label])
		}
		number[label], t.weights = class, append(t.weights, weight)
		t.logPriors = append(t.logPriors, T(math.Log(weight*float64(counts[label]))))
	}
	kernel.Rescale(t.logPriors, t.logPriors, fp.Sum(t.logPriors)/T(len(t.labels)), 1)
	for _, label := range labels {
		t.strata = append(t.strata, number[label])
	}
	return t, llsvm.Options{Classes: len(t.labels), ClassWeights: t.weights}.Check()
}

// calibrateClasses calibrates the head, and reports on each class. The trial's calibration is
// only a start, since the scores of a rare class have shifted in training on all the rows.
func (t task[T]) calibrateClasses(ctx context.Context, o *outcome[T], r *spec.Report) (err error) {
	r.Classes = make([]spec.ClassReport, len(t.labels))
	sizes, own := make([]int, len(t.labels)), make([]float64, len(t.labels))
	for _, class := range t.strata {
		sizes[class]++
	}
	for i, class := range sample.Pick(t.strata, o.trial.rows) {
		if sizes[class] > 1 { // the only row of a class tests nothing, since the trial never learnt that class
			r.Classes[class].HeldOutRows++
			r.Classes[class].Recall += 1 - o.trial.wrong[i]
			own[class] += o.trial.probabilities[i]
		}
	}
	for class, label := range t.labels {
		held := float64(max(r.Classes[class].HeldOutRows, 1))
		r.Classes[class].Label = label
		r.Classes[class].Recall /= held
		own[class] /= held
	}
	intercepts := blas.Convert[T](blas.RowVector(o.trial.intercepts)).Data
	if o.scores.Rows > 0 {
		err := calibrate.MatchShares(ctx, intercepts, o.trial.temperature, o.scores, t.strata, t.weights, own)
		if err != nil {
			return err
		}
	}
	o.Labels = t.labels
	if o.Head, err = withIntercepts(o.Member, intercepts); err == nil {
		o.Head, err = o.Head.WithTemperature(o.trial.temperature)
	}
	return err
}

// withIntercepts returns a model's head with an intercept added to each score.
func withIntercepts[T kernel.Float](p modelfile.Member[T], intercepts []T) (*llsvm.Classifier[T], error) {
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

// evaluateClasses gives as the loss the error rate plus the Brier score of the calibrated
// probabilities, which can tell settings apart on far fewer rows.
func (t task[T]) evaluateClasses(scores blas.Matrix[T]) trial {
	temperature, intercepts := calibrate.Platt(scores, t.strata, t.weights, t.logPriors)
	result := trial{temperature: temperature, intercepts: blas.Convert[float64](blas.RowVector(intercepts)).Data}
	var total float64
	for _, class := range t.strata {
		total += t.weights[class]
	}
	for i, class := range t.strata {
		p, share, wrong := scores.Row(i), t.weights[class]/total, 0.0
		kernel.Axpy(p, 1, intercepts)
		if calibrate.Softmax(p, p, temperature) != class {
			wrong = 1
		}
		result.wrong = append(result.wrong, wrong)
		result.probabilities = append(result.probabilities, float64(p[class]))
		p[class]--
		loss := share * (wrong + float64(kernel.Dot(p, p)))
		result.reported += share * wrong
		result.loss += loss
		result.losses = append(result.losses, loss*float64(len(t.strata)))
	}
	return result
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
			return fmt.Errorf("%w: the labels %q and %q are one number; spell them alike, or rename one",
				lpc.ErrShape, labels[i-1], label)
		}
		previous = v
	}
	const manyFractions, manyLabels = 20, 1000 // when nine rows in ten have a label of their own
	if n := len(labels); 10*n > 9*rows && (fractions > manyFractions || n > manyLabels) {
		return fmt.Errorf("%w: %d different labels in %d rows, such as %q, look like measurements or names of rows; "+
			"check the label column, or predict numbers (Data.Targets)", lpc.ErrShape, n, rows, labels[n/2])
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
