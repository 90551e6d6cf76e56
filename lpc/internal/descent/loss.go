package descent

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/calibrate"
)

// A Loss says how wrong the scores of some examples are. It is all that a solver
// knows of what it learns.
type Loss[T kernel.Float] interface {
	// Outputs returns the number of scores for an example.
	Outputs() int
	// Gradient replaces the scores of an example by the loss's gradient with respect to them.
	Gradient(scores []T, example int)
	// Visits returns how often an epoch should visit an example.
	Visits(example int) int
	// RateScale returns the factor on the learning rates of a [Run].
	RateScale() float64
}

// Smoothing is the smoothing of [Softmax] that suits a [Run].
const Smoothing = 0.06

// A weighting visits a heavy example more often, and gives it less weight each time. That is
// the same loss, with less noise in a batch.
type weighting struct {
	visits  []int32
	weights []float64 // of one visit; they average 1 over the examples
}

// newWeighting takes a weight for each example, and the least number of visits to it.
func newWeighting(weights []float64, least func(example int) float64) (w weighting) {
	n, total := float64(len(weights)), fp.Sum(weights)
	for i, weight := range weights {
		weight *= n / total
		visits := max(1, math.Round(weight), least(i))
		w.visits, w.weights = append(w.visits, int32(visits)), append(w.weights, weight/visits)
	}
	return w
}

// Visits implements [Loss].
func (w *weighting) Visits(example int) int { return int(w.visits[example]) }

// softmax is the cross-entropy between the softmax of the scores and the labels.
type softmax[T kernel.Float] struct {
	weighting
	labels    []int
	smoothing []T // of each class's labels
	spread    []T // each class's part of that
}

// Softmax returns the loss for labels that count from 0, with a weight for each example.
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
	s := &softmax[T]{labels: labels}
	s.weighting = newWeighting(weights, func(i int) float64 { return float64(len(labels) / 20 / classes / counts[labels[i]]) })
	for _, share := range shares {
		s.spread = append(s.spread, T(share))
		s.smoothing = append(s.smoothing, T(smoothing*min(1, math.Pow(4*share*float64(classes), 2))))
	}
	return s
}

func (s *softmax[T]) Outputs() int       { return len(s.spread) }
func (s *softmax[T]) RateScale() float64 { return 1 }

func (s *softmax[T]) Gradient(scores []T, example int) {
	label := s.labels[example]
	calibrate.QuickSoftmax(scores)
	weight, smoothing := T(s.weights[example]), s.smoothing[label]
	scores[label] -= 1 - smoothing
	for class, share := range s.spread {
		scores[class] = (scores[class] - smoothing*share) * weight
	}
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

type regression[T kernel.Float] struct {
	weighting
	Slope
	targets []float64
}

// Regression returns the loss of [SlopeFor], with a weight for each example.
func Regression[T kernel.Float](targets, weights []float64, quantile float64) Loss[T] {
	return &regression[T]{newWeighting(weights, func(int) float64 { return 1 }), SlopeFor(quantile), targets}
}

func (*regression[T]) Outputs() int { return 1 }

// A number must be met more exactly than a class.
func (*regression[T]) RateScale() float64 { return 0.45 }

func (r *regression[T]) Gradient(scores []T, example int) {
	slope := (float64(scores[0]) - r.targets[example]) / r.Width
	scores[0] = T(r.weights[example] * min(max(slope, r.Least), r.Most))
}
