package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/lpc"
)

// A transform is all that comes before the coder: a scaler, and perhaps a projection.
type transform[T kernel.Float] struct {
	scaler[T]
	projection *projection[T]
}

func fitTransform[T kernel.Float](ctx context.Context, rows blas.Matrix[T], opt Options) (t transform[T], err error) {
	t.scaler = fitScaler(opt.Preprocessing, rows)
	components := value(opt.Components)
	if components == 0 || components >= rows.Cols {
		if components = rows.Cols; t.kind != Whiten {
			return t, nil
		}
	}
	if min(components, rows.Rows) > lpc.MaxWidth {
		return t, &lpc.SettingError{Name: "the number of components", Value: float64(components), Want: fmt.Sprint("at most ", lpc.MaxWidth)}
	}
	rng := rand.New(rand.NewPCG(opt.Seed, 2))
	chosen := rng.Perm(rows.Rows)[:min(rows.Rows, max(4096, 4*components))]
	sample, err := t.applied(ctx, rows.Select(chosen), true)
	if err == nil {
		t.projection, err = fitProjection(ctx, sample, components, t.kind == Whiten, rng)
	}
	return t, renumber(err, chosen)
}

// width returns the number of columns that reach the coder.
func (t *transform[T]) width() int {
	if t.projection != nil {
		return t.projection.basis.Rows
	}
	return t.dim
}

// tileRows is the number of rows that are scaled and then projected while in cache.
const tileRows = 12

// newTile returns the scratch space for applyAll and applyOne.
func (t *transform[T]) newTile() blas.Matrix[T] {
	if t.projection == nil {
		return blas.Matrix[T]{}
	}
	return blas.NewMatrix[T](tileRows, t.dim)
}

// applyAll transforms the rows into dst, which may share their memory.
func (t *transform[T]) applyAll(dst, rows, tile blas.Matrix[T]) {
	for lo := 0; lo < rows.Rows; lo += tileRows {
		hi := min(lo+tileRows, rows.Rows)
		for i := lo; i < hi; i++ {
			if t.projection == nil {
				t.apply(dst.Row(i), rows.Row(i))
			} else {
				t.center(tile.Row(i-lo), rows.Row(i))
			}
		}
		if t.projection != nil {
			blas.Mul(dst.Slice(lo, hi), tile.Slice(0, hi-lo), t.projection.packed)
		}
	}
}

// applyOne is applyAll for one row, and quicker at it.
func (t *transform[T]) applyOne(dst, x []T, tile blas.Matrix[T]) {
	if t.projection == nil {
		t.apply(dst, x)
		return
	}
	t.center(tile.Row(0), x)
	kernel.DotRows(dst, tile.Row(0), t.projection.basis.Data, t.projection.basis.Stride)
}

func (t *transform[T]) center(dst, x []T) {
	t.apply(dst, x)
	kernel.Axpy(dst, -1, t.projection.mean)
}

// applied returns the transform of rows that are known to be finite. The result
// may be the rows themselves, but changes them only if they are disposable.
func (t *transform[T]) applied(ctx context.Context, rows blas.Matrix[T], disposable bool) (blas.Matrix[T], error) {
	if t.kind == None && t.projection == nil {
		return rows, nil
	}
	dst := rows
	if !disposable || t.projection != nil {
		dst = blas.NewMatrix[T](rows.Rows, t.width())
	}
	tile := t.newTile()
	return dst, parallel.EachBlock(ctx, rows.Rows, 8*tileRows, 1, func() func(lo, hi int) error {
		return func(lo, hi int) error {
			t.applyAll(dst.Slice(lo, hi), rows.Slice(lo, hi), tile)
			for i := lo; i < hi; i++ {
				if check.Row(dst.Row(i), i) != nil {
					return check.InRow(i, errPreprocessing)
				}
			}
			return nil
		}
	})
}

var errPreprocessing = fmt.Errorf("preprocessing takes it %w", lpc.ErrRange)

// blame restates an error about a transformed row in terms of the row given.
func blame[T kernel.Float](err error, given blas.Matrix[T]) error {
	e, ok := errors.AsType[*lpc.RowError](err)
	if !ok || e.Col < 0 {
		return err
	}
	if err := check.Row(given.Row(e.Row), e.Row); err != nil {
		return err
	}
	return check.InRow(e.Row, errPreprocessing)
}

// renumber restates an error about one of some chosen rows in terms of them all.
func renumber(err error, chosen []int) error {
	if e, ok := errors.AsType[*lpc.RowError](err); ok && e.Row < len(chosen) {
		e.Row = chosen[e.Row]
	}
	return err
}
