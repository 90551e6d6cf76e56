package engine

import (
	"context"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
)

// An Objective is everything in eq. 10 but the row.
type Objective[T kernel.Float] struct {
	Anchors     blas.Matrix[T]
	Links       Links
	Lambda      float64
	FullDegrees bool
}

// NewLPC returns the coder of LPC-S on the s nearest anchors, or of full LPC if s is
// 0. It copies the anchors, which must have passed [check.Spread].
func NewLPC[T kernel.Float](ctx context.Context, o Objective[T], s int) (*Coder[T], error) {
	if s == 0 {
		o.Anchors = o.Anchors.Clone()
		return newAffine(ctx, o)
	}
	index, err := knn.New(o.Anchors, s)
	if err != nil {
		return nil, err
	}
	c, err := NewLPCS(ctx, o, index, s)
	return &Coder[T]{Anchors: c.Anchors, Nearest: s, NewEncoder: c.newEncoder}, err
}
