package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A Table is the rows of a file, or some of them. Each has [column.Schema.Len] values.
type Table[T kernel.Float] struct {
	Rows   blas.Matrix[T]
	Labels []string // of each row, or nil; with a schema, "" for one that is missing and not needed
	Schema column.Schema

	// Groups and Weights have one for each row, if the options give a column for them.
	Groups  []string
	Weights []float64

	// Kept has for each row the text of the columns in [Options].Keep, and KeptNames their names.
	Kept      [][]string
	KeptNames []string

	data *dataFile
	runs []rowRun
}

// A rowRun is rows that follow each other in the file, with no line between them.
type rowRun struct {
	row int // the first, in the table
	at  position
}

// Read opens a file, and returns all its rows.
func Read[T kernel.Float](ctx context.Context, path string, opt Options) (*Table[T], error) {
	r, err := Open(ctx, path, opt)
	if err != nil {
		return nil, err
	}
	t, err := ReadAll[T](r)
	return t, errors.Join(err, r.Close())
}

// blockValues is the size of the largest block of rows that is gathered before they are joined.
const blockValues = 1 << 20

// ReadAll returns all the rows. If their number is not known, it gathers blocks and joins
// them, which briefly takes twice their size.
func ReadAll[T kernel.Float](r *Reader) (*Table[T], error) {
	t, dim := newTable[T](r), r.dim()
	if r.data.rowsFit {
		if err := r.in.checkRoom(r.data.rows, dim, r.data.labelled, r.in.raw.size()); err != nil {
			return nil, err
		}
		t.Rows.Data = make([]T, 0, r.data.rows*dim)
	}
	var full [][]T
	var dates []dateOffset
	for {
		next, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if n := t.Rows.Rows + 1; cap(t.Rows.Data)-len(t.Rows.Data) < dim {
			if err := r.in.checkRoom(n, dim, r.data.labelled, r.in.raw.done); err != nil {
				return nil, err
			}
			full, t.Rows.Data = append(full, t.Rows.Data), make([]T, 0, min(n, blockValues/dim)*dim)
		}
		r.data.keys.add(next.values)
		for _, date := range next.dates {
			dates = append(dates, dateOffset{t.Rows.Rows, date.j, date.offset})
		}
		if err := t.add(next); err != nil {
			return nil, err
		}
	}
	if full != nil {
		t.Rows.Data = slices.Concat(append(full, t.Rows.Data)...)
	}
	if !r.data.opt.forModel() {
		if err := t.finishSchema(dates); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Stream passes the rows to use, up to size at a time, in a table that is valid until use
// returns. Any rows before a bad one are passed on first. It applies [Table.Locate] to use's error.
//
// Only the whole of a file shows its words, keys, gaps and zones. So without a schema in the
// options, a column of words is an error, and a date is only its instant.
func Stream[T kernel.Float](r *Reader, size int, use func(*Table[T]) error) error {
	if j := slices.IndexFunc(r.data.dictionaries, func(s *dictionary) bool { return s != nil }); j >= 0 {
		return fmt.Errorf("%s: %s holds words, so the file cannot be streamed without a schema",
			r.in.name, r.data.describe(j))
	}
	r.data.streaming = true
	t := newTable[T](r)
	var failure error
	flush := func() error {
		if t.truncate(t.Rows.Rows); t.Rows.Rows > 0 && failure == nil { // a bad row may have left its group or weight
			failure = t.Locate(use(t))
		}
		t.truncate(0)
		return failure
	}
	if r.data.opt.Live {
		r.in.raw.beforeWait = flush
		defer func() { r.in.raw.beforeWait = nil }()
	}
	for {
		next, err := r.next()
		if err == nil {
			err = t.add(next)
		}
		switch {
		case err == nil && t.Rows.Rows < size:
		case flush() != nil, errors.Is(err, io.EOF):
			return failure
		case err != nil:
			return err
		}
	}
}

func newTable[T kernel.Float](r *Reader) *Table[T] {
	rows := blas.Matrix[T]{Cols: r.dim(), Stride: r.dim()}
	return &Table[T]{Rows: rows, Schema: r.data.schema, KeptNames: r.data.keptNames, data: r.data}
}

func (t *Table[T]) add(r *row) error {
	if d := t.data; d.group != none {
		group, err := d.parseGroup(r.group)
		if err != nil {
			return r.at.wrapColumn(d.group, err)
		}
		t.Groups = append(t.Groups, group)
	}
	if d := t.data; d.weight != none {
		weight, err := d.parseWeight(r.weight)
		if err != nil {
			return r.at.wrapColumn(d.weight, err)
		}
		t.Weights = append(t.Weights, weight)
	}
	start := len(t.Rows.Data)
	dst := slices.Grow(t.Rows.Data, len(r.values))[:start+len(r.values)]
	if j := convert(dst[start:], r.values); j >= 0 {
		return r.at.wrapColumn(t.data.columns[j], cell.TooLarge(r.values[j]))
	}
	if last := len(t.runs) - 1; last < 0 || r.at.row-t.runs[last].at.row != t.Rows.Rows-t.runs[last].row {
		t.runs = append(t.runs, rowRun{t.Rows.Rows, r.at})
	}
	t.Rows.Rows, t.Rows.Data = t.Rows.Rows+1, dst
	if t.data.labelled {
		t.Labels = append(t.Labels, r.label)
	}
	if r.kept != nil {
		t.Kept = append(t.Kept, r.kept)
	}
	return nil
}

// convert copies src to dst. It returns the index of the first value that overflows T, or −1.
func convert[T kernel.Float](dst []T, src []float64) int {
	dst = dst[:len(src)]
	for j, v := range src {
		dst[j] = T(v)
	}
	if kernel.Dot(src, src) < math.MaxFloat32 {
		return -1
	}
	return slices.IndexFunc(dst, func(v T) bool { return math.IsInf(float64(v), 0) })
}

// truncate keeps the first n rows.
func (t *Table[T]) truncate(n int) {
	t.Rows.Rows, t.Rows.Data = n, t.Rows.Data[:n*t.Rows.Cols]
	t.Labels, t.Kept = t.Labels[:min(n, len(t.Labels))], t.Kept[:min(n, len(t.Kept))]
	t.Groups, t.Weights = t.Groups[:min(n, len(t.Groups))], t.Weights[:min(n, len(t.Weights))]
	t.runs = slices.DeleteFunc(t.runs, func(r rowRun) bool { return r.row >= n })
}

// position returns that of row i.
func (t *Table[T]) position(i int) position {
	r := t.runs[sort.Search(len(t.runs), func(k int) bool { return t.runs[k].row > i })-1]
	r.at.row += i - r.row
	return r.at
}

// Locate restates an error about one of the table's rows, such as a model returns, in terms
// of the file's lines and columns. It returns any other error as it is.
func (t *Table[T]) Locate(err error) error {
	e, ok := err.(*check.RowError) //nolint:errorlint // a wrapped one already says whose row it is
	switch {
	case !ok || e.Row < 0 || e.Row >= t.Rows.Rows:
		return err
	case e.Col < 0 || e.Col >= t.Rows.Cols:
		return t.position(e.Row).wrap(e.Err)
	case e.Col >= len(t.data.columns): // the offset of a date
		return t.position(e.Row).wrapColumn(t.data.columns[t.Schema.Offsets()[e.Col-len(t.data.columns)]], e.Err)
	}
	return t.position(e.Row).wrapColumn(t.data.columns[e.Col], e.Err)
}
