// Package llsvm is the locally linear classifier of Pang et al.'s eq. 1. Each
// class has a linear function at each anchor, and a row's code γ weights them:
//
//	F(x) = Σₘ γₘ(x)·(wₘ·x + bₘ).
//
// The class with the greatest F is the prediction. With targets there is one class,
// and F is the prediction. Any [lpc.Coder] will do.
// Most programs want package lpc/model, which chooses the settings and keeps
// the coder and the classifier together.
//
// # Training
//
// [Dual] and [Pegasos] train a support vector machine for each class against
// the rest, on fixed codes. Dual converges to a stated tolerance. Pegasos, the
// paper's solver, needs only one batch at a time. [Refine] moves the anchors
// too, which is usually the most accurate.
//
// With few rows in a class, the local functions have too much freedom. The
// shared term writes wₘ = w₀ + uₘ and penalises w₀ less, which pulls them
// towards one linear model.
//
// Training divides the rows by their root mean square length and appends a
// constant for the bias, so that no setting depends on the data's scale.
// It does not centre them, and is slow to converge under a large offset.
package llsvm
