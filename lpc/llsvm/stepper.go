package llsvm

import (
	"math"

	"github.com/localcode/localcode/internal/kernel"
)

// A stepper is RMSprop with one scale for each vector of parameters, rather
// than for each parameter, so that learning does not depend on the axes.
type stepper struct {
	sums  []float64 // of each vector's squared gradients, the earlier ones faded
	steps float64   // the same sum of ones
	fade  float64   // all sums are stored divided by this, so that they fade for free
}

func newStepper(vectors int) stepper { return stepper{sums: make([]float64, vectors), fade: 1} }

// advance begins a step.
func (s *stepper) advance() {
	const memory = 0.999
	s.steps, s.fade = s.steps*memory+1, s.fade*memory
	if s.fade < 1e-9 {
		kernel.Rescale(s.sums, s.sums, 0, s.fade)
		s.fade = 1
	}
}

// scale records a vector's squared gradient, and returns the reciprocal of its
// root mean square.
func (s *stepper) scale(vector int, sqGradient float64) float64 {
	s.sums[vector] += sqGradient / s.fade
	return 1 / (math.Sqrt(s.sums[vector]*s.fade/s.steps) + 1e-8)
}
