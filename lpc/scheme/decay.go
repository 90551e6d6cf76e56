package scheme

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A decay is LGC, LSC or Inverse: a weight that falls with distance. Every term
// is divided by the nearest anchor's, so they cannot all underflow.
type decay struct {
	name    Name
	sqSigma float64
}

func newDecay[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*engine.Coder[T], error) {
	k := decay{name: name}
	if p.Sigma != nil {
		k.sqSigma = *p.Sigma * *p.Sigma
	}
	if p.Nearest == 0 {
		return decayOverAll(k, anchors.Clone()), nil
	}
	index, err := knn.New(anchors, p.Nearest)
	if err != nil {
		return nil, err
	}
	return decayOverNearest(k, index, p.Nearest), nil
}

// scale returns the change in a squared distance that changes its term by a
// factor of about e, at most, given the least squared distance.
func (k decay) scale(least float64) float64 {
	if k.name == LGC {
		return k.sqSigma
	}
	return k.sqSigma + least
}

// weigh replaces squared distances by their weights.
func (k decay) weigh(w []float64) {
	least := slices.Min(w)
	scale := k.scale(least)
	for j, d := range w {
		switch {
		case d == least:
			w[j] = 1
		case scale < 4*fp.Tiny[float64](): // in the limit, the nearest share the weight
			w[j] = 0
		case k.name == LGC:
			w[j] = math.Exp((least - d) / scale)
		case k.name == LSC:
			w[j] = scale / (d + k.sqSigma)
		default:
			w[j] = math.Sqrt(scale / d)
		}
	}
	kernel.Rescale(w, w, 0, 1/fp.Sum(w))
}

// decayLanes weighs estimates of squared distances, a tile at a time.
type decayLanes[T kernel.Float] struct {
	decay
	// In each lane, a distance is its estimate plus the offset, give or take the slack.
	offset []T
	slack  []float64

	scales         []float64 // see [decay.scale]
	origin, factor []T       // of the kernel that weighs
	top            []T       // the greatest weight
}

func newDecayLanes[T kernel.Float](k decay) *decayLanes[T] {
	lanes := kernel.Lanes[T]()
	each := func() []T { return make([]T, lanes) }
	return &decayLanes[T]{k, each(), make([]float64, lanes), make([]float64, lanes), each(), each(), each()}
}

// weighEstimates replaces w[:n] by weights in each lane, and returns the lanes
// that may miss the tolerance. Terms that are off by a small fraction ρ move a
// weight γ by at most 2ρ·γ(1 − γ).
func (k *decayLanes[T]) weighEstimates(w []T, n int) (doubtful simd.LaneSet) {
	special.LeastLanes(k.origin, w, n)
	gaussian, sqSigma := k.name == LGC, T(k.sqSigma)
	for l, offset := range k.offset {
		least := float64(k.origin[l] + offset)
		scale := k.sqSigma
		if gaussian {
			k.factor[l] = -1 / sqSigma
		} else {
			scale += least
			k.origin[l], k.factor[l] = -(offset + sqSigma), T(scale)
		}
		if inRange := scale > 100*k.slack[l] && scale > 4*fp.Tiny[T]() && scale+least < fp.Huge[T]()/16; !inRange {
			doubtful |= 1 << l
		}
		k.scales[l] = scale
	}
	if gaussian {
		special.DecayLanes(w, k.origin, k.factor, n)
	} else {
		special.ReciprocalLanes(w, k.origin, k.factor, n)
	}
	if k.name == Inverse {
		for j, v := range w[:n*len(k.offset)] {
			w[j] = T(math.Sqrt(float64(v)))
		}
	}
	special.NormalizeLanes(w, k.top, n) // the nearest's term was 1
	tolerance := engine.Tolerance[T]() - special.NormalizeError[T](n)
	for l, top := range k.top {
		spread := 0.25
		if top < 0.5 {
			spread = float64(top * (1 - top))
		}
		if safe := 2*k.slack[l]*spread <= tolerance*k.scales[l]; !safe {
			doubtful |= 1 << l
		}
	}
	return doubtful
}

func decayOverNearest[T kernel.Float](k decay, index knn.Index[T], s int) *engine.Coder[T] {
	anchors := index.Points()
	return &engine.Coder[T]{Anchors: anchors, Nearest: s, NewEncoder: func() engine.Encoder[T] {
		found, lanes := engine.NewSearch(index, s), newDecayLanes[T](k)
		weights, exact := make([]T, len(found.SqDist)), make([]float64, s)
		relative := simd.SqDistError[T](anchors.Cols)
		attempt := func(rows int) simd.LaneSet {
			copy(weights, found.SqDist)
			return lanes.weighEstimates(weights, s) & simd.FirstLanes(rows)
		}
		return engine.NewNearestEncoder(found, func(index []int32, weight []T, tile blas.Matrix[T]) error {
			for l := range tile.Rows {
				// LGC ignores an error that the estimates share. The others measure it.
				lanes.offset[l], lanes.slack[l] = 0, float64(found.Slack[l])
				if k.name != LGC {
					least := kernel.SqDist(tile.Row(l), anchors.Row(int(found.Index[l])))
					lanes.offset[l], lanes.slack[l] = least-found.SqDist[l], 2*lanes.slack[l]+relative*float64(least)
				}
			}
			doubtful := attempt(tile.Rows)
			if doubtful != 0 {
				for l := range doubtful.All {
					found.Remeasure(l, tile.Row(l))
					lanes.offset[l], lanes.slack[l] = 0, float64(found.Slack[l])
				}
				doubtful = attempt(tile.Rows)
			}
			engine.FromLanes(weight, weights, tile.Rows, s)
			for l := range doubtful.All {
				for j, anchor := range index[l*s:][:s] {
					exact[j] = kernel.SqDist64(tile.Row(l), anchors.Row(int(anchor)))
				}
				k.weigh(exact)
				if err := engine.Narrow(weight[l*s:], exact, l); err != nil {
					return err
				}
			}
			return nil
		})
	}}
}

// decayOverAll gets the distances from [dense.Expand].
func decayOverAll[T kernel.Float](k decay, anchors blas.Matrix[T]) *engine.Coder[T] {
	terms, origin, longest := dense.Expand(anchors)
	wide := blas.Convert[float64](anchors)
	return &engine.Coder[T]{Anchors: anchors, NewEncoder: func() engine.Encoder[T] {
		weigher := &denseDecay[T]{newDecayLanes[T](k), engine.NewRow64[T](wide), longest}
		return engine.NewProductEncoder(terms, origin, weigher)
	}}
}

type denseDecay[T kernel.Float] struct {
	*decayLanes[T]
	exact   *engine.Row64[T]
	longest float64 // of the anchors, from the origin
}

func (k *denseDecay[T]) Weigh(products, sqNorms []T, relative float64) (doubtful simd.LaneSet) {
	dim := k.exact.Anchors.Cols
	normError, underflow := simd.SqDistError[T](dim), float64(dim)*fp.Tiny[T]()
	if k.name == LGC {
		normError = 0 // all the anchors share it
	}
	for l, sqNorm := range sqNorms {
		span := math.Sqrt(float64(sqNorm)+underflow) + k.longest
		k.slack[l] = (relative/2+6*fp.Roundoff[T]())*span*span + normError*float64(sqNorm) + underflow
		if inRange := span*span < fp.Huge[T]()/16; !inRange {
			doubtful |= 1 << l
		}
	}
	return doubtful | k.weighEstimates(products, k.exact.Anchors.Rows)
}

func (k *denseDecay[T]) Redo(weight, x []T, row int) error {
	if err := k.exact.Load(x, row); err != nil {
		return err
	}
	d := k.exact.SqDists()
	k.weigh(d)
	return engine.Narrow(weight, d, row)
}
