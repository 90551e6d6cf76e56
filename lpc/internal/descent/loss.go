package descent

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/calibrate"
)

// A Loss says how wrong the scores of some examples are. It is all that a solver
// knows of what it learns.
type Loss[T kernel.Float] struct {
	outputs   int     // the scores of an example
	rateScale float64 // the factor on the learning rates of a Run
	visits    []int32 // how often an epoch should visit each example
	// gradient replaces the scores of an example by the loss's gradient with respect to them, for one visit.
	gradient func(scores []T, example int)
}

// Smoothing is the smoothing of [Softmax] that suits a [Run].
const Smoothing = 0.06

// splitWeights visits a heavy example more often, and gives it less weight each time. That is the same
// loss, with less noise in a batch. It takes a weight for each example, and the least number of visits to it.
// The weights of all the visits average 1 over the examples.
func splitWeights(weights []float64, least func(example int) int) (visits []int32, perVisit []float64) {
	n, total := float64(len(weights)), fp.Sum(weights)
	for i, weight := range weights {
		weight *= n / total
		times := max(1, math.Round(weight), float64(least(i)))
		visits, perVisit = append(visits, int32(times)), append(perVisit, weight/times)
	}
	return visits, perVisit
}

// Softmax returns the cross-entropy for labels that count from 0, with a weight for each example.
// A share of each label, the smoothing, is spread over the classes by their total
// weights, so that no score has to grow without bound. A rare class's labels are smoothed
// less, or its scores would stop so low that the boundary ran close to its rows. They are also
// visited so often that most batches hold some.
func Softmax[T kernel.Float](labels []int, classes int, weights []float64, smoothing float64) Loss[T] {
	counts, shares, total := make([]int, classes), make([]float64, classes), fp.Sum(weights)
	for i, class := range labels {
		counts[class]++
		shares[class] += weights[i] / total
	}
	visits, weights := splitWeights(weights, func(i int) int { return len(labels) / 20 / classes / counts[labels[i]] })
	spread, smoothed := make([]T, classes), make([]T, classes)
	for class, share := range shares {
		spread[class], smoothed[class] = T(share), T(smoothing*min(1, math.Pow(4*share*float64(classes), 2)))
	}
	return Loss[T]{outputs: classes, rateScale: 1, visits: visits, gradient: func(scores []T, example int) {
		label := labels[example]
		calibrate.QuickSoftmax(scores)
		weight, smoothing := T(weights[example]), smoothed[label]
		scores[label] -= 1 - smoothing
		for class, share := range spread {
			scores[class] = (scores[class] - smoothing*share) * weight
		}
	}}
}

// A Slope is that of a loss for targets of about unit spread: the residual over a width, held
// between two limits.
type Slope struct{ Width, Least, Most float64 }

// SlopeFor returns the slope of half the squared residual r if the quantile is 0, which estimates the
// mean. For a quantile q it is that of the pinball loss, 2·max(−q·r, (1 − q)·r), with its corner
// rounded so that the slope is continuous.
func SlopeFor(quantile float64) Slope {
	if quantile == 0 {
		return Slope{Width: 1, Least: math.Inf(-1), Most: math.Inf(1)}
	}
	const corner = 0.002 // its width, in deviations of the targets
	return Slope{Width: corner, Least: -2 * quantile, Most: 2 * (1 - quantile)}
}

// Regression returns the loss of [SlopeFor], with a weight for each example.
func Regression[T kernel.Float](targets, weights []float64, quantile float64) Loss[T] {
	const rateScale = 0.45 // a number must be met more exactly than a class
	s := SlopeFor(quantile)
	visits, weights := splitWeights(weights, func(int) int { return 1 })
	return Loss[T]{outputs: 1, rateScale: rateScale, visits: visits, gradient: func(scores []T, example int) {
		slope := (float64(scores[0]) - targets[example]) / s.Width
		scores[0] = T(weights[example] * min(max(slope, s.Least), s.Most))
	}}
}
