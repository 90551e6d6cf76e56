// Package measure scores predictions, for the trainer's report and for the command.
package measure

import (
	"cmp"
	"math"
	"slices"
)

// LogLoss returns −ln p for the probability of a row's own class. That counts as at least
// 1e-15, so that one certain mistake leaves a mean finite.
func LogLoss(p float64) float64 { return -math.Log(max(p, 1e-15)) }

// Pinball returns the loss that a quantile minimises, for a value less its target.
func Pinball(quantile, excess float64) float64 { return max(-quantile*excess, (1-quantile)*excess) }

// A Ranked is a row with a score that should be high if the row is positive.
type Ranked struct {
	Score, Weight float64
	Positive      bool
}

// Ranking sorts the rows, and returns the area under their ROC curve and their average precision.
// Equal scores pass the threshold together. It needs weight on both sides, and reports whether there is.
func Ranking(rows []Ranked) (auc, averagePrecision float64, ok bool) {
	slices.SortFunc(rows, func(a, b Ranked) int { return cmp.Compare(b.Score, a.Score) })
	var positives, negatives, lastPositives, lastNegatives float64 // above this threshold, and the last
	for i, r := range rows {
		if r.Positive {
			positives += r.Weight
		} else {
			negatives += r.Weight
		}
		if (i+1 == len(rows) || rows[i+1].Score != r.Score) && positives+negatives > 0 {
			auc += (negatives - lastNegatives) * (positives + lastPositives) / 2
			averagePrecision += (positives - lastPositives) * positives / (positives + negatives)
			lastPositives, lastNegatives = positives, negatives
		}
	}
	if positives == 0 || negatives == 0 {
		return 0, 0, false
	}
	return auc / positives / negatives, averagePrecision / positives, true
}
