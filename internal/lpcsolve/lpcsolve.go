// Package lpcsolve assembles and solves the system of eq. 10 for package lpc.
//
// LPC-S solves a tile of rows at once, one in each SIMD lane. It estimates the
// error of each, and redoes in float64 those that are in doubt. Full LPC is one
// affine map. Both take L from a [Laplacian], and a [Tape] differentiates the
// codes of LPC-S.
package lpcsolve

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
)

// The defaults of s, and of λ as a multiple of the graph's bandwidth.
const (
	DefaultNearest = 10
	DefaultLambda  = 0.35
)

// An Objective is everything in eq. 10 but the row.
type Objective[T kernel.Float] struct {
	Anchors     blas.Matrix[T]
	Links       Links
	Lambda      float64
	FullDegrees bool
}

// New returns the coder of LPC-S on the s nearest anchors, or of full LPC if s is
// 0. It copies the anchors, which must have passed [check.Spread].
func New[T kernel.Float](ctx context.Context, o Objective[T], s int) (*encode.Frame[T], error) {
	if s == 0 {
		o.Anchors = o.Anchors.Clone()
		return newAffine(ctx, o)
	}
	index, err := knn.New(o.Anchors, s)
	if err != nil {
		return nil, err
	}
	n, err := NewNearest(ctx, o, index, s)
	return &encode.Frame[T]{Anchors: n.Anchors, Nearest: s, NewEncoder: n.newEncoder}, err
}
