package calibrate

import (
	"context"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// MatchShares adjusts the intercepts until each class's probabilities add up to its share of
// the rows, by iterative proportional fitting.
//
// The rows are those that the classifier was trained on, so it may know their labels by heart.
// Held has the mean probability that a class got on its own rows when they were held out. The sum
// to expect of new rows lies between the plain one and the one with that in place of those rows'
// own, and an intercept moves only while the class's share is outside those two.
func MatchShares[T kernel.Float](
	ctx context.Context, intercepts []T, temperature float64,
	scores blas.Matrix[T], labels []int, weights, held []float64,
) error {
	p := make([]T, scores.Cols)
	const iterations, enough = 20, 0.005 // the latter is a step in a log probability
	for range iterations {
		rows, own, others := make([]float64, len(p)), make([]float64, len(p)), make([]float64, len(p))
		for i, label := range labels {
			copy(p, scores.Row(i))
			kernel.Axpy(p, 1, intercepts)
			kernel.Rescale(p, p, p[fp.ArgMax(p)], T(1/temperature))
			QuickSoftmax(p)
			w := weights[i]
			rows[label], own[label], p[label] = rows[label]+w, own[label]+w*float64(p[label]), 0
			for class, v := range p {
				others[class] += w * float64(v)
			}
		}
		var longest float64
		for class, share := range rows {
			least, most := others[class]+min(own[class], share*held[class]), others[class]+own[class]
			step := math.Log(share / max(min(max(share, least), most), share/100))
			intercepts[class] += T(temperature * step)
			longest = max(longest, math.Abs(step))
		}
		if longest < enough || ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}
