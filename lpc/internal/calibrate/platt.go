// Package calibrate turns a classifier's scores into probabilities that can be believed:
// the softmax of (score + intercept)/temperature.
//
// Its functions take a row of finite scores and a weight for each label.
package calibrate

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// Platt returns the temperature and the intercepts that make the labels most likely. The rows
// must be ones that the classifier was not trained on. The intercepts are one multiple of
// the logarithms of the priors, whose mean is 0, so that many classes cannot overfit them.
//
// As in Platt scaling, n rows vouch for a label only with probability (n+1)/(n+2), so that
// a few flawless predictions do not make it certain. That doubt is shared out by the priors,
// or it would outweigh the rows of a rare class.
func Platt[T kernel.Float](scores blas.Matrix[T], labels []int, weights []float64, logPriors []T) (float64, []T) {
	intercepts := make([]T, scores.Cols)
	unit := spread(scores)
	if unit == 0 {
		return 1, intercepts
	}
	evaluate := likelihood(scores, labels, weights, logPriors, unit)
	// The loss is convex, so Newton's method needs only to halve a step that goes too far.
	at := evaluate(1, 0)
	for range 100 {
		det := at.hββ*at.hαα - at.hβα*at.hβα
		dβ, dα := (at.hβα*at.gα-at.hαα*at.gβ)/det, (at.hβα*at.gβ-at.hββ*at.gα)/det
		next := at
		for ; -(dβ*at.gβ+dα*at.gα) > tolerance && next.loss >= at.loss; dβ, dα = dβ/2, dα/2 {
			next = evaluate(max(at.β+dβ, leastβ), at.α+dα)
		}
		if next.loss >= at.loss {
			break
		}
		at = next
	}
	temperature := unit / at.β
	kernel.Axpy(intercepts, T(at.α*temperature), logPriors)
	return temperature, intercepts
}

const (
	tolerance = 1e-3 // on the loss
	leastβ    = 1e-3 // keeps the order of the scores
	ridge     = 4    // on α
	// reach is how far a score may lie behind its row's best, in spreads. One outlier, far
	// from all the anchors, must not set the temperature.
	reach = 4
)

// spread returns the difference between the best and the worst score that nine rows in ten keep within.
func spread[T kernel.Float](scores blas.Matrix[T]) float64 {
	var spreads []float64
	for i := range scores.Rows {
		if s := float64(slices.Max(scores.Row(i))) - float64(slices.Min(scores.Row(i))); s > fp.Tiny[T]() {
			spreads = append(spreads, s)
		}
	}
	if spreads == nil {
		return 0
	}
	slices.Sort(spreads)
	return spreads[(len(spreads)-1)*9/10]
}

// A point has the negative log likelihood there, with its gradient g and its Hessian h.
type point struct {
	β, α          float64
	loss          float64
	gβ, gα        float64
	hββ, hβα, hαα float64
}

// likelihood returns that of the labels under the softmax of β·score/unit + α·d, where d has the log priors.
func likelihood[T kernel.Float](
	scores blas.Matrix[T], labels []int, weights []float64, d []T, unit float64,
) func(β, α float64) point {
	classes := scores.Cols
	s, p, priors := make([]T, classes), make([]T, classes), make([]T, classes)
	Softmax(priors, d, 1)
	doubt, total := float64(classes)/float64(classes-1)/float64(len(labels)+2), fp.Sum(weights)
	return func(β, α float64) point {
		at := point{β: β, α: α, loss: ridge * α * α / 2, gα: ridge * α, hαα: ridge, hββ: 1e-9}
		for i, label := range labels {
			kernel.Rescale(s, scores.Row(i), slices.Max(scores.Row(i)), T(1/unit))
			for k, v := range s {
				s[k] = max(v, -reach)
				p[k] = T(β)*s[k] + T(α)*d[k]
			}
			best := fp.ArgMax(p)
			top := float64(p[best])
			QuickSoftmax(p)

			// These are the moments of s and d under p, and their means under the target.
			var ms, md, ss, sd, dd float64
			for k := range p {
				p, s, d := float64(p[k]), float64(s[k]), float64(d[k])
				ms, md = ms+p*s, md+p*d
				ss, sd, dd = ss+p*s*s, sd+p*s*d, dd+p*d*d
			}
			ts := (1-doubt)*float64(s[label]) + doubt*float64(kernel.Dot(priors, s))
			td := (1-doubt)*float64(d[label]) + doubt*float64(kernel.Dot(priors, d))

			w := weights[i] * float64(len(labels)) / total
			at.loss += w * (top - math.Log(float64(p[best])) - β*ts - α*td)
			at.gβ, at.gα = at.gβ+w*(ms-ts), at.gα+w*(md-td)
			at.hββ, at.hβα, at.hαα = at.hββ+w*(ss-ms*ms), at.hβα+w*(sd-ms*md), at.hαα+w*(dd-md*md)
		}
		return at
	}
}
