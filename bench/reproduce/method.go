package main

import (
	"slices"

	"github.com/localcode/localcode/lpc/scheme"
)

// A method is a row of a comparison: a recipe, and the knobs that
// cross-validation may turn.
type method struct {
	key, name string
	recipe    recipe
	knobs     []knob
}

// The paper's own settings are λ = 0.1, k = 5 and s a tenth of M.
var (
	paperLPCS = recipe{scheme: scheme.LPCS, nearest: aTenth, neighbors: 5}.with(lambda, 0.1)
	paperLPC  = recipe{scheme: scheme.LPC, neighbors: 5}.with(lambda, 0.1)
)

// linearSVM has one anchor, whose weight is always 1.
var linearSVM = recipe{scheme: scheme.LPCS, anchors: 1}

var methods = []method{
	{"paper", "LPC-S, λ = 0.1", paperLPCS, nil},
	{"lpcs", "LPC-S", recipe{scheme: scheme.LPCS, nearest: aTenth}, []knob{lambda}},
	{"lpc", "LPC", recipe{scheme: scheme.LPC}, []knob{lambda}},
	{"lgc", "LGC", recipe{scheme: scheme.LGC}, []knob{sigma}},
	{"lsc", "LSC", recipe{scheme: scheme.LSC}, []knob{sigma}},
	{"llc", "LLC", recipe{scheme: scheme.LLC}, []knob{lambda, sigma}},
	{"lcc", "LCC-ℓ2", recipe{scheme: scheme.LCC}, []knob{lambda}},
	{"grsc", "GRSC", recipe{scheme: scheme.GRSC}, []knob{lambda, beta}},
	{"gocc", "G-OCC", recipe{scheme: scheme.GOCC}, nil},
	{"cocc", "C-OCC", recipe{scheme: scheme.COCC}, nil},
	{"lgc-s", "LGC, s nearest", recipe{scheme: scheme.LGC, nearest: aTenth}, []knob{sigma}},
	// The error is flat around LLC's customary λ = 1e-4, so a search from there goes nowhere.
	{"llc-s", "LLC, s nearest", recipe{scheme: scheme.LLC, nearest: aTenth}.with(lambda, 0.1), []knob{lambda}},
	{"inverse-s", "Inverse distance, s nearest", recipe{scheme: scheme.Inverse, nearest: aTenth}, nil},
}

func methodKeys() (keys []string) {
	for _, m := range methods {
		keys = append(keys, m.key)
	}
	return keys
}

// methodsOf returns the methods with the given keys.
func methodsOf(keys ...string) []method {
	return slices.DeleteFunc(slices.Clone(methods), func(m method) bool { return !slices.Contains(keys, m.key) })
}
