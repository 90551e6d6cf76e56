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
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/measure"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/model/spec"
)

// newClassification returns the task of predicting labels.
func newClassification[T kernel.Float](ex examples[T], opt spec.Options) (t task[T], err error) {
	if t.labels, t.strata, err = classesOf(ex.Labels, ex.known, ex.given); err != nil {
		return t, err
	}
	t.outputs, t.noises, t.sizes = len(t.labels), [3]float64{0.2, 0.5, 1}, make([]int, len(t.labels))
	totals, weights := make([]float64, t.outputs), slices.Repeat([]float64{1}, t.outputs)
	for i, class := range t.strata[:ex.known] {
		t.sizes[class]++
		totals[class] += ex.Weights[i]
	}
	for _, label := range slices.Sorted(maps.Keys(opt.ClassWeights)) {
		class, found := slices.BinarySearchFunc(t.labels, label, compareLabels)
		if !found {
			return t, fmt.Errorf("%w: there is a class weight for %q, but no row has that label", lpc.ErrSetting, label)
		}
		weights[class] = opt.ClassWeights[label]
	}
	if err := (llsvm.Options{Classes: t.outputs, ClassWeights: weights}).Check(); err != nil {
		return t, err
	}
	for class, total := range totals {
		if opt.Balanced {
			weights[class] *= float64(ex.known) / float64(t.outputs) / total
		}
		t.logPriors = append(t.logPriors, T(math.Log(weights[class]*total)))
	}
	kernel.Rescale(t.logPriors, t.logPriors, fp.Sum(t.logPriors)/T(t.outputs), 1)
	for i, class := range t.strata {
		t.weights = append(t.weights, ex.Weights[i]*weights[class])
	}
	return t, nil
}

// classesOf returns in order the different ones among the first known labels, which stand for
// a number of rows, and the class of every label.
func classesOf(labels []string, known, rows int) (distinct []string, classes []int, err error) {
	number := map[string]int{}
	for _, label := range labels[:known] {
		number[label] = 0
	}
	if distinct = slices.SortedFunc(maps.Keys(number), compareLabels); len(distinct) < 2 {
		return nil, nil, fmt.Errorf("%w: every row has the label %q, and a classifier needs two",
			lpc.ErrShape, labels[0])
	}
	for class, label := range distinct {
		number[label] = class
	}
	for i, label := range labels {
		class, found := number[label]
		if !found {
			err := fmt.Errorf("its label %q is %w: no row to learn from has it", label, lpc.ErrRange)
			return nil, nil, check.InRow(i, err)
		}
		classes = append(classes, class)
	}
	return distinct, classes, checkLabels(distinct, rows)
}

// classLoss is the log loss, but n rows cannot show that a probability is below about 1/n.
func (t *task[T]) classLoss(scores blas.Matrix[T]) float64 {
	p, doubt := make([]T, t.outputs), 1/float64(len(t.strata)+2)/float64(t.outputs)
	return t.mean(func(i int) float64 {
		copy(p, scores.Row(i))
		calibrate.QuickSoftmax(p)
		return -math.Log((float64(p[t.strata[i]]) + doubt) / (1 + doubt))
	})
}

// eachRow passes on each row's class and weight, and what calibrated scores make of it: the
// likeliest class, and the probability of its own.
func (t task[T]) eachRow(scores blas.Matrix[T], use func(class, best int, weight, own float64)) {
	p := make([]T, t.outputs)
	for i, class := range t.strata {
		best := calibrate.Softmax(p, scores.Row(i), 1)
		use(class, best, t.weights[i], float64(p[class]))
	}
}

func (t task[T]) reportClasses(r *spec.Report, scores blas.Matrix[T]) {
	r.Classes = make([]spec.ClassReport, t.outputs)
	total, totals := fp.Sum(t.weights), make([]float64, t.outputs)
	t.eachRow(scores, func(class, best int, weight, own float64) {
		r.HeldOutLogLoss += weight / total * measure.LogLoss(own)
		if best != class {
			r.HeldOutError += weight / total
		}
		// The only row of a class tests nothing, if the trial never learnt that class.
		if c := &r.Classes[class]; t.sizes[class] > 1 || r.HoldOut == spec.ValidationRows {
			c.HeldOutRows++
			if totals[class] += weight; best == class {
				c.Recall += weight
			}
		}
	})
	for class, label := range t.labels {
		r.Classes[class].Label = label
		r.Classes[class].Recall /= cmp.Or(totals[class], 1)
	}
	for class := 0; t.outputs == 2 && class < 2; class++ {
		rows := make([]measure.Ranked, len(t.strata))
		for i := range rows {
			score := float64(scores.Row(i)[class] - scores.Row(i)[1-class])
			rows[i] = measure.Ranked{Score: score, Weight: t.weights[i], Positive: t.strata[i] == class}
		}
		r.HeldOutAUC, r.Classes[class].AveragePrecision, _ = measure.Ranking(rows)
	}
}

// calibrateClasses adjusts the intercepts for the finished model's scores. Those of its trial are
// only a start, since the scores of a rare class have shifted in training on all the rows.
func (t task[T]) calibrateClasses(
	ctx context.Context, intercepts []T, scores blas.Matrix[T], heldOut task[T], result trial[T],
) error {
	held, totals := make([]float64, t.outputs), make([]float64, t.outputs)
	heldOut.eachRow(result.scores, func(class, _ int, weight, own float64) {
		totals[class] += weight
		held[class] += (own - held[class]) * weight / totals[class]
	})
	return calibrate.MatchShares(ctx, intercepts, result.temperature, scores, t.strata, t.weights, held)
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
