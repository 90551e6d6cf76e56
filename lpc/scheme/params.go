package scheme

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A Name selects a scheme.
type Name string

// The schemes.
const (
	LPCS    Name = "lpcs"    // local Laplacian coding on the nearest anchors
	LPC     Name = "lpc"     // the same on all of them
	LGC     Name = "lgc"     // local Gaussian coding
	LSC     Name = "lsc"     // local Student coding
	Inverse Name = "inverse" // inverse-distance coding
	LLC     Name = "llc"     // locality-constrained linear coding
	LCC     Name = "lcc"     // local coordinate coding with p = 2
	GOCC    Name = "gocc"    // orthogonal coordinate coding, for [SingularAnchors]
	COCC    Name = "cocc"    // the same, for [ClassSingularAnchors]
	GRSC    Name = "grsc"    // graph-regularised sparse coding
)

// Names lists the schemes.
func Names() []Name { return []Name{LPCS, LPC, LGC, LSC, Inverse, LLC, LCC, GOCC, COCC, GRSC} }

// Params are the parameters of a scheme. One that is not set takes its default,
// in which t is the bandwidth of the anchors' heat-kernel graph: the typical
// squared distance between neighbours. Setting one that the scheme lacks is an error.
type Params struct {
	// Nearest is the number of anchors in a code. The default is 10 for LPCS, and
	// all of them, with dense codes, for LGC, LSC, Inverse and LLC.
	Nearest int
	// Sigma is σ. The default is √(t/2) for LGC, √t/4 for LSC and √(2t) for LLC
	// over all anchors. For LGC, 0 gives the nearest anchor all the weight.
	Sigma *float64
	// Lambda is λ. The default is 0.35·t for LPCS and LPC, 0.7·t for GRSC, 0.3 for
	// LCC, and for LLC 0.01·t over all anchors and 1e-4 over the nearest.
	Lambda *float64
	// Beta is β of GRSC. The default is 0.3·t.
	Beta *float64
	// GraphNeighbors and Graph, for LPCS, LPC and GRSC, and FullDegrees, for the
	// first two, are the options of [lpc.New].
	GraphNeighbors int
	Graph          *lpc.Graph
	FullDegrees    bool
}

// Uses tells which parameters a scheme has.
type Uses struct{ Nearest, Sigma, Lambda, Beta, Graph, FullDegrees bool }

// Uses returns the parameters of the scheme, given its Params.Nearest.
func (n Name) Uses(nearest int) Uses {
	is := func(names ...Name) bool { return slices.Contains(names, n) }
	return Uses{
		Nearest:     is(LPCS, LGC, LSC, Inverse, LLC),
		Sigma:       is(LGC, LSC) || n == LLC && nearest == 0,
		Lambda:      is(LPCS, LPC, LLC, LCC, GRSC),
		Beta:        is(GRSC),
		Graph:       is(LPCS, LPC, GRSC),
		FullDegrees: is(LPCS, LPC),
	}
}

// Check returns the error that [New] would give for the scheme and parameters
// on a number of anchors, so that a caller can find out before it looks for them.
func (p Params) Check(name Name, anchors int) error {
	if !slices.Contains(Names(), name) {
		return fmt.Errorf("%w: scheme is %q, but must be one of %v", lpc.ErrSetting, string(name), Names())
	}
	uses := name.Uses(p.Nearest)
	for _, given := range []struct {
		what      string
		set, used bool
	}{
		{"nearest", p.Nearest != 0, uses.Nearest}, {"sigma", p.Sigma != nil, uses.Sigma},
		{"lambda", p.Lambda != nil, uses.Lambda}, {"beta", p.Beta != nil, uses.Beta},
		{"graph", p.Graph != nil || p.GraphNeighbors != 0, uses.Graph},
		{"full degrees", p.FullDegrees, uses.FullDegrees},
	} {
		if given.set && !given.used {
			form := ""
			if name == LLC && p.Nearest != 0 {
				form = " over the nearest anchors"
			}
			return fmt.Errorf("%w: the scheme %s%s has no %s", lpc.ErrSetting, name, form, given.what)
		}
	}
	cubic := name == LCC || name == GRSC || name == LLC && p.Nearest == 0
	switch {
	case cubic && anchors > lpc.MaxWidth:
		return check.Setting("the number of anchors", anchors, "at most %d for %s", lpc.MaxWidth, name)
	case name == LLC && p.Sigma != nil && *p.Sigma == 0:
		return check.Setting("sigma", 0, "above 0 for llc")
	}
	return cmp.Or(
		upTo("sigma", p.Sigma, 1e144),
		upTo("beta", p.Beta, 1e288),
		lpc.CheckOptions(anchors, p.options(name)...),
	)
}

func upTo(name string, v *float64, limit float64) error {
	return check.Within(name, *cmp.Or(v, new(0.0)), 0, limit)
}

// options returns the parameters as package lpc takes them.
func (p Params) options(name Name) (options []lpc.Option) {
	add := func(set bool, option lpc.Option) {
		if set {
			options = append(options, option)
		}
	}
	add(p.Nearest != 0, lpc.WithNearest(p.Nearest))
	add(name == LPC, lpc.WithAllAnchors())
	add(p.GraphNeighbors != 0, lpc.WithGraphNeighbors(p.GraphNeighbors))
	add(p.Graph != nil, lpc.WithGraph(p.Graph))
	add(p.FullDegrees, lpc.WithFullDegrees())
	if p.Lambda != nil {
		options = append(options, lpc.WithLambda(*p.Lambda))
	}
	return options
}

func (p Params) links() engine.Links { return engine.NewLinks(p.Graph.Len(), p.Graph.Edges()) }

// clone returns parameters that share no number with p.
func (p Params) clone() Params {
	for _, v := range []**float64{&p.Sigma, &p.Lambda, &p.Beta} {
		if *v != nil {
			*v = new(**v)
		}
	}
	return p
}
