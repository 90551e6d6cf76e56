package solve

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// LARS sets x to a minimiser by the lasso form of least angle regression
// (Efron, Hastie, Johnstone and Tibshirani, 2004). It raises the penalties
// until zero is the minimiser, and follows the piecewise linear path of
// minimisers as they fall back. With k active variables, a piece costs O(nk).
//
// Errors add up along the path, so its end is checked afresh and, if need be,
// corrected by the steps of [Lasso.FeatureSign].
func (s *Lasso[T]) LARS(x []T, gram blas.Matrix[T], c, penalty []T) (ok bool) {
	if s.load(x, gram, c, penalty) {
		s.followPath()
		ok = s.search()
	}
	return s.store(x) && ok
}

// followPath keeps y optimal for the bounds penalty + t·rate while t falls to
// zero. The rates are the penalties themselves, but for a floor that gives
// the unpenalised variables a path too.
func (s *Lasso[T]) followPath() {
	const leastRate = 0x1p-10
	var t T
	for i, p := range s.penalty {
		s.rate[i] = leastRate
		if p > leastRate {
			s.rate[i] = p
		}
		if excess := abs(s.c[i]) - p; excess > t*s.rate[i] {
			t = excess / s.rate[i]
		}
	}
	copy(s.correlation, s.c)

	for range s.maxSteps() {
		// Along d, the active correlations fall as fast as their bounds.
		d := s.direction[:len(s.active)]
		for k, i := range s.active {
			d[k] = s.sign[i] * s.rate[i]
		}
		s.factor.forward(d)
		s.factor.backward(d)
		s.multiply(s.slope, d)

		leaving, step := s.firstZero(d, t)
		entering, sign, step := s.firstBound(t, step, s.roundingError(norm1(s.y)+step*norm1(d)))
		kernel.Axpy(s.y, step, d)
		kernel.Axpy(s.correlation, -step, s.slope)
		t -= step
		switch {
		case entering >= 0:
			s.enter(entering, sign)
		case leaving >= 0:
			s.leave(leaving)
		default:
			return
		}
	}
}

// firstBound returns the inactive variable whose correlation first crosses
// its bound as t falls, the sign of that bound, and the step to there. If none
// does before limit, it returns −1 and limit. A correlation that stays within
// roundingError of its bound, as that of a duplicate column does, has not crossed.
func (s *Lasso[T]) firstBound(t, limit, roundingError T) (first int, sign, step T) {
	first, step = -1, limit
	n := len(s.correlation)
	slope, penalty, rate := s.slope[:n], s.penalty[:n], s.rate[:n]
	for i, now := range s.correlation {
		then := now - step*slope[i]
		if excess := abs(then) - penalty[i] - (t-step)*rate[i]; excess > roundingError && s.sign[i] == 0 {
			first, sign = i, signOf(then)
			slack := max(0, penalty[i]+t*rate[i]-sign*now)
			step *= slack / (slack + excess)
		}
	}
	return first, sign, step
}
