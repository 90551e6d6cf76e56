// Package pipeline takes rows through the members of a model. In each, the stages transform a row, the
// coder encodes the result, and the head scores the two. Serving and training both use it.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/lpc/scheme"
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

// A Pipeline is one goroutine's scratch space for following a [Plan] with a row, or with a block
// of rows. Its results last until its next call.
type Pipeline[T kernel.Float] struct {
	*Plan[T]
	results []blas.Matrix[T] // of each node. One that only feeds other stages holds StageRows at a time.
	scorers []scorer[T]
}

// A scorer is the scratch space for a member's coder and head.
type scorer[T kernel.Float] struct {
	*modelfile.Member[T]
	rows     blas.Matrix[T] // after the stages
	codes    *lpc.Codes[T]
	scores   *llsvm.Scores[T]
	constant bool // every code is 1 on the one anchor

	// These are what the coder and the head call after their checks. The latter may be nil.
	encoder engine.Encoder[T]
	byRow   *engine.RowScorer[T]
}

// New returns a pipeline for one member, and a number of rows of dim values.
func New[T kernel.Float](schema column.Schema, m *modelfile.Member[T], rows, dim int) *Pipeline[T] {
	return NewPlan(schema, []modelfile.Member[T]{*m}, dim).New(rows)
}

// New returns a pipeline for a number of rows.
func (plan *Plan[T]) New(rows int) *Pipeline[T] {
	p := &Pipeline[T]{Plan: plan}
	for i, n := range p.nodes {
		height := min(rows, StageRows)
		if slices.ContainsFunc(p.places, func(at place) bool { return at.node == i }) {
			height = rows
		}
		p.results = append(p.results, blas.NewMatrix[T](height, n.width))
	}
	for i, at := range p.places {
		s := scorer[T]{Member: &p.members[i], rows: p.results[at.node]}
		s.rows.Cols, s.rows.Data = at.width, s.rows.Data[at.first:]
		if s.Head != nil {
			s.codes, s.scores = s.Coder.NewCodes(rows), s.Head.NewScores(rows, s.Coder.Width())
			s.encoder, s.byRow = engine.EncoderOf[T](s.codes), engine.ScorerOf[T](s.scores)
			s.constant = s.IsLinear() && s.Coder.Name() == scheme.LPCS
			for j := 0; s.constant && j < rows; j++ {
				s.codes.Weight[j] = 1
			}
		}
		p.scorers = append(p.scorers, s)
	}
	return p
}

// Score returns the scores of x. The pipeline must be for one row.
func (p *Pipeline[T]) Score(x []T) (scores []T, err error) {
	p.apply(x, len(p.nodes))
	for i := range p.scorers {
		s := &p.scorers[i]
		z, index, weight := s.row(), s.codes.Index, s.codes.Weight
		if s.constant {
			err = check.Row(z, 0)
		} else {
			err = s.encoder.Encode(context.Background(), index, weight, z)
		}
		if err == nil && (s.byRow == nil || !s.byRow.Score(s.scores.Data, z, index, weight)) {
			err = s.Head.Score(s.scores, s.rows, s.codes)
		}
		if err != nil {
			return nil, p.Explain(err, blas.RowVector(x))
		}
	}
	return p.scorers[0].scores.Data, p.sum(1)
}

func (s *scorer[T]) row() []T { return s.rows.Data[:s.rows.Cols] }

// sum puts the weighted sum of the members' scores, for a number of rows, in place of the first's.
func (p *Pipeline[T]) sum(rows int) error {
	if len(p.scorers) == 1 {
		return nil
	}
	first := &p.scorers[0]
	sum, factor := first.scores.Data[:rows*first.scores.Cols], T(first.Weight)
	for i := 1; i < len(p.scorers); i, factor = i+1, 1 {
		weight := T(p.scorers[i].Weight)
		for j, score := range p.scorers[i].scores.Data[:len(sum)] {
			sum[j] = factor*sum[j] + weight*score
		}
	}
	for j, score := range sum {
		if math.IsInf(float64(score), 0) { // rounding has taken it past the greatest float
			return check.InRow(j/first.scores.Cols, fmt.Errorf("its scores are %w", lpc.ErrRange))
		}
	}
	return nil
}

// Transform returns x after the first member's stages. In a trained model those are any table, clamp and
// scaling, and then as a rule the learned metric: curves or a projection. See package transform.
func (p *Pipeline[T]) Transform(x []T) []T {
	p.apply(x, p.places[0].node+1)
	return p.scorers[0].row()
}

// apply takes x through the first n nodes.
func (p *Pipeline[T]) apply(x []T, n int) {
	copy(p.results[0].Data, x) // passing x itself to a stage would move it to the heap
	for i := 1; i < n; i++ {
		node := &p.nodes[i]
		node.stage.Apply(p.results[i].Data[:node.width], p.results[node.parent].Data[:p.nodes[node.parent].width])
	}
}

// ScoreBlock returns the scores of the rows before any bad one.
func (p *Pipeline[T]) ScoreBlock(ctx context.Context, rows blas.Matrix[T]) (_ blas.Matrix[T], err error) {
	p.applyBlock(rows, len(p.nodes))
	good := rows.Rows
	shorten := func(earlier error) {
		if earlier != nil {
			err, good = p.Explain(earlier, rows), check.RowsBefore(earlier, good)
		}
	}
	for _, s := range p.scorers {
		if s.constant {
			shorten(ctx.Err())
			for i := 0; i < good; i++ { //nolint:intrange // a bad row ends the loop
				shorten(check.Row(s.rows.Row(i), i))
			}
		} else {
			s.codes.Watch(ctx)
			shorten(s.Coder.EncodeBatch(s.codes, s.rows.Slice(0, good)))
			s.codes.Watch(context.Background())
		}
		shorten(s.Head.Score(s.scores, s.rows.Slice(0, good), s.codes))
	}
	shorten(p.sum(good))
	return p.scorers[0].scores.Slice(0, good), err
}

// A batchStage has a quicker way with many rows, whose bits may differ from Apply's.
type batchStage[T kernel.Float] interface {
	ApplyBatch(dst, rows blas.Matrix[T])
}

// TransformBlock returns the rows after the first member's stages.
func (p *Pipeline[T]) TransformBlock(rows blas.Matrix[T]) blas.Matrix[T] {
	p.applyBlock(rows, p.places[0].node+1)
	return p.scorers[0].rows.Slice(0, rows.Rows)
}

// applyBlock takes the rows through the first n nodes.
func (p *Pipeline[T]) applyBlock(rows blas.Matrix[T], n int) {
	for i := 0; p.results[0].Rows >= rows.Rows && i < rows.Rows; i++ { // a member may have no stages
		copy(p.results[0].Row(i), rows.Row(i))
	}
	for lo := 0; lo < rows.Rows; lo += StageRows {
		hi := min(lo+StageRows, rows.Rows)
		result := func(node int) blas.Matrix[T] {
			switch {
			case node == 0:
				return rows.Slice(lo, hi)
			case p.results[node].Rows < rows.Rows:
				return p.results[node].Slice(0, hi-lo)
			}
			return p.results[node].Slice(lo, hi)
		}
		for i := 1; i < n; i++ {
			stage, out, in := p.nodes[i].stage, result(i), result(p.nodes[i].parent)
			if batch, ok := stage.(batchStage[T]); ok {
				batch.ApplyBatch(out, in)
				continue
			}
			for r := range in.Rows {
				stage.Apply(out.Row(r), in.Row(r))
			}
		}
	}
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
