package model

import (
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// A holdout tries settings by training on some rows and scoring others.
type holdout[T kernel.Float] struct {
	data    Data[T]
	classes classes
	options Options
	folds   []fold
}

// size returns the number of rows held out.
func (h *holdout[T]) size() (rows int) {
	for _, f := range h.folds {
		rows += len(f.test)
	}
	return rows
}

// A trial is how some settings did.
type trial struct {
	Settings
	params scheme.Params // with the defaults that the first fold got
	// The loss is the error rate plus the Brier score of the calibrated
	// probabilities, which can tell settings apart on far fewer rows.
	loss, errorRate, temperature float64
	losses                       []float64 // of each row held out; their mean is the loss
	unfinished                   bool      // the solver ran out of epochs
}

// try returns the trial of the settings. If they lack a cost that their solver
// needs, it tries ascending ones until they stop helping.
func (h *holdout[T]) try(ctx context.Context, s Settings, workers int) (best trial, err error) {
	learners := make([]*learner[T], len(h.folds))
	err = h.eachFold(ctx, workers, func(i int, f fold) (err error) {
		learners[i], err = h.newLearner(ctx, f, s, max(1, workers/len(h.folds)))
		return renumber(err, f.train)
	})
	if err != nil {
		return trial{}, err
	}
	if s.Cost != 0 || s.Solver == Softmax {
		return h.score(ctx, learners, s, workers)
	}
	patience := 1
	s.Cost = 4
	if h.data.Rows.Rows < 5000 { // trials are noisier, and cheaper
		patience, s.Cost = 2, 0.25
	}
	for failures := 0; failures < patience && s.Cost < 1e5; s.Cost *= 4 {
		t, err := h.score(ctx, learners, s, workers)
		if err != nil {
			return trial{}, err
		}
		if failures++; t.beats(best, 0.5) && (best.losses == nil || t.loss < 0.99*best.loss) {
			best, failures = t, 0
		}
		if t.unfinished {
			break // a higher cost could seem better just for the extra epochs
		}
	}
	return best, nil
}

// beats reports whether t has a lower loss than other, by more than a number
// of standard errors of the difference. Without that caution, the best of many
// trials on a few rows would mostly be the luckiest.
func (t trial) beats(other trial, standardErrors float64) bool {
	if other.losses == nil {
		return true
	}
	gain, variance, n := other.loss-t.loss, 0.0, float64(len(t.losses))
	for i, loss := range t.losses {
		deviation := other.losses[i] - loss - gain
		variance += deviation * deviation / n
	}
	return gain > standardErrors*math.Sqrt(variance/n)
}

func (h *holdout[T]) eachFold(ctx context.Context, workers int, do func(int, fold) error) error {
	return parallel.EachBlock(ctx, len(h.folds), 1, workers, func() func(int, int) error {
		return func(i, _ int) error { return do(i, h.folds[i]) }
	})
}

func (h *holdout[T]) newLearner(ctx context.Context, f fold, s Settings, workers int) (*learner[T], error) {
	if h.options.Anchors == 0 {
		// The number of anchors was chosen for all the rows, and goes with their square root.
		s.Anchors = int(math.Ceil(float64(s.Anchors) * math.Sqrt(float64(len(f.train))/float64(h.data.Rows.Rows))))
	}
	classes := h.classes
	classes.of = h.labelsOf(f.train)
	data := Data[T]{Rows: h.data.Rows.Select(f.train), Anchors: h.data.Anchors, Disposable: true}
	return newLearner(ctx, data, classes, Options{Settings: s, Seed: h.options.Seed, Workers: workers}, brief)
}

func (h *holdout[T]) labelsOf(rows []int) []int {
	labels := make([]int, len(rows))
	for i, row := range rows {
		labels[i] = h.classes.of[row]
	}
	return labels
}

// score finishes the learners with the settings' cost, and judges them together.
func (h *holdout[T]) score(ctx context.Context, learners []*learner[T], s Settings, workers int) (trial, error) {
	var labels []int
	starts := make([]int, len(h.folds))
	for i, f := range h.folds {
		starts[i], labels = len(labels), append(labels, h.labelsOf(f.test)...)
	}
	scores := blas.NewMatrix[T](len(labels), len(h.classes.labels))
	converged := make([]bool, len(h.folds))
	var classifier *llsvm.Classifier[T]
	err := h.eachFold(ctx, workers, func(i int, f fold) error {
		m, ok, err := learners[i].model(ctx, s.Cost)
		if converged[i] = ok; err != nil {
			return err
		}
		if i == 0 {
			classifier = m.classifier
		}
		// A row too far from this fold's anchors to be scored keeps its zeros.
		for w, done := m.newBatch(), 0; done < len(f.test); {
			block, err := m.scoreBlock(h.data.Rows.Select(f.test[done:min(done+w.rows.Rows, len(f.test))]), w)
			copy(scores.Data[(starts[i]+done)*scores.Stride:], block.Data)
			if done += block.Rows; err != nil {
				done++
			}
		}
		return nil
	})
	if err != nil {
		return trial{}, err
	}

	t := trial{Settings: s, params: learners[0].unfinished.coder.Params(), temperature: llsvm.Calibrate(scores, labels, h.classes.weights), unfinished: slices.Contains(converged, false)}
	if classifier, err = classifier.WithTemperature(t.temperature); err != nil {
		return trial{}, err
	}
	var total float64
	for _, label := range labels {
		total += h.classes.weights[label]
	}
	for i, label := range labels {
		p, share, wrong := scores.Row(i), h.classes.weights[label]/total, 0.0
		classifier.Probabilities(p, p)
		if llsvm.Best(p) != label {
			wrong = 1
		}
		p[label]--
		loss := share * (wrong + float64(kernel.Dot(p, p)))
		t.errorRate, t.loss, t.losses = t.errorRate+share*wrong, t.loss+loss, append(t.losses, loss*float64(len(labels)))
	}
	return t, nil
}
