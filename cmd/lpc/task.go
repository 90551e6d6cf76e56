package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc"
)

// manyFractions is more different fractions than anyone uses to name classes.
const manyFractions = 20

// measured reports whether labels are plainly measurements: many different fractions,
// and few that are no number at all. Whole numbers may as well be classes.
func measured(labels []string) bool {
	fractions, words := map[float64]bool{}, 0
	for _, label := range labels {
		if v, err := strconv.ParseFloat(label, 64); err != nil {
			words++
		} else if v != math.Trunc(v) && !math.IsNaN(v) && len(fractions) <= manyFractions {
			fractions[v] = true
		}
	}
	return len(fractions) > manyFractions && 2*words < len(labels)
}

// parseTargets returns labels as numbers.
func parseTargets(labels []string) ([]float64, error) {
	targets := make([]float64, len(labels))
	for i, label := range labels {
		v, err := strconv.ParseFloat(label, 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, check.InRow(i, fmt.Errorf("its target %q is %w", label, lpc.ErrNotFinite))
		}
		targets[i] = v
	}
	return targets, nil
}
