package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/localcode/localcode/lpc/scheme"
)

// A study is the repeated trials on one data set.
type study struct {
	protocol
	name, split string
	runs        []*tunedTrial
}

// A tunedTrial is a trial, with the tuner for its training rows.
type tunedTrial struct {
	*trial
	tuner    *tuner
	outcomes map[recipe]outcome
}

// An outcome is what a recipe came to in one trial.
type outcome struct {
	coder     *coder
	objective []float64 // of anchor learning
	percent   float64   // of the test rows that were wrong
	converged bool
}

// standardSplit returns trials that differ in their seeds alone.
func standardSplit(name string, train, test examples, p protocol) *study {
	s := &study{protocol: p, name: name, split: "The test rows are the standard ones, and the trials differ in k-means and in the solver's order of rows."}
	shared := newTuner(train, p, p.firstSeed)
	for _, seed := range p.seeds() {
		s.add(newTrial(train, test, seed), shared)
	}
	return s
}

// randomSplits returns trials that each split the rows afresh. One trial's
// training rows are another's test rows, so each has its own tuner.
func randomSplits(name string, all examples, training share, p protocol) (*study, error) {
	s := &study{protocol: p, name: name, split: fmt.Sprintf("Each trial trains on a random %v, tests on the rest, and chooses its own settings.", training)}
	for _, seed := range p.seeds() {
		train, test := splitByClass(all, training, seed)
		if len(train.Labels) < p.folds || len(test.Labels) == 0 {
			return nil, fmt.Errorf("%s: %d training rows and %d test rows are too few", name, len(train.Labels), len(test.Labels))
		}
		s.add(newTrial(train, test, seed), newTuner(train, p, seed))
	}
	return s, nil
}

func (s *study) add(t *trial, tuner *tuner) {
	s.runs = append(s.runs, &tunedTrial{trial: t, tuner: tuner, outcomes: map[recipe]outcome{}})
}

// outcome trains on all the training rows, at the cost that the tuner chooses.
func (t *tunedTrial) outcome(ctx context.Context, r recipe) (o outcome, err error) {
	if o, ok := t.outcomes[r]; ok {
		return o, nil
	}
	v, err := t.tuner.judge(ctx, r)
	if err != nil {
		return o, err
	}
	if o.coder, o.objective, err = t.coder(ctx, r); err != nil {
		return o, err
	}
	l, err := t.newLearner(ctx, o.coder, thorough)
	if err != nil {
		return o, err
	}
	wrong, converged, err := l.mistakes(ctx, v.cost)
	if err != nil {
		return o, err
	}
	o.percent, o.converged = 100*float64(wrong)/float64(len(t.test.Labels)), converged
	t.outcomes[r] = o
	return o, nil
}

// testErrors are the percentages of test rows that the trials got wrong.
type testErrors struct {
	sample
	stoppedEarly bool
}

func (e *testErrors) add(o outcome) {
	e.sample, e.stoppedEarly = append(e.sample, o.percent), e.stoppedEarly || !o.converged
}

func (e testErrors) String() string {
	if e.stoppedEarly {
		return e.format(2) + " †"
	}
	return e.format(2)
}

// errors returns a recipe's test errors.
func (s *study) errors(ctx context.Context, r recipe) (e testErrors, err error) {
	for _, t := range s.runs {
		o, err := t.outcome(ctx, r)
		if err != nil {
			return e, fmt.Errorf("%s on %d anchors: %w", r.scheme, r.anchors, err)
		}
		e.add(o)
	}
	return e, nil
}

// diagnoses holds Lemma 1's errors for p = 1, and the percentage of negative weights.
type diagnoses struct {
	reconstruction, locality, negative sample
}

func (d *diagnoses) add(ctx context.Context, c *coder, rows matrix) error {
	found, err := scheme.Diagnose(ctx, c, rows, 1)
	d.reconstruction = append(d.reconstruction, found.RMSReconstruction)
	d.locality = append(d.locality, found.Locality)
	d.negative = append(d.negative, 100*found.NegativeShare)
	return err
}

// diagnose examines a recipe's codes of the test rows.
func (s *study) diagnose(ctx context.Context, r recipe) (d diagnoses, err error) {
	for _, t := range s.runs {
		o, err := t.outcome(ctx, r)
		if err != nil {
			return d, err
		}
		if err := d.add(ctx, o.coder, t.test.Rows); err != nil {
			return d, err
		}
	}
	return d, nil
}

// describeData says what the trials train and test on.
func (s *study) describeData() string {
	t := s.runs[0]
	return fmt.Sprintf("%s: %d training and %d test rows of %d features, in %d classes. %s",
		s.name, len(t.train.Labels), len(t.test.Labels), t.train.Rows.Cols, countClasses(t.train), s.split)
}

// describeTraining says how the test errors were measured.
func (s *study) describeTraining() string {
	return fmt.Sprintf("%s The classifier is llsvm.Dual with no shared term, solved to a tolerance of %g; † marks a cell in which "+
		"it stopped short of that, after %d epochs. Each cell has its own cost, one of %s over mean ‖γ‖², "+
		"chosen by %d-fold cross-validation on %d training rows (tolerance %g, at most %d epochs).",
		s.spread(), thorough.tolerance, thorough.epochs, strings.Join(labels(costs), ", "), s.folds, s.runs[0].tuner.rows, rough.tolerance, rough.epochs)
}
