package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// A Scheme names a way of coding.
type Scheme string

// The schemes.
const (
	LPCS Scheme = "lpcs" // weighs the nearest anchors
	LPC  Scheme = "lpc"  // weighs them all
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

// Settings say what model to make. A field that is set is pinned. [Train]
// chooses the others, and [Fit] gives them the defaults noted.
type Settings struct {
	// Preprocessing is None for Fit.
	Preprocessing Preprocessing
	// Components is the number of principal components to which preprocessed
	// rows are reduced, or 0, as for Fit, to keep the columns.
	Components *int
	// Scheme is LPCS for both.
	Scheme Scheme
	// Anchors is the number that k-means looks for: DefaultAnchors for Fit.
	Anchors int
	// Nearest, GraphNeighbors, Lambda and FullDegrees are the options of
	// [lpc.New]. Fit leaves them at its defaults.
	Nearest, GraphNeighbors int
	Lambda                  *float64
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
func Paper() Settings {
	return Settings{
		Preprocessing: CenterL2, Components: new(0),
		Scheme: LPCS, Anchors: DefaultAnchors, Nearest: 10, GraphNeighbors: 5, Lambda: new(0.1), FullDegrees: new(false),
		Refine: new(false), Shared: new(0.0),
	}
}

// Or returns s with each field that is not set taken from other.
func (s Settings) Or(other Settings) Settings {
	return Settings{
		Preprocessing:  cmp.Or(s.Preprocessing, other.Preprocessing),
		Components:     cmp.Or(s.Components, other.Components),
		Scheme:         cmp.Or(s.Scheme, other.Scheme),
		Anchors:        cmp.Or(s.Anchors, other.Anchors),
		Nearest:        cmp.Or(s.Nearest, other.Nearest),
		GraphNeighbors: cmp.Or(s.GraphNeighbors, other.GraphNeighbors),
		Lambda:         cmp.Or(s.Lambda, other.Lambda),
		FullDegrees:    cmp.Or(s.FullDegrees, other.FullDegrees),
		Refine:         cmp.Or(s.Refine, other.Refine),
		Noise:          cmp.Or(s.Noise, other.Noise),
		Solver:         cmp.Or(s.Solver, other.Solver),
		Cost:           cmp.Or(s.Cost, other.Cost),
		Shared:         cmp.Or(s.Shared, other.Shared),
		Bias:           cmp.Or(s.Bias, other.Bias),
	}
}

// Check returns an error that matches [lpc.ErrSetting] if a setting is
// impossible or contradicts another. It needs no data, so a caller can find
// out before reading any.
func (s Settings) Check() error {
	err := cmp.Or(
		oneOf("preprocessing", s.Preprocessing, preprocessings),
		oneOf("scheme", s.Scheme, []Scheme{LPCS, LPC}),
		oneOf("solver", s.Solver, []Solver{Dual, Pegasos, Softmax}),
		lpc.CheckOptions(max(s.Anchors, 1), s.coderOptions()...),
		llsvm.Options{Classes: 1, Shared: value(s.Shared), Bias: s.Bias}.Check(),
		llsvm.Refinement{Epochs: 1, Noise: value(s.Noise)}.Check(),
	)
	conflict := func(reason string) error { return fmt.Errorf("%w: %s", lpc.ErrSetting, reason) }
	switch {
	case err != nil:
		return err
	case s.Anchors < 0:
		return &lpc.SettingError{Name: "anchors", Value: float64(s.Anchors), Want: "at least 1"}
	case value(s.Components) < 0:
		return &lpc.SettingError{Name: "components", Value: float64(*s.Components), Want: "at least 0"}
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

func (s Settings) refinable() bool { return s.Scheme != LPC && s.Nearest <= kernel.MaxOrder }

func (s Settings) coderOptions() (options []lpc.Option) {
	if s.Nearest != 0 {
		options = append(options, lpc.WithNearest(s.Nearest))
	}
	if s.Scheme == LPC {
		options = append(options, lpc.WithAllAnchors())
	}
	if s.GraphNeighbors != 0 {
		options = append(options, lpc.WithGraphNeighbors(s.GraphNeighbors))
	}
	if s.Lambda != nil {
		options = append(options, lpc.WithLambda(*s.Lambda))
	}
	if value(s.FullDegrees) {
		options = append(options, lpc.WithFullDegrees())
	}
	return options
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
