package scheme

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
)

// A decay is LGC, LSC or Inverse: a weight that falls with distance.
type decay struct {
	name    Name
	sqSigma float64
}

// reach returns the change in a squared distance that changes its term by a
// factor of about e, at most, given the least squared distance.
func (k decay) reach(least float64) float64 {
	if k.name == LGC {
		return k.sqSigma
	}
	return k.sqSigma + least
}

// weigh replaces squared distances, each less a common offset, by their
// weights, and returns the greatest. Every term is divided by the nearest's, so
// they cannot all underflow.
func weigh[T kernel.Float](k decay, w []T, least, offset T) (peak T) {
	switch reach := k.reach(float64(least + offset)); {
	case reach < 4*kernel.Tiny[T](): // in the limit, the nearest share the weight
		for j, d := range w {
			if w[j] = 0; d == least {
				w[j] = 1
			}
		}
	case k.name == LGC:
		kernel.Decay(w, w, least, T(-1/reach))
	default:
		kernel.Reciprocal(w, w, -(offset + T(k.sqSigma)), T(reach))
	}
	if k.name == Inverse {
		for j, v := range w {
			w[j] = T(math.Sqrt(float64(v)))
		}
	}
	peak = 1 / kernel.AbsSum(w)
	kernel.Rescale(w, w, 0, peak)
	return peak
}

// weighEstimates is weigh for squared distances with an error of up to slack,
// and reports whether the weights are within the tolerance. Terms that are off
// by a small fraction ρ move a weight γ by at most 2ρ·γ(1 − γ).
func weighEstimates[T kernel.Float](k decay, w []T, least, offset T, slack float64) bool {
	reach := k.reach(float64(least + offset))
	if inRange := reach > max(100*slack, 4*kernel.Tiny[T]()) && reach+float64(least+offset) < kernel.Huge[T]()/16; !inRange {
		return false
	}
	peak := min(float64(weigh(k, w, least, offset)), 0.5)
	return 2*slack*peak*(1-peak) <= lpc.Tolerance[T]()*reach
}

func newDecay[T kernel.Float](name Name, anchors blas.Matrix[T], p Params) (*lpc.Frame[T], error) {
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

func decayOverNearest[T kernel.Float](k decay, index knn.Index[T], s int) *lpc.Frame[T] {
	anchors := index.Points()
	return lpc.NewFrame(anchors, lpc.Layout{Width: s, Sparse: true, SumsToOne: true}, func() lpc.Encoder[T] {
		e, exact, relative := newByTile(index, s), make([]float64, s), kernel.SqDistError[T](anchors.Cols)
		e.weigh = func(dst *lpc.Codes[T], first int, tile blas.Matrix[T]) error {
			for l := range tile.Rows {
				x, slack := tile.Row(l), e.found.Slack[l]
				near, estimates := e.found.Row(l)
				_, weight := dst.Row(first + l)
				// LGC ignores an error that the estimates share. The others measure it.
				least := estimates[0]
				if k.name != LGC {
					least = kernel.SqDist(x, anchors.Row(int(near[0])))
					slack = 2*slack + relative*float64(least)
				}
				if copy(weight, estimates); weighEstimates(k, weight, estimates[0], least-estimates[0], slack) {
					continue
				}
				for j, anchor := range near {
					weight[j] = kernel.SqDist(x, anchors.Row(int(anchor)))
				}
				if weighEstimates(k, weight, kernel.Least(weight), 0, relative*float64(weight[s-1])+float64(len(x))*kernel.Tiny[T]()) {
					continue
				}
				for j, anchor := range near {
					exact[j] = kernel.SqDist64(x, anchors.Row(int(anchor)))
				}
				weigh(k, exact, exact[0], 0)
				if err := lpc.Narrow(weight, exact, first+l); err != nil {
					return err
				}
			}
			return nil
		}
		return e
	})
}

// decayOverAll gets the distances from ‖x‖² − 2x·v + ‖v‖², with x and v
// measured from the mean of the anchors.
func decayOverAll[T kernel.Float](k decay, anchors blas.Matrix[T]) *lpc.Frame[T] {
	origin, zero := make([]T, anchors.Cols), make([]T, anchors.Cols)
	for i := range anchors.Rows {
		kernel.Axpy(origin, 1/T(anchors.Rows), anchors.Row(i))
	}
	vectors, sqNorms, longest := anchors.Clone(), make([]T, anchors.Rows), 0.0
	for i := range sqNorms {
		kernel.Axpy(vectors.Row(i), -1, origin)
		sqNorm := kernel.SqDist64(vectors.Row(i), zero)
		sqNorms[i], longest = T(sqNorm), max(longest, math.Sqrt(sqNorm))
		kernel.Rescale(vectors.Row(i), vectors.Row(i), 0, -2)
	}
	product, wide := newProduct(vectors, origin), blas.Convert[float64](anchors)
	normError, underflow := kernel.SqDistError[T](anchors.Cols), float64(anchors.Cols)*kernel.Tiny[T]()
	if k.name == LGC {
		normError = 0 // all the anchors share it
	}

	return lpc.NewFrame(anchors, lpc.Layout{Width: anchors.Rows, SumsToOne: true}, func() lpc.Encoder[T] {
		e, exact := product.newEncoder(), newPrecise[T](wide)
		e.weigh = func(weight, x []T, i int, sqNorm T, relative float64) error {
			kernel.Axpy(weight, 1, sqNorms)
			least, span := kernel.Least(weight), math.Sqrt(float64(sqNorm)+underflow)+longest
			slack := (relative/2+6*kernel.Roundoff[T]())*span*span + normError*float64(sqNorm) + underflow
			if span*span < kernel.Huge[T]()/16 && weighEstimates(k, weight, least, sqNorm, slack) {
				return nil
			}
			if err := exact.load(x, i); err != nil {
				return err
			}
			d := exact.sqDists()
			weigh(k, d, kernel.Least(d), 0)
			return lpc.Narrow(weight, d, i)
		}
		return e
	})
}
