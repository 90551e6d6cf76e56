package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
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

// DefaultAnchors is the paper's number of anchors.
const DefaultAnchors = 100

// AllAnchors is the [Settings].Nearest that asks for a code over all the anchors.
const AllAnchors = -1

// Settings say what model to make. A field that is set is pinned. [Train]
// chooses the others, and [Fit] gives them the defaults noted.
type Settings struct {
	// Preprocessing is None for Fit.
	Preprocessing Preprocessing
	// Components is the number of principal components to which preprocessed
	// rows are reduced, or 0, as for Fit, to keep the columns.
	Components *int
	// Scheme is LPCS for both.
	Scheme scheme.Name
	// Anchors is the number to find: DefaultAnchors for Fit. They come from
	// k-means, or for OCC from singular vectors.
	Anchors int
	// AnchorsPerClass, in place of Anchors, runs k-means on each class.
	AnchorsPerClass int
	// LearnAnchors is the number of alternations of [scheme.LearnAnchors] that
	// follow. Both leave it at 0.
	LearnAnchors int
	// These are the [scheme.Params]. Fit leaves them at their defaults.
	Nearest, GraphNeighbors int
	Sigma, Lambda, Beta     *float64
	FullDegrees             *bool

	// The rest concern only Train.

	// Refine says whether the labels move the anchors, and Noise is that of
	// [llsvm.Refinement].
	Refine *bool
	Noise  *float64
	// Solver trains the classifier, after any refinement.
	Solver Solver
	// Cost is C for the Dual and Pegasos solvers.
	Cost float64
	// Shared is the strength of the shared linear term; see [llsvm.Options].
	Shared *float64
	// Bias is the constant feature of [llsvm.Options].
	Bias float64
}

// Paper returns the recipe of Pang et al. It leaves only the cost to be chosen.
func Paper() Settings { return Settings{}.OrPaper() }

// OrPaper returns s with each field that is not set taken from the paper's
// recipe, so far as that applies to the scheme.
func (s Settings) OrPaper() Settings {
	recipe := Settings{Preprocessing: CenterL2, Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Shared: new(0.0)}
	if s.AnchorsPerClass == 0 {
		recipe.Anchors = DefaultAnchors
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

// Or returns s with each field that is not set taken from other.
func (s Settings) Or(other Settings) Settings {
	return Settings{
		Preprocessing:   cmp.Or(s.Preprocessing, other.Preprocessing),
		Components:      cmp.Or(s.Components, other.Components),
		Scheme:          cmp.Or(s.Scheme, other.Scheme),
		Anchors:         cmp.Or(s.Anchors, other.Anchors),
		AnchorsPerClass: cmp.Or(s.AnchorsPerClass, other.AnchorsPerClass),
		LearnAnchors:    cmp.Or(s.LearnAnchors, other.LearnAnchors),
		Sigma:           cmp.Or(s.Sigma, other.Sigma),
		Beta:            cmp.Or(s.Beta, other.Beta),
		Nearest:         cmp.Or(s.Nearest, other.Nearest),
		GraphNeighbors:  cmp.Or(s.GraphNeighbors, other.GraphNeighbors),
		Lambda:          cmp.Or(s.Lambda, other.Lambda),
		FullDegrees:     cmp.Or(s.FullDegrees, other.FullDegrees),
		Refine:          cmp.Or(s.Refine, other.Refine),
		Noise:           cmp.Or(s.Noise, other.Noise),
		Solver:          cmp.Or(s.Solver, other.Solver),
		Cost:            cmp.Or(s.Cost, other.Cost),
		Shared:          cmp.Or(s.Shared, other.Shared),
		Bias:            cmp.Or(s.Bias, other.Bias),
	}
}

// Check returns an error that matches [lpc.ErrSetting] if a setting is
// impossible or contradicts another. It needs no data, so a caller can find
// out before reading any.
func (s Settings) Check() error {
	err := cmp.Or(
		oneOf("preprocessing", s.Preprocessing, preprocessings),
		oneOf("solver", s.Solver, []Solver{Dual, Pegasos, Softmax}),
		scheme.Check(s.name(), max(s.Anchors, s.AnchorsPerClass, 1), s.params()),
		llsvm.Options{Classes: 1, Shared: value(s.Shared), Bias: s.Bias}.Check(),
		llsvm.Refinement{Epochs: 1, Noise: value(s.Noise)}.Check(),
	)
	conflict := func(reason string) error { return fmt.Errorf("%w: %s", lpc.ErrSetting, reason) }
	switch {
	case err != nil:
		return err
	case min(s.Anchors, s.AnchorsPerClass, s.LearnAnchors, value(s.Components)) < 0:
		return conflict("the numbers of anchors, alternations and components cannot be negative")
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
		return conflict(fmt.Sprintf("refinement needs the scheme lpcs with nearest at most %d", kernel.MaxOrder))
	case s.Solver == Softmax && s.Cost != 0:
		return conflict("the softmax solver has no cost")
	case s.Cost != 0:
		return llsvm.CheckCost(s.Cost)
	}
	return nil
}

func (s Settings) wantsRefinement() bool {
	return value(s.Refine) || s.Noise != nil || s.Solver == Softmax
}

func (s Settings) refinable() bool { return s.name() == scheme.LPCS && s.Nearest <= kernel.MaxOrder }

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

// oneOf returns an error unless name is empty or among the known ones.
func oneOf[S ~string](setting string, name S, known []S) error {
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("%w: %s is %q, but must be one of %v", lpc.ErrSetting, setting, string(name), known)
}

// value returns what p points to, or zero.
func value[V bool | int | float64](p *V) (v V) {
	if p != nil {
		v = *p
	}
	return v
}
