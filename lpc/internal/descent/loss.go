package descent

import (
	"math"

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

// softmax is the cross-entropy between the softmax of the scores and the labels.
type softmax[T kernel.Float] struct {
	labels    []int
	weights   []T   // of one visit to a row of each class
	visits    []int // to a row of each class
	smoothing []T   // of each class's labels
	spread    []T   // each class's part of that
}

// Softmax returns the loss for labels that count from 0, with a weight for each class.
// A share of each label, the smoothing, is spread over the classes by their total
// weights, so that no score has to grow without bound. A rare class's labels are smoothed
// less, or its scores would stop so low that the boundary ran close to its rows.
//
// Rows of a heavy or rare class are visited more often and weigh less each time. That
// is the same loss, but most batches then hold some of them.
func Softmax[T kernel.Float](labels []int, weights []float64, smoothing float64) Loss[T] {
	counts, rows := make([]float64, len(weights)), float64(len(labels))
	for _, class := range labels {
		counts[class]++
	}
	total := kernel.Dot(counts, weights)
	s := &softmax[T]{labels: labels}
	for class, weight := range weights {
		weight *= rows / total
		visits := max(1, math.Round(weight), math.Floor(rows/float64(20*len(weights))/max(counts[class], 1)))
		visits = min(visits, max(rows, 1))
		s.weights, s.visits = append(s.weights, T(weight/visits)), append(s.visits, int(visits))
		share := weight * counts[class] / rows
		s.spread = append(s.spread, T(share))
		s.smoothing = append(s.smoothing, T(smoothing*min(1, math.Pow(4*share*float64(len(weights)), 2))))
	}
	return s
}

func (s *softmax[T]) Outputs() int           { return len(s.weights) }
func (s *softmax[T]) RateScale() float64     { return 1 }
func (s *softmax[T]) Visits(example int) int { return s.visits[s.labels[example]] }

func (s *softmax[T]) Gradient(scores []T, example int) {
	label := s.labels[example]
	calibrate.QuickSoftmax(scores)
	weight, smoothing := s.weights[label], s.smoothing[label]
	scores[label] -= 1 - smoothing
	for class, share := range s.spread {
		scores[class] = (scores[class] - smoothing*share) * weight
	}
}

// A Regression is the loss for targets of about unit spread. Its slope is the residual over a
// width, held between two limits.
type Regression[T kernel.Float] struct {
	Targets     []float64
	Width       float64
	Least, Most float64
}

// NewRegression returns half the squared residual r if the quantile is 0, which estimates the
// mean. For a quantile q it returns the pinball loss, 2·max(−q·r, (1 − q)·r), with its corner
// rounded so that its slope is continuous.
func NewRegression[T kernel.Float](targets []float64, quantile float64) Regression[T] {
	if quantile == 0 {
		return Regression[T]{Targets: targets, Width: 1, Least: math.Inf(-1), Most: math.Inf(1)}
	}
	const corner = 0.002 // its width, in deviations of the targets
	return Regression[T]{Targets: targets, Width: corner, Least: -2 * quantile, Most: 2 * (1 - quantile)}
}

// Outputs implements [Loss].
func (Regression[T]) Outputs() int { return 1 }

// RateScale implements [Loss]. A number must be met more exactly than a class.
func (Regression[T]) RateScale() float64 { return 0.45 }

// Visits implements [Loss].
func (Regression[T]) Visits(int) int { return 1 }

// Gradient implements [Loss].
func (r Regression[T]) Gradient(scores []T, example int) {
	scores[0] = T(min(max((float64(scores[0])-r.Targets[example])/r.Width, r.Least), r.Most))
}
