package scheme

import (
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/panel"
	"github.com/localcode/localcode/knn"
)

// A decay is LGC, LSC or Inverse: a weight that falls with distance. Every term
// is divided by the nearest anchor's, so they cannot all underflow.
type decay struct {
	name    Name
	sqSigma float64
}

func newDecay[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*encode.Frame[T], error) {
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

// reach returns the change in a squared distance that changes its term by a
// factor of about e, at most, given the least squared distance.
func (k decay) reach(least float64) float64 {
	if k.name == LGC {
		return k.sqSigma
	}
	return k.sqSigma + least
}

// weigh replaces squared distances by their weights.
func (k decay) weigh(w []float64) {
	least := slices.Min(w)
	reach := k.reach(least)
	for j, d := range w {
		switch {
		case d == least:
			w[j] = 1
		case reach < 4*kernel.Tiny[float64](): // in the limit, the nearest share the weight
			w[j] = 0
		case k.name == LGC:
			w[j] = math.Exp((least - d) / reach)
		case k.name == LSC:
			w[j] = reach / (d + k.sqSigma)
		default:
			w[j] = math.Sqrt(reach / d)
		}
	}
	kernel.Rescale(w, w, 0, 1/kernel.Sum(w))
}

// decayLanes weighs estimates of squared distances, a tile at a time.
type decayLanes[T kernel.Float] struct {
	decay
	// In each lane, a distance is its estimate plus the offset, give or take the slack.
	offset              []T
	slack, reaches      []float64
	origin, factor, top []T
}

func newDecayLanes[T kernel.Float](k decay) *decayLanes[T] {
	lanes := kernel.Lanes[T]()
	each := func() []T { return make([]T, lanes) }
	return &decayLanes[T]{k, each(), make([]float64, lanes), make([]float64, lanes), each(), each(), each()}
}

// weighEstimates replaces w[:n] by weights in each lane, and returns the lanes
// that may miss the tolerance. Terms that are off by a small fraction ρ move a
// weight γ by at most 2ρ·γ(1 − γ).
func (k *decayLanes[T]) weighEstimates(w []T, n int) (doubtful kernel.LaneSet) {
	kernel.LeastLanes(k.origin, w, n)
	gaussian, sqSigma := k.name == LGC, T(k.sqSigma)
	for l, offset := range k.offset {
		least := float64(k.origin[l] + offset)
		reach := k.sqSigma
		if gaussian {
			k.factor[l] = -1 / sqSigma
		} else {
			reach += least
			k.origin[l], k.factor[l] = -(offset + sqSigma), T(reach)
		}
		if inRange := reach > 100*k.slack[l] && reach > 4*kernel.Tiny[T]() && reach+least < kernel.Huge[T]()/16; !inRange {
			doubtful |= 1 << l
		}
		k.reaches[l] = reach
	}
	if gaussian {
		kernel.DecayLanes(w, k.origin, k.factor, n)
	} else {
		kernel.ReciprocalLanes(w, k.origin, k.factor, n)
	}
	if k.name == Inverse {
		for j, v := range w[:n*len(k.offset)] {
			w[j] = T(math.Sqrt(float64(v)))
		}
	}
	kernel.NormalizeLanes(w, k.top, n) // the nearest's term was 1
	tolerance := encode.Tolerance[T]() - kernel.NormalizeError[T](n)
	for l, top := range k.top {
		spread := 0.25
		if top < 0.5 {
			spread = float64(top * (1 - top))
		}
		if safe := 2*k.slack[l]*spread <= tolerance*k.reaches[l]; !safe {
			doubtful |= 1 << l
		}
	}
	return doubtful
}

func decayOverNearest[T kernel.Float](k decay, index knn.Index[T], s int) *encode.Frame[T] {
	anchors := index.Points()
	return &encode.Frame[T]{Anchors: anchors, Nearest: s, NewEncoder: func() encode.Encoder[T] {
		found, lanes := encode.NewTile(index, s), newDecayLanes[T](k)
		weights, exact := make([]T, len(found.SqDist)), make([]float64, s)
		relative := kernel.SqDistError[T](anchors.Cols)
		attempt := func(rows int) kernel.LaneSet {
			copy(weights, found.SqDist)
			return lanes.weighEstimates(weights, s) & kernel.FirstLanes(rows)
		}
		return encode.NewTileEncoder(found, func(dst *encode.Codes[T], first int, tile blas.Matrix[T]) error {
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
					found.Remeasure(l, tile.Row(l), anchors)
					lanes.offset[l], lanes.slack[l] = 0, float64(found.Slack[l])
				}
				doubtful = attempt(tile.Rows)
			}
			dst.SetWeights(first, tile.Rows, weights)
			for l := range doubtful.All {
				near, weight := dst.Row(first + l)
				for j, anchor := range near {
					exact[j] = kernel.SqDist64(tile.Row(l), anchors.Row(int(anchor)))
				}
				k.weigh(exact)
				if err := encode.Narrow(weight, exact, first+l); err != nil {
					return err
				}
			}
			return nil
		})
	}}
}

// decayOverAll gets the distances from [panel.Expand].
func decayOverAll[T kernel.Float](k decay, anchors blas.Matrix[T]) *encode.Frame[T] {
	terms, origin, longest := panel.Expand(anchors)
	wide := blas.Convert[float64](anchors)
	return &encode.Frame[T]{Anchors: anchors, NewEncoder: func() encode.Encoder[T] {
		return encode.NewProductEncoder(terms, origin, &denseDecay[T]{newDecayLanes[T](k), encode.NewPrecise[T](wide), longest})
	}}
}

type denseDecay[T kernel.Float] struct {
	*decayLanes[T]
	exact   *encode.Precise[T]
	longest float64 // of the anchors, from the origin
}

func (k *denseDecay[T]) Weigh(products, sqNorms []T, relative float64) (doubtful kernel.LaneSet) {
	dim := k.exact.Anchors.Cols
	normError, underflow := kernel.SqDistError[T](dim), float64(dim)*kernel.Tiny[T]()
	if k.name == LGC {
		normError = 0 // all the anchors share it
	}
	for l, sqNorm := range sqNorms {
		span := math.Sqrt(float64(sqNorm)+underflow) + k.longest
		k.slack[l] = (relative/2+6*kernel.Roundoff[T]())*span*span + normError*float64(sqNorm) + underflow
		if inRange := span*span < kernel.Huge[T]()/16; !inRange {
			doubtful |= 1 << l
		}
	}
	return doubtful | k.weighEstimates(products, k.exact.Anchors.Rows)
}

func (k *denseDecay[T]) Mend(weight, x []T, _, row int) error {
	if err := k.exact.Load(x, row); err != nil {
		return err
	}
	d := k.exact.SqDists()
	k.weigh(d)
	return encode.Narrow(weight, d, row)
}
