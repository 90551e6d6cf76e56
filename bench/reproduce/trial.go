package main

import (
	"context"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
)

// A trial is rows to train on, rows to score, and a seed. It keeps the anchors
// that it finds, so that the schemes are compared on the same ones.
type trial struct {
	train, test examples
	seed        uint64
	found       map[anchorKey]matrix
}

type anchorKey struct {
	singular scheme.Name // empty for k-means
	count    int
	perClass bool
}

func newTrial(train, test examples, seed uint64) *trial {
	return &trial{train: train, test: test, seed: seed, found: map[anchorKey]matrix{}}
}

func (t *trial) anchors(ctx context.Context, r recipe) (anchors matrix, err error) {
	key := anchorKey{count: r.anchors, perClass: r.perClass}
	if r.scheme == scheme.GOCC || r.scheme == scheme.COCC {
		key.singular = r.scheme
	}
	if anchors, ok := t.found[key]; ok {
		return anchors, nil
	}
	total, options := r.anchors, kmeans.Options{Seed: t.seed}
	if r.perClass {
		total *= countClasses(t.train)
	}
	switch {
	case r.scheme == scheme.GOCC:
		anchors, err = scheme.SingularAnchors(ctx, t.train.Rows, total)
	case r.scheme == scheme.COCC:
		anchors, err = scheme.ClassSingularAnchors(ctx, t.train.Rows, t.train.Labels, total)
	case r.perClass:
		anchors, err = scheme.ClassAnchors(ctx, t.train.Rows, t.train.Labels, r.anchors, options)
	default:
		anchors, err = kmeans.Fit(ctx, t.train.Rows, total, options)
	}
	if err == nil {
		t.found[key] = anchors
	}
	return anchors, err
}

// coder follows a recipe on the training rows. If the recipe learns anchors, it
// also returns the course of the objective.
func (t *trial) coder(ctx context.Context, r recipe) (c *coder, objective []float64, err error) {
	anchors, err := t.anchors(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	if c, err = r.newCoder(anchors); err != nil || r.learning == 0 {
		return c, nil, err
	}
	return scheme.LearnAnchors(ctx, c, t.train.Rows, scheme.LearnOptions{Iterations: r.learning})
}

// An effort says how exactly an SVM is solved.
type effort struct {
	tolerance float64
	epochs    int
}

var (
	rough    = effort{tolerance: 0.3, epochs: 15}
	thorough = effort{tolerance: 0.1, epochs: 300}
)

// A learner trains classifiers on one coder, and scores them on a trial's test rows.
type learner struct {
	dual      *llsvm.Dual[float32]
	test      examples
	testCodes *lpc.Codes[float32]
	// Codes that spread their weight are short, and need a greater cost to the
	// same effect. So costs are in units of 1/mean‖γ‖², and one grid suits all.
	costUnit float64
}

func (t *trial) newLearner(ctx context.Context, c *coder, e effort) (*learner, error) {
	dual, err := llsvm.NewDual(ctx, c, t.train, llsvm.Options{Classes: countClasses(t.train), Seed: t.seed})
	if err != nil {
		return nil, err
	}
	dual.Tolerance, dual.MaxEpochs = e.tolerance, e.epochs
	l := &learner{dual: dual, test: t.test, costUnit: 1}
	codes, err := encode(ctx, c, subsample(t.train, 300, t.seed).Rows)
	if err != nil {
		return nil, err
	}
	if sum := float64(kernel.Dot(codes.Weight, codes.Weight)); sum > 0 {
		l.costUnit = min(max(float64(codes.Rows())/sum, 1e-6), 1e6)
	}
	l.testCodes, err = encode(ctx, c, t.test.Rows)
	return l, err
}

func encode(ctx context.Context, c *coder, rows matrix) (*lpc.Codes[float32], error) {
	codes := c.NewCodes(rows.Rows)
	return codes, lpc.EncodeAll(ctx, c, codes, rows, 0)
}

// mistakes trains at a cost, and counts the test rows that come out wrong.
func (l *learner) mistakes(ctx context.Context, cost float64) (wrong int, converged bool, err error) {
	classifier, converged, err := l.dual.Solve(ctx, cost*l.costUnit)
	if err != nil {
		return 0, false, err
	}
	scores := classifier.NewScores(l.test.Rows.Rows, l.testCodes.Width)
	if err := classifier.Score(scores, l.test.Rows, l.testCodes); err != nil {
		return 0, false, err
	}
	for i, label := range l.test.Labels {
		if llsvm.Best(scores.Row(i)) != label {
			wrong++
		}
	}
	return wrong, converged, nil
}
