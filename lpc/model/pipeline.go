package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/transform"
)

// tileRows is the number of rows that go through all the stages while in cache.
const tileRows = 12

// A pipeline applies stages in order, on one goroutine.
type pipeline[T kernel.Float] struct {
	stages []transform.Stage[T]
	tiles  []blas.Matrix[T] // the input of each stage
	width  int              // of the last stage's output
}

// A batchStage has a quicker way with many rows, whose bits may differ from Apply's.
type batchStage[T kernel.Float] interface {
	ApplyBatch(dst, rows blas.Matrix[T])
}

// newPipeline returns scratch space for a number of rows of dim columns.
func newPipeline[T kernel.Float](stages []transform.Stage[T], rows, dim int) pipeline[T] {
	p := pipeline[T]{stages: stages, width: dim}
	for _, stage := range stages {
		p.tiles = append(p.tiles, blas.NewMatrix[T](min(rows, tileRows), p.width))
		p.width = stage.Width(p.width)
	}
	return p
}

// apply transforms one row.
func (p pipeline[T]) apply(dst, x []T) {
	if len(p.stages) == 0 {
		copy(dst, x)
		return
	}
	copy(p.tiles[0].Data, x) // passing x itself would move it to the heap
	for i, stage := range p.stages {
		out := dst
		if i+1 < len(p.stages) {
			out = p.tiles[i+1].Row(0)
		}
		stage.Apply(out, p.tiles[i].Row(0))
	}
}

// applyAll transforms the rows into dst, which must not overlap them.
func (p pipeline[T]) applyAll(dst, rows blas.Matrix[T]) {
	for lo := 0; lo < rows.Rows; lo += tileRows {
		in := rows.Slice(lo, min(lo+tileRows, rows.Rows))
		for i := 0; len(p.stages) == 0 && i < in.Rows; i++ {
			copy(dst.Row(lo+i), in.Row(i))
		}
		for i, stage := range p.stages {
			out := dst.Slice(lo, lo+in.Rows)
			if i+1 < len(p.stages) {
				out = p.tiles[i+1].Slice(0, in.Rows)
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
}

// applied returns the transform of rows that are known to be finite. The result
// may be the rows themselves, but changes them only if they are disposable.
func applied[T kernel.Float](ctx context.Context, stages []transform.Stage[T], rows blas.Matrix[T], disposable bool, workers int) (blas.Matrix[T], error) {
	if len(stages) == 0 || rows.Rows == 0 {
		return rows, nil
	}
	width, dst := newPipeline(stages, 0, rows.Cols).width, rows
	if !disposable || width != rows.Cols {
		dst = blas.NewMatrix[T](rows.Rows, width)
	}
	size := min(8*tileRows, rows.Rows)
	return dst, parallel.EachBlock(ctx, rows.Rows, size, workers, func() func(lo, hi int) error {
		p, block := newPipeline(stages, size, rows.Cols), blas.NewMatrix[T](size, dst.Cols)
		return func(lo, hi int) error {
			p.applyAll(block, rows.Slice(lo, hi))
			for i := lo; i < hi; i++ {
				if err := check.Row(block.Row(i-lo), i); err != nil {
					return blame(column.Schema{}, err, rows)
				}
				copy(dst.Row(i), block.Row(i-lo))
			}
			return nil
		}
	})
}

// blame restates an error about a transformed row in terms of the row given.
func blame[T kernel.Float](s column.Schema, err error, given blas.Matrix[T]) error {
	e, ok := errors.AsType[*lpc.RowError](err)
	if !ok || e.Col < 0 {
		return err
	}
	return cmp.Or(checkRow(s, given.Row(e.Row), e.Row), check.InRow(e.Row, fmt.Errorf("preprocessing takes it %w", lpc.ErrRange)))
}

// renumber restates an error about one of some chosen rows in terms of them all.
func renumber(err error, chosen []int) error {
	if e, ok := errors.AsType[*lpc.RowError](err); ok && e.Row < len(chosen) {
		e.Row = chosen[e.Row]
	}
	return err
}
