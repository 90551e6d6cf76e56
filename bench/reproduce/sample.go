package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat"
)

// A sample holds one measurement from each trial.
type sample []float64

func (s sample) mean() float64 { return stat.Mean(s, nil) }

func (s sample) deviation() float64 {
	if len(s) < 2 {
		return 0
	}
	return stat.StdDev(s, nil)
}

func (s sample) format(decimals int) string {
	if len(s) < 2 {
		return fmt.Sprintf("%.*f", decimals, s.mean())
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, s.mean(), decimals, s.deviation())
}
