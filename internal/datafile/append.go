package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/kernel"
)

const (
	blockValues = 1 << 20 // in the largest block of rows gathered before they are joined
	checkValues = 1 << 16 // between checks of the context
)

// Append reads up to limit further rows, or all if limit is negative, onto
// data, and their labels onto labels if r has any. The end of the file is not
// an error: it shows as fewer than limit rows. After an error, the slices hold
// the rows before it, unless there were too many. Append calls progress, if not
// nil, now and then.
//
// When the number of rows is known, data grows once. Otherwise blocks are
// gathered and joined, which briefly takes twice the final size.
func Append[T kernel.Float](ctx context.Context, r *Reader, data []T, labels []string, limit int, progress func()) ([]T, []string, error) {
	dim := r.Dim()
	if limit < 0 {
		limit = math.MaxInt
	}
	if progress == nil {
		progress = func() {}
	}
	if r.data.credible {
		rows := min(limit, r.data.rows-r.taken+len(r.ahead))
		if err := r.in.checkRoom(rows, dim, r.Labelled(), r.in.source.size()); err != nil {
			return data, labels, err
		}
		if cap(data) == 0 {
			data = make([]T, 0, rows*dim) // unlike Grow, this touches no page yet
		}
		data = slices.Grow(data, rows*dim)
		if r.Labelled() {
			labels = slices.Grow(labels, rows)
		}
	}

	var (
		full [][]T
		err  error
	)
	for n := range limit {
		if n%(checkValues/dim+1) == 0 {
			if err = ctx.Err(); err != nil {
				break
			}
			progress()
		}
		var (
			row   []float64
			label string
		)
		if row, label, err = r.Next(); err != nil {
			break
		}
		if cap(data)-len(data) < dim {
			if err := r.in.checkRoom(n+1, dim, r.Labelled(), r.in.source.done.Load()); err != nil {
				return nil, nil, err // joining the blocks would take as much again
			}
			full = append(full, data)
			data = make([]T, 0, min(n+1, limit-n, blockValues/dim)*dim)
		}
		if j := convert(data[len(data):len(data)+dim], row); j >= 0 {
			err = r.at.wrapColumn(r.data.columns[j], fmt.Errorf("%g is too large for %T; rescale the column or use float64", row[j], T(0)))
			break
		}
		data = data[:len(data)+dim]
		if r.Labelled() {
			labels = append(labels, label)
		}
	}
	if full != nil {
		data = slices.Concat(append(full, data)...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	progress()
	return data, labels, err
}

// convert copies src to dst. It returns the index of the first value that
// overflows T, or -1.
func convert[T kernel.Float](dst []T, src []float64) int {
	dst = dst[:len(src)]
	for j, v := range src {
		dst[j] = T(v)
		if !finite(float64(dst[j])) {
			return j
		}
	}
	return -1
}

// checkRoom refuses a dense matrix that is out of all proportion to the bytes
// behind it, as a gzip bomb or a few lines of LIBSVM with a high index can ask
// for, or beyond an int.
func (in *input) checkRoom(rows, dim int, labelled bool, bytes int64) error {
	perRow := int64(dim)
	if labelled {
		perRow += 4 // a string takes the room of that many float32s
	}
	if values := min(max(FreeValues, ValuesPerByte*bytes), math.MaxInt/8); int64(rows) > values/max(perRow, 1) {
		return fmt.Errorf("%s: %d rows of %d features are too many to hold as a dense matrix: the limit for %d bytes of input is %d values; if they are real, save them as a plain npy",
			in.name, rows, dim, bytes, values)
	}
	return nil
}
