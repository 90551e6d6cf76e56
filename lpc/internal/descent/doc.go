// Package descent learns a metric, anchors and a locally linear head together, by
// stochastic gradient descent. With z = f(x) and γ the LPC-S code of z, the scores are
//
//	F(x) = Σₘ γₘ·Wₘ(z, 1) + W₀(z, 1),
//
// and f is a linear map plus, for each column, a curve with values in the space of z.
// [Inputs] hold what f reads, a [Loss] says what is learnt, and a [Run] learns it. A
// [Linear] is the plain linear model under the same losses.
//
// Results depend on the data and the seed, and never on the number of workers.
package descent
