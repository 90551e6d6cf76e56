package spec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

// Traits are what some settings imply.
type Traits struct {
	// The coder's scheme, the parameters that are pinned, and those that it has.
	Scheme scheme.Name
	Params scheme.Params
	Uses   scheme.Uses

	Refinable       bool // refinement can move this coder's anchors
	WantsRefinement bool // a pinned setting asks for that
	LearnsMetric    bool // a pinned setting asks for a learned metric
	// ByDescent says that the coder may be learnt with the head, by gradient descent. If not, it
	// is made first, by any scheme, and has no metric.
	ByDescent bool
}

// Traits returns what the settings imply.
func (s Settings) Traits() Traits {
	t := Traits{Scheme: cmp.Or(s.Scheme, scheme.LPCS)}
	t.Params = scheme.Params{GraphNeighbors: s.GraphNeighbors, Sigma: s.Sigma, Lambda: s.Lambda, Beta: s.Beta}
	t.Params.FullDegrees = s.FullDegrees != nil && *s.FullDegrees
	if s.Nearest != AllAnchors {
		t.Params.Nearest = s.Nearest
	}
	t.Uses = t.Scheme.Uses(t.Params.Nearest)
	t.Refinable = t.Scheme == scheme.LPCS && s.Nearest <= simd.MaxOrder
	t.WantsRefinement = s.Refine != nil && *s.Refine || s.Noise != nil || s.Solver == Softmax
	t.LearnsMetric = s.Metric == LinearMetric || s.Metric == Curves || s.MetricWidth != 0 || s.Sparsity != nil

	ownCoder := s.AnchorsPerClass > 0 || s.LearnAnchors > 0 || s.Lambda != nil || cmp.Or(s.GraphNeighbors, 5) != 5 ||
		s.FullDegrees != nil && !*s.FullDegrees
	refines := t.Refinable && (s.Refine == nil || *s.Refine) && cmp.Or(s.Solver, Softmax) == Softmax && s.Cost == 0
	suitsLinear := s.Preprocessing != None && !t.WantsRefinement // its solver needs scaled rows
	t.ByDescent = !ownCoder && refines && (s.Anchors != 1 || suitsLinear)
	return t
}

// Check returns an error that matches [lpc.ErrSetting] if a setting is impossible or contradicts
// another. It needs no data, so a caller can find out before reading any.
func (s Settings) Check() error {
	t := s.Traits()
	if err := cmp.Or(s.checkTags(), t.Params.Check(t.Scheme, max(s.Anchors, s.AnchorsPerClass, 1))); err != nil {
		return err
	}
	var conflict string
	switch {
	case s.AnchorsPerClass > 0 && (s.Anchors > 0 || s.Scheme == scheme.GOCC || s.Scheme == scheme.COCC):
		conflict = "anchors for each class come from k-means, in place of a number of anchors"
	case s.LearnAnchors > 0 && !t.Scheme.Learnable():
		conflict = "anchors can be learnt only for lpcs, lpc, llc and lcc"
	case s.LearnAnchors > 0 && s.Anchors > lpc.MaxWidth:
		conflict = fmt.Sprintf("at most %d anchors can be learnt", lpc.MaxWidth)
	case s.Nearest == AllAnchors && t.Scheme == scheme.LPCS:
		conflict = "lpcs over all the anchors is the scheme lpc"
	case t.WantsRefinement && s.Refine != nil && !*s.Refine:
		conflict = "noise and the softmax solver are part of refinement, which is off"
	case t.WantsRefinement && !t.Refinable:
		conflict = fmt.Sprintf("refinement needs the scheme lpcs with Settings.Nearest at most %d", simd.MaxOrder)
	case s.Metric == NoMetric && t.LearnsMetric:
		conflict = "a width and sparsity are part of the metric, which is none"
	case t.LearnsMetric && (!t.ByDescent || s.Anchors == 1):
		conflict = "a learned metric needs refined lpcs on several anchors, " +
			"and finds its own anchors, graph, lambda and head"
	case s.CodeAnchors != 0 && s.Anchors != 1:
		conflict = "code anchors are for the plain linear model, which has one anchor"
	case s.Solver == Softmax && s.Cost != 0:
		conflict = "the softmax solver has no cost"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", lpc.ErrSetting, conflict)
}

// checkTags returns an error unless each setting has a value that its tags allow.
func (s Settings) checkTags() (err error) {
	for field, v := range s.pinned {
		name, allowed := "Settings."+field.Name, strings.Fields(field.Tag.Get("oneof"))
		if len(allowed) > 0 && !slices.Contains(allowed, v.String()) {
			return fmt.Errorf("%w: %s is %q, but must be one of %v", lpc.ErrSetting, name, v, allowed)
		}
		var low, high float64
		if n, _ := fmt.Sscan(field.Tag.Get("range"), &low, &high); n == 2 {
			err = cmp.Or(err, check.Within(name, v.Convert(reflect.TypeFor[float64]()).Float(), low, high))
		}
	}
	return err
}
