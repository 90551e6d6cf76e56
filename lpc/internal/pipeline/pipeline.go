// Package pipeline takes rows through the members of a model: the stages transform a row, the coder
// encodes the result, and the head scores the two. Serving and training both use it.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
)

// StageRows is the number of rows that go through all the stages while in cache: whole register blocks
// of a projection's product.
const StageRows = 12

// BlockRows returns a number of transformed rows of some width that stays in cache. It makes
// whole multiples of StageRows, and whole tiles for the coder.
func BlockRows(width int) int {
	const unit, cachedValues = 3 * simd.MaxLanes, 1 << 18
	return unit * min(max(1, cachedValues/width/unit), 3)
}

// A Pipeline is one goroutine's scratch space for taking a row, or a block of rows, through one member.
// Its results last until its next call.
type Pipeline[T kernel.Float] struct {
	schema      column.Schema
	member      *modelfile.Member[T]
	inputs      []blas.Matrix[T] // the input of each stage
	transformed blas.Matrix[T]   // the output of the last
	codes       *lpc.Codes[T]
	scores      *llsvm.Scores[T]
}

// New returns a pipeline for a number of rows of dim values. The member may end after the stages, or the coder.
func New[T kernel.Float](schema column.Schema, m *modelfile.Member[T], rows, dim int) *Pipeline[T] {
	p := &Pipeline[T]{schema: schema, member: m}
	for _, stage := range m.Stages {
		p.inputs = append(p.inputs, blas.NewMatrix[T](min(rows, StageRows), dim))
		dim = stage.Width(dim)
	}
	p.transformed = blas.NewMatrix[T](rows, dim)
	if m.Head != nil {
		p.codes, p.scores = m.Coder.NewCodes(rows), m.Head.NewScores(rows, m.Coder.Width())
	}
	return p
}

// Score returns the scores of x.
func (p *Pipeline[T]) Score(x []T) ([]T, error) {
	if err := p.member.Coder.Encode(p.codes, p.Transform(x)); err != nil {
		return nil, p.Explain(err, blas.RowVector(x))
	}
	return p.scores.Data, p.member.Head.Score(p.scores, p.transformed, p.codes)
}

// Transform returns x after the stages. In a trained model those are any table, clamp and scaling, and then
// as a rule the learned metric: curves or a projection. See package transform.
func (p *Pipeline[T]) Transform(x []T) []T {
	z := p.input(0).Row(0)
	copy(z, x) // passing x itself to a stage would move it to the heap
	for i, stage := range p.member.Stages {
		next := p.input(i + 1).Row(0)
		stage.Apply(next, z)
		z = next
	}
	return z
}

// input returns the room for a stage's input, or after the last stage the coder's.
func (p *Pipeline[T]) input(stage int) *blas.Matrix[T] {
	if stage < len(p.inputs) {
		return &p.inputs[stage]
	}
	return &p.transformed
}

// ScoreBlock returns the scores of the rows before any bad one.
func (p *Pipeline[T]) ScoreBlock(ctx context.Context, rows blas.Matrix[T]) (blas.Matrix[T], error) {
	p.codes.Watch(ctx)
	defer p.codes.Watch(context.Background())
	z := p.TransformBlock(rows)
	err := p.Explain(p.member.Coder.EncodeBatch(p.codes, z), rows)
	good := check.RowsBefore(err, rows.Rows)
	if earlier := p.member.Head.Score(p.scores, z.Slice(0, good), p.codes); earlier != nil {
		err, good = earlier, check.RowsBefore(earlier, good)
	}
	return p.scores.Slice(0, good), err
}

// A batchStage has a quicker way with many rows, whose bits may differ from Apply's.
type batchStage[T kernel.Float] interface {
	ApplyBatch(dst, rows blas.Matrix[T])
}

// TransformBlock returns the rows after the stages.
func (p *Pipeline[T]) TransformBlock(rows blas.Matrix[T]) blas.Matrix[T] {
	for lo := 0; lo < rows.Rows; lo += StageRows {
		in := rows.Slice(lo, min(lo+StageRows, rows.Rows))
		for i := 0; len(p.inputs) == 0 && i < in.Rows; i++ {
			copy(p.transformed.Row(lo+i), in.Row(i))
		}
		for i, stage := range p.member.Stages {
			out := p.transformed.Slice(lo, lo+in.Rows)
			if i+1 < len(p.inputs) {
				out = p.inputs[i+1].Slice(0, in.Rows)
			}
			if batch, ok := stage.(batchStage[T]); ok {
				batch.ApplyBatch(out, in)
			} else {
				for r := range in.Rows {
					stage.Apply(out.Row(r), in.Row(r))
				}
			}
			in = out
		}
	}
	return p.transformed.Slice(0, rows.Rows)
}

// Explain restates an error about a transformed row in terms of the row that was given.
func (p *Pipeline[T]) Explain(err error, given blas.Matrix[T]) error {
	e, ok := errors.AsType[*lpc.RowError](err)
	if !ok || e.Col < 0 {
		return err
	}
	overflow := check.InRow(e.Row, fmt.Errorf("preprocessing takes it %w", lpc.ErrRange))
	return cmp.Or(CheckRow(p.schema, given.Row(e.Row), e.Row), overflow)
}

// CheckRow returns an error about the first value of a row that does not follow the schema.
func CheckRow[T kernel.Float](s column.Schema, x []T, row int) error {
	for j, value := range x {
		v, kind := float64(value), s.Kind(j)
		if kind == column.LeftOut || s.Missing && math.IsNaN(v) {
			continue
		}
		err := cell.InRange(v)
		if kind == column.Category && !math.IsNaN(v) {
			if words := len(s.Types[j].Words); v != math.Trunc(v) || v < 0 || v > float64(words) {
				err = fmt.Errorf("%v is %w: the category has the whole values 0 to %d", v, lpc.ErrRange, words)
			}
		}
		if err != nil {
			return &lpc.RowError{Row: row, Col: j, Err: err}
		}
	}
	return nil
}
