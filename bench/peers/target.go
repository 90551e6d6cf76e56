package main

import (
	"fmt"
	"math"
)

// A target bounds a ratio. With a bound of 0 it only says how to state it.
type target struct {
	bound float64
	speed bool // a least speed-up rather than a greatest cost
}

func atMost(cost float64) target   { return target{bound: cost} }
func atLeast(speed float64) target { return target{bound: speed, speed: true} }

// judge returns the cells Ratio, Target and Result for our cost over the peer's.
func (t target) judge(cost float64) line {
	stated, sign, suffix, met := cost, "≤", "", cost <= t.bound
	if t.speed {
		stated, sign, suffix, met = 1/cost, "≥", " as fast", 1/cost >= t.bound
	}
	decimals := 2
	if !met && t.bound > 0 && math.Abs(stated-t.bound) < 0.005 {
		decimals = 4 // or a near miss would read as the bound itself
	}
	cells := line{fmt.Sprintf("%.*f×%s", decimals, stated, suffix), fmt.Sprintf("%s %g×", sign, t.bound), "missed"}
	switch {
	case t.bound == 0:
		cells[1], cells[2] = "", ""
	case met:
		cells[2] = "met"
	}
	return cells
}
