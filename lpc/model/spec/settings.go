// Package spec defines what goes into the making of a model, and the report that comes out.
//
// Package lpc/model has an alias for each name here that a program needs.
// They lie apart because that package and its trainer both use them.
package spec

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/localcode/localcode/lpc/scheme"
)

// Preprocessing names what a model does to a row before it encodes it.
type Preprocessing string

// The kinds of preprocessing. Package lpc/transform says what each does.
const (
	None        Preprocessing = "none"
	Center      Preprocessing = "center"
	Standardize Preprocessing = "standardize"
	Robust      Preprocessing = "robust"
	Whiten      Preprocessing = "whiten" // Standardize, and then a Project that whitens
	L2          Preprocessing = "l2"
	CenterL2    Preprocessing = "center-l2"
)

// A Solver names a way of training the classifier.
type Solver string

// The solvers.
const (
	Dual    Solver = "dual"    // llsvm.Dual
	Pegasos Solver = "pegasos" // llsvm.Pegasos
	Softmax Solver = "softmax" // the weights that llsvm.Refine learns as it goes
)

// A Metric names a map that is learnt with the anchors, and comes after the preprocessing.
type Metric string

// The metrics.
const (
	NoMetric     Metric = "none"
	LinearMetric Metric = "linear" // z = Ax
	Curves       Metric = "curves" // z = Σ eⱼ(xⱼ), where each eⱼ is a vector that is linear between knots
)

// AllAnchors is the [Settings].Nearest that asks for a code over all the anchors.
const AllAnchors = -1

// Settings say what model to make. A field that is set is pinned, and model.Train chooses
// the others. model.Fit ignores the group Classifier, and unless told otherwise makes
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

	// Members is the most that the model may average. A prediction's time grows with them.
	Members int `name:"members" group:"Classifier" placeholder:"N" range:"1 16" help:"Average at most N candidates (default: 3). One predicts soonest."`

	Metric      Metric   `name:"metric" group:"Classifier" placeholder:"KIND" oneof:"none linear curves" help:"Map of the rows to learn with the anchors: none, linear or curves."`
	MetricWidth int      `name:"metric-width" group:"Classifier" placeholder:"P" range:"1 1024" help:"Number of coordinates that the metric gives a row."`
	Sparsity    *float64 `name:"sparsity" group:"Classifier" placeholder:"X" range:"0 100" help:"Penalty on each column's part of the metric; about 1 removes what is no better than chance."`

	// CodeAnchors gives the plain linear model a coder for Model.Encode, which its predictions do not use.
	CodeAnchors int `name:"code-anchors" group:"Classifier" placeholder:"M" range:"2 4096" help:"With --anchors 1, which is the plain linear model, find M anchors that serve only for encode."`

	// Package lpc/llsvm says more of these.
	Refine *bool    `name:"refine" group:"Classifier" negatable:"" help:"Move the anchors to suit the labels."`
	Noise  *float64 `name:"noise" group:"Classifier" placeholder:"X" range:"0 100" help:"Noise added to the rows in refinement: in anchor spacings, or to each coordinate of a metric."`
	Solver Solver   `name:"solver" group:"Classifier" placeholder:"NAME" oneof:"dual pegasos softmax" help:"dual, pegasos, or softmax to keep the weights that refinement learns."`
	Cost   float64  `name:"cost" group:"Classifier" placeholder:"C" range:"1e-9 1e9" help:"Cost of a margin violation, for dual and pegasos."`
	Shared *float64 `name:"shared" group:"Classifier" placeholder:"ρ" range:"0 1e3" help:"Strength of the shared linear term; 0 is none."`
	Bias   float64  `name:"bias" group:"Classifier" placeholder:"B" range:"1e-6 1e3" help:"Constant feature for the biases, beside rows of unit length."`
}

// OrPaper returns s with each field that is not set taken from the recipe of
// Pang et al., so far as that applies to the scheme.
func (s Settings) OrPaper() Settings {
	recipe := Settings{
		Preprocessing: CenterL2, Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Shared: new(0.0),
	}
	if s.AnchorsPerClass == 0 {
		recipe.Anchors = 100
	}
	traits := s.Traits()
	if traits.Uses.Nearest {
		recipe.Nearest = AllAnchors
	}
	if traits.Uses.Graph {
		recipe.GraphNeighbors = 5
	}
	if traits.Uses.FullDegrees {
		recipe.Lambda, recipe.FullDegrees = new(0.1), new(false)
	}
	if traits.Scheme == scheme.LPCS {
		recipe.Nearest = 10
	}
	return s.Or(recipe)
}

// Or returns s with each field that is not set taken from other.
func (s Settings) Or(other Settings) Settings {
	for field, v := range reflect.ValueOf(&s).Elem().Fields() {
		if v.IsZero() {
			v.Set(reflect.ValueOf(other).FieldByIndex(field.Index))
		}
	}
	return s
}

// String returns the flags of the lpc command that pin the settings.
func (s Settings) String() string {
	var flags []string
	for field, v := range s.pinned {
		switch name := field.Tag.Get("name"); {
		case v.Equal(reflect.ValueOf(true)):
			flags = append(flags, "--"+name)
		case v.Equal(reflect.ValueOf(false)):
			flags = append(flags, "--no-"+name)
		case name == "nearest" && s.Nearest == AllAnchors:
			flags = append(flags, "--all-anchors")
		default:
			flags = append(flags, fmt.Sprintf("--%s %v", name, v))
		}
	}
	return strings.Join(flags, " ")
}

// pinned yields the field and the value of each setting that is set.
func (s Settings) pinned(yield func(reflect.StructField, reflect.Value) bool) {
	for field, v := range reflect.ValueOf(s).Fields() {
		if !v.IsZero() && !yield(field, reflect.Indirect(v)) {
			return
		}
	}
}
