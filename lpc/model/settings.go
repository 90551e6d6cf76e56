package model

import (
	"cmp"
	"fmt"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
)

// A Solver names a way of training the classifier.
type Solver string

// The solvers.
const (
	Dual    Solver = "dual"    // [llsvm.Dual]
	Pegasos Solver = "pegasos" // [llsvm.Pegasos]
	Softmax Solver = "softmax" // the weights that [llsvm.Refine] learns as it goes
)

// A Metric names a map that is learnt with the anchors, and comes after the preprocessing.
type Metric string

// The metrics.
const (
	NoMetric     Metric = "none"
	LinearMetric Metric = "linear" // z = Ax
	Curves       Metric = "curves" // z = Σ eⱼ(xⱼ), where each eⱼ is a vector that is linear between knots
)

// paperAnchors is the paper's number of anchors, and Fit's.
const paperAnchors = 100

// AllAnchors is the [Settings].Nearest that asks for a code over all the anchors.
const AllAnchors = -1

// Settings say what model to make. A field that is set is pinned, and [Train] chooses
// the others. [Fit] ignores the group Classifier, and unless told otherwise makes
// LPC-S on 100 anchors with no preprocessing.
//
// This is each setting's one declaration. The tags give its flag in the lpc command,
// and the values that it may take. The model file stores it under the field's name.
type Settings struct {
	Preprocessing   Preprocessing `name:"preprocess" group:"Coder" placeholder:"KIND" oneof:"none center standardize robust whiten l2 center-l2" help:"none, center, standardize, robust, whiten, l2 or center-l2."`
	Scheme          scheme.Name   `name:"scheme" group:"Coder" placeholder:"NAME" help:"lpcs (default), lpc, lgc, lsc, inverse, llc, lcc, gocc, cocc or grsc."`
	Components      *int          `name:"components" group:"Coder" placeholder:"N" range:"0 inf" help:"Reduce the rows to N principal components; 0 keeps the columns."`
	Anchors         int           `name:"anchors" group:"Coder" xor:"anchors" placeholder:"M" range:"1 inf" help:"Number of anchors to find."`
	AnchorsPerClass int           `name:"anchors-per-class" group:"Coder" xor:"anchors" placeholder:"K" range:"1 inf" help:"Find K anchors in each class."`
	LearnAnchors    int           `name:"learn-anchors" group:"Coder" placeholder:"N" range:"1 inf" help:"Then minimise the scheme's objective over the anchors, in N alternations."`

	// These are the [scheme.Params], which that package checks.
	Nearest        int      `name:"nearest" group:"Coder" xor:"nearest" placeholder:"s" help:"Number of anchors in a code of lpcs, lgc, lsc, inverse or llc."`
	GraphNeighbors int      `name:"graph-neighbors" group:"Coder" placeholder:"k" help:"Links from each anchor in the graph (default: 5)."`
	Sigma          *float64 `name:"sigma" group:"Coder" placeholder:"σ" help:"Width of the decay in lgc, lsc, and llc over all anchors."`
	Lambda         *float64 `name:"lambda" group:"Coder" placeholder:"λ" help:"Weight of the locality term. Like σ and β, by default it follows the data's scale."`
	Beta           *float64 `name:"beta" group:"Coder" placeholder:"β" help:"Weight of the sparsity term in grsc."`
	FullDegrees    *bool    `name:"full-degrees" group:"Coder" negatable:"" help:"Keep the whole graph's degrees in lpcs."`

	// Quantile makes a regression estimate that quantile of the targets, and not their mean.
	Quantile float64 `name:"quantile" group:"Classifier" placeholder:"Q" range:"0.001 0.999" help:"Predict this quantile of the targets, not their mean: 0.5 for a median that ignores wild targets, or 0.05 and 0.95 for the ends of an interval."`

	Metric      Metric   `name:"metric" group:"Classifier" placeholder:"KIND" oneof:"none linear curves" help:"Map of the rows to learn with the anchors: none, linear or curves."`
	MetricWidth int      `name:"metric-width" group:"Classifier" placeholder:"P" range:"1 1024" help:"Number of coordinates that the metric gives a row."`
	Sparsity    *float64 `name:"sparsity" group:"Classifier" placeholder:"X" range:"0 100" help:"Penalty on each column's part of the metric; about 1 removes what is no better than chance."`

	// CodeAnchors gives the plain linear model a coder for [Model.Encode], which its predictions do not use.
	CodeAnchors int `name:"code-anchors" group:"Classifier" placeholder:"M" range:"2 4096" help:"With --anchors 1, which is the plain linear model, find M anchors that serve only for encode."`

	// Package lpc/llsvm says more of these.
	Refine *bool    `name:"refine" group:"Classifier" negatable:"" help:"Move the anchors to suit the labels."`
	Noise  *float64 `name:"noise" group:"Classifier" placeholder:"X" range:"0 100" help:"Noise added to the rows in refinement: in anchor spacings, or to each coordinate of a metric."`
	Solver Solver   `name:"solver" group:"Classifier" placeholder:"NAME" oneof:"dual pegasos softmax" help:"dual, pegasos, or softmax to keep the weights that refinement learns."`
	Cost   float64  `name:"cost" group:"Classifier" placeholder:"C" range:"1e-9 1e9" help:"Cost of a margin violation, for dual and pegasos."`
	Shared *float64 `name:"shared" group:"Classifier" placeholder:"ρ" range:"0 1e3" help:"Strength of the shared linear term; 0 is none."`
	Bias   float64  `name:"bias" group:"Classifier" placeholder:"B" range:"1e-6 1e3" help:"Constant feature for the biases, beside rows of unit length."`
}

// Paper returns the recipe of Pang et al. It leaves only the cost to be chosen.
func Paper() Settings { return Settings{}.OrPaper() }

// OrPaper returns s with each field that is not set taken from the paper's
// recipe, so far as that applies to the scheme.
func (s Settings) OrPaper() Settings {
	recipe := Settings{Preprocessing: CenterL2, Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Shared: new(0.0)}
	if s.AnchorsPerClass == 0 {
		recipe.Anchors = paperAnchors
	}
	uses := s.uses()
	if uses.Nearest {
		recipe.Nearest = AllAnchors
	}
	if uses.Graph {
		recipe.GraphNeighbors = 5
	}
	if uses.FullDegrees {
		recipe.Lambda, recipe.FullDegrees = new(0.1), new(false)
	}
	if s.name() == scheme.LPCS {
		recipe.Nearest = 10
	}
	return s.Or(recipe)
}

// Check returns an error that matches [lpc.ErrSetting] if a setting is
// impossible or contradicts another. It needs no data, so a caller can find
// out before reading any.
func (s Settings) Check() error {
	err := cmp.Or(s.checkFields(), s.params().Check(s.name(), max(s.Anchors, s.AnchorsPerClass, 1)))
	conflict := func(reason string) error { return fmt.Errorf("%w: %s", lpc.ErrSetting, reason) }
	switch {
	case err != nil:
		return err
	case s.AnchorsPerClass > 0 && (s.Anchors > 0 || s.orthogonal()):
		return conflict("anchors for each class come from k-means, in place of a number of anchors")
	case s.LearnAnchors > 0 && !s.name().Learnable():
		return conflict("anchors can be learnt only for lpcs, lpc, llc and lcc")
	case s.LearnAnchors > 0 && s.Anchors > lpc.MaxWidth:
		return conflict(fmt.Sprintf("at most %d anchors can be learnt", lpc.MaxWidth))
	case s.Nearest == AllAnchors && s.name() == scheme.LPCS:
		return conflict("lpcs over all the anchors is the scheme lpc")
	case s.wantsRefinement() && s.Refine != nil && !*s.Refine:
		return conflict("noise and the softmax solver are part of refinement, which is off")
	case s.wantsRefinement() && !s.refinable():
		return conflict(fmt.Sprintf("refinement needs the scheme lpcs with nearest at most %d", simd.MaxOrder))
	case s.Metric == NoMetric && (s.MetricWidth != 0 || s.Sparsity != nil):
		return conflict("a width and sparsity are part of the metric, which is none")
	case s.learnsMetric() && (!s.raceable() || s.Anchors == 1):
		return conflict("a learned metric needs refined lpcs on several anchors, and goes only with the flags for preprocessing, components, anchors, nearest and noise")
	case s.CodeAnchors != 0 && (s.Anchors != 1 || !s.raceable()):
		return conflict("code anchors are for the plain linear model, which has one anchor and no other scheme or solver")
	case s.Solver == Softmax && s.Cost != 0:
		return conflict("the softmax solver has no cost")
	}
	return nil
}

func (s Settings) wantsRefinement() bool {
	return value(s.Refine) || s.Noise != nil || s.Solver == Softmax
}

func (s Settings) learnsMetric() bool {
	return s.Metric == LinearMetric || s.Metric == Curves || s.MetricWidth != 0 || s.Sparsity != nil
}

// raceable reports whether nothing is pinned that descent cannot honour, or decides for itself.
func (s Settings) raceable() bool {
	rest := s
	rest.Preprocessing, rest.Components, rest.Anchors, rest.Nearest, rest.Noise = "", nil, 0, 0, nil
	rest.Metric, rest.MetricWidth, rest.Sparsity, rest.Scheme, rest.Refine, rest.Solver = "", 0, nil, "", nil, ""
	rest.Quantile, rest.CodeAnchors = 0, 0
	return rest == Settings{} && s.refinable() && (s.Refine == nil || *s.Refine) && cmp.Or(s.Solver, Softmax) == Softmax &&
		(s.Anchors != 1 || s.Preprocessing != None && !s.wantsRefinement()) // the linear solver needs scaled rows
}

func (s Settings) refinable() bool { return s.name() == scheme.LPCS && s.Nearest <= simd.MaxOrder }

func (s Settings) orthogonal() bool { return s.Scheme == scheme.GOCC || s.Scheme == scheme.COCC }

func (s Settings) name() scheme.Name { return cmp.Or(s.Scheme, scheme.LPCS) }

func (s Settings) uses() scheme.Uses { return s.name().Uses(s.params().Nearest) }

func (s Settings) params() scheme.Params {
	p := scheme.Params{
		Nearest: s.Nearest, GraphNeighbors: s.GraphNeighbors,
		Sigma: s.Sigma, Lambda: s.Lambda, Beta: s.Beta, FullDegrees: value(s.FullDegrees),
	}
	if p.Nearest == AllAnchors {
		p.Nearest = 0
	}
	return p
}

// settingsOf returns the settings that describe a coder.
func settingsOf[T kernel.Float](c *scheme.Coder[T]) Settings {
	p := c.Params()
	s := Settings{Scheme: c.Name(), Anchors: c.Anchors().Rows, Nearest: p.Nearest, Sigma: p.Sigma, Lambda: p.Lambda, Beta: p.Beta}
	uses := s.uses()
	if uses.Nearest {
		s.Nearest = cmp.Or(s.Nearest, AllAnchors)
	}
	if uses.FullDegrees {
		s.FullDegrees = &p.FullDegrees
	}
	return s
}

// value returns what p points to, or zero.
func value[V bool | int | float64](p *V) (v V) {
	if p != nil {
		v = *p
	}
	return v
}
