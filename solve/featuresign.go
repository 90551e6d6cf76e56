package solve

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// FeatureSign sets x to a minimiser by feature-sign search (Lee, Battle, Raina
// and Ng, 2006). Once the signs of x are guessed, the objective is quadratic.
// The search moves towards the minimum of that quadratic, revising the signs
// on the way, and on arrival activates the variable that is furthest from
// optimal. With k active variables, a step costs O(nk).
func (s *Lasso[T]) FeatureSign(x []T, gram blas.Matrix[T], c, penalty []T) (ok bool) {
	ok = s.load(x, gram, c, penalty) && s.search()
	return s.store(x) && ok
}

// search improves y until it meets the optimality conditions. If the steps go
// in circles, the errors in H exceed the tolerance, which then grows.
func (s *Lasso[T]) search() (ok bool) {
	const maxLoosening = 64 // the "modest multiple" that [Lasso] promises
	for loosening := T(1); loosening <= maxLoosening; loosening *= 4 {
		for range s.maxSteps() {
			tolerance := loosening * s.roundingError(norm1(s.y))
			if tolerance >= 1 || math.IsNaN(float64(tolerance)) {
				return false // y has run off so far that rounding hides c
			}
			if !s.improve(tolerance) {
				return !math.IsNaN(float64(kernel.Dot(s.correlation, s.correlation)))
			}
		}
	}
	return false
}

// improve takes one step, unless no condition is missed by more than tolerance.
func (s *Lasso[T]) improve(tolerance T) (moved bool) {
	s.multiply(s.correlation, s.y)
	kernel.Rescale(s.correlation, s.correlation, 0, -1)
	kernel.Axpy(s.correlation, 1, s.c)

	residual, settled := s.direction[:len(s.active)], true
	for k, i := range s.active {
		if s.y[k]*s.sign[i] < 0 { // rounding carried it just past zero
			s.sign[i] = -s.sign[i]
		}
		residual[k] = s.correlation[i] - s.sign[i]*s.penalty[i]
		settled = settled && abs(residual[k]) <= tolerance
	}
	if settled {
		i, excess := s.worstInactive(tolerance)
		if i < 0 {
			return false
		}
		// With the other residuals taken as zero, the new variable is sure to
		// set off in the direction of its sign.
		s.enter(i, signOf(s.correlation[i]))
		clear(residual)
		residual = append(residual, s.sign[i]*excess*s.factor.reciprocal[len(residual)])
	} else {
		s.factor.forward(residual)
	}
	curvature := kernel.Dot(residual, residual)
	s.factor.backward(residual)
	s.descend(residual, curvature)
	return true
}

// worstInactive returns the inactive variable whose correlation most exceeds
// its penalty, and by how much, or −1 if none does by more than tolerance.
func (s *Lasso[T]) worstInactive(tolerance T) (worst int, excess T) {
	worst, excess = -1, tolerance
	penalty := s.penalty[:len(s.correlation)]
	for i, r := range s.correlation {
		if e := abs(r) - penalty[i]; e > excess && s.sign[i] == 0 {
			worst, excess = i, e
		}
	}
	return worst, excess
}

// descend moves y to the lowest point along the Newton step d, where
// curvature is dᵀHd. The slope of the objective is −curvature times the
// distance that remains, and jumps by 2·penalty·|d| where a variable changes
// sign. A variable at which the slope turns positive leaves.
//
// If the active columns are dependent, d is a long null vector, and this
// exchanges the newest variable for an older one.
func (s *Lasso[T]) descend(d []T, curvature T) {
	for remaining := T(1); ; {
		k, step := s.firstZero(d, remaining)
		kernel.Axpy(s.y, step, d)
		if k < 0 {
			return
		}
		i := s.active[k]
		remaining -= step + 2*s.penalty[i]*abs(d[k])/curvature
		if remaining <= 0 {
			s.leave(k)
			return
		}
		s.y[k], s.sign[i] = 0, -s.sign[i]
	}
}
