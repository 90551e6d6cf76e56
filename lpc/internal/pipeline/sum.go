package pipeline

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/modelfile"
)

// A Sum is a [Pipeline] for each member of a model, and adds up their weighted scores.
type Sum[T kernel.Float] struct{ Members []*Pipeline[T] }

// NewSum returns a Sum for a number of rows.
func NewSum[T kernel.Float](parts *modelfile.Parts[T], rows int) *Sum[T] {
	s := &Sum[T]{}
	for i := range parts.Members {
		s.Members = append(s.Members, New(parts.Schema, &parts.Members[i], rows, parts.Len()))
	}
	return s
}

// Score returns the scores of x.
func (s *Sum[T]) Score(x []T) ([]T, error) {
	for _, p := range s.Members {
		if _, err := p.Score(x); err != nil {
			return nil, err
		}
	}
	scores, err := s.add(1)
	return scores.Data, err
}

// ScoreBlock returns the scores of the rows before any bad one.
func (s *Sum[T]) ScoreBlock(ctx context.Context, rows blas.Matrix[T]) (_ blas.Matrix[T], err error) {
	for _, p := range s.Members {
		if scores, earlier := p.ScoreBlock(ctx, rows); earlier != nil {
			rows, err = rows.Slice(0, scores.Rows), earlier
		}
	}
	scores, earlier := s.add(rows.Rows)
	if earlier != nil {
		err = earlier
	}
	return scores, err
}

// add puts the weighted sum for a number of rows in place of the first member's scores.
func (s *Sum[T]) add(rows int) (blas.Matrix[T], error) {
	sum := s.Members[0].scores.Slice(0, rows)
	if len(s.Members) == 1 {
		return sum, nil
	}
	kernel.Rescale(sum.Data, sum.Data, 0, T(s.Members[0].member.Weight))
	for _, p := range s.Members[1:] {
		kernel.Axpy(sum.Data, T(p.member.Weight), p.scores.Data[:len(sum.Data)])
	}
	for i := range rows {
		if check.Row(sum.Row(i), i) != nil {
			return sum.Slice(0, i), check.InRow(i, fmt.Errorf("its scores are %w", lpc.ErrRange))
		}
	}
	return sum, nil
}
