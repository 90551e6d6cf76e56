package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/model"
)

func init() {
	register.DoFn3x1[string, []float, func(string), error](&encodeFn{})
	register.Emitter1[string]()
}

// batchRows is enough rows to fill the coder's SIMD lanes many times over.
const batchRows = 256

// An encodeFn turns rows into lines of codes, a batch at a time.
// It emits a row later than it takes it, and so loses its timestamp and window:
// use it in the global window only.
type encodeFn struct {
	ModelPath string // Beam sends only exported fields to the workers

	model *model.Model[float] // shared by the whole worker
	ids   []string            // of the rows that wait
	rows  blas.Matrix[float]
	codes *lpc.Codes[float]
}

// Setup runs once for each instance, of which a worker may have many.
func (fn *encodeFn) Setup(ctx context.Context) error {
	m, err := sharedModel(ctx, fn.ModelPath)
	if err != nil {
		return fmt.Errorf("model %s: %w", fn.ModelPath, err)
	}
	fn.model, fn.rows, fn.codes = m, blas.NewMatrix[float](batchRows, m.Dim()), m.NewCodes(batchRows)
	return nil
}

// ProcessElement adds a row to the batch, and encodes the batch if it is full.
func (fn *encodeFn) ProcessElement(id string, row []float, emit func(string)) error {
	copy(fn.rows.Row(len(fn.ids)), row)
	if fn.ids = append(fn.ids, id); len(fn.ids) < batchRows {
		return nil
	}
	return fn.flush(emit)
}

// FinishBundle encodes the last rows. A bundle is what a runner commits or
// retries, so no row may wait for the next one.
func (fn *encodeFn) FinishBundle(emit func(string)) error { return fn.flush(emit) }

func (fn *encodeFn) flush(emit func(string)) error {
	ids := fn.ids
	fn.ids = ids[:0]
	if err := fn.model.EncodeBatch(fn.codes, fn.rows.Slice(0, len(ids))); err != nil {
		// A row's place in the batch would mean nothing to the user.
		if e, ok := errors.AsType[*lpc.RowError](err); ok {
			return badRow(ids[e.Row], e.Col, e.Err)
		}
		return err
	}
	for i, id := range ids {
		index, weight := fn.codes.Row(i)
		emit(formatCode(id, index, weight))
	}
	return nil
}
