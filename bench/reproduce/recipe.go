package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/localcode/localcode/lpc/scheme"
)

type coder = scheme.Coder[float32]

// A recipe says how to make a coder from any training rows. It is comparable,
// so results can be kept under it.
type recipe struct {
	scheme    scheme.Name
	anchors   int
	perClass  bool // anchors counts those of each class
	nearest   int  // 0 for the scheme's default, or aTenth
	neighbors int
	knobs     [numKnobs]setting
	learning  int // iterations of anchor learning
}

// aTenth stands for the paper's ratio, s = ⌈0.1·M⌉.
const aTenth = -1

// A knob is a real parameter of a scheme.
type knob int

const (
	sigma knob = iota
	lambda
	beta
	numKnobs
)

func (k knob) String() string { return [...]string{"σ", "λ", "β"}[k] }

// A setting is the position of a knob. The zero setting is the scheme's default.
type setting struct {
	given     bool
	value     float64 // if given
	doublings int     // of that value, or else of the default
}

// with returns r with a knob at a value.
func (r recipe) with(k knob, value float64) recipe {
	r.knobs[k] = setting{given: true, value: value}
	return r
}

// on returns r with another number of anchors.
func (r recipe) on(anchors int) recipe {
	r.anchors = anchors
	return r
}

// newCoder returns r's coder on the given anchors.
func (r recipe) newCoder(anchors matrix) (*coder, error) {
	p := scheme.Params{Nearest: r.nearest, GraphNeighbors: r.neighbors}
	if r.nearest == aTenth {
		p.Nearest = (anchors.Rows + 9) / 10
	}
	plain, err := scheme.New(r.scheme, anchors, p)
	if err != nil || r.knobs == [numKnobs]setting{} {
		return plain, err
	}
	defaults := plain.Params()
	p.Sigma = r.knobs[sigma].resolve(defaults.Sigma)
	p.Lambda = r.knobs[lambda].resolve(defaults.Lambda)
	p.Beta = r.knobs[beta].resolve(defaults.Beta)
	return scheme.New(r.scheme, anchors, p)
}

func (s setting) resolve(byDefault *float64) *float64 {
	switch {
	case s.given:
		return new(math.Ldexp(s.value, s.doublings))
	case s.doublings != 0:
		return new(math.Ldexp(*byDefault, s.doublings))
	}
	return nil
}

// String shows a given value as it is, and any other as a multiple of the default.
func (s setting) String() string {
	switch {
	case s.given:
		return fmt.Sprintf("= %g", *s.resolve(nil))
	case s.doublings < 0:
		return fmt.Sprintf("÷ %d", 1<<-s.doublings)
	}
	return fmt.Sprintf("× %d", 1<<s.doublings)
}

// describe lists the settings of the given knobs.
func (r recipe) describe(knobs []knob) string {
	var parts []string
	for _, k := range knobs {
		parts = append(parts, fmt.Sprint(k, " ", r.knobs[k]))
	}
	return strings.Join(parts, ", ")
}
