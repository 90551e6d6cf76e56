package main

import (
	"context"
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/datafile"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc/model"
)

// dataFlags are the argument and flags of every command that reads a data file.
type dataFlags struct {
	Data        string `arg:"" help:"Rows of features, gzipped or not; - is standard input."`
	Labels      string `group:"Data" placeholder:"FILE" help:"File with a label for each row."`
	LabelColumn string `group:"Data" placeholder:"first|last|none|NAME" help:"Column that holds the labels, and so is no feature."`
	Format      string `group:"Data" placeholder:"NAME" help:"Format of the data, if it is not recognised: ${formats}."`
	Workers     int    `placeholder:"N" help:"Number of cores to use (default: all)."`
}

// A source is an open data file.
type source struct {
	*datafile.Reader
	name    string
	console *console
}

func (f *dataFlags) open(ctx context.Context, c *console, opt datafile.Options) (*source, error) {
	if f.Workers < 0 {
		return nil, fmt.Errorf("--workers is %d, but must be at least 1", f.Workers)
	}
	opt.Format, opt.LabelFile, opt.LabelColumn = f.Format, f.Labels, f.LabelColumn
	return openSource(ctx, c, f.Data, opt)
}

func openSource(ctx context.Context, c *console, path string, opt datafile.Options) (*source, error) {
	opt.Stdin = c.in
	r, err := datafile.Open(ctx, path, opt)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "standard input"
	}
	return &source{Reader: r, name: path, console: c}, nil
}

// expectedBy returns what a model requires of a data file.
func expectedBy[T kernel.Float](m *model.Model[T]) datafile.Options {
	return datafile.Options{Dim: m.Dim(), Names: m.Columns(), LabelName: m.LabelColumn()}
}

// readAll returns all the rows of a file, and their labels if it has any.
func readAll[T kernel.Float](ctx context.Context, s *source) (blas.Matrix[T], []string, error) {
	meter := s.console.newMeter()
	values, labels, err := datafile.Append[T](ctx, s.Reader, nil, nil, -1, s.progress(meter, "reading"))
	meter.clear()
	if err != nil {
		return blas.Matrix[T]{}, nil, err
	}
	rows := asRows(values, s.Dim())
	s.report(rows.Rows)
	return rows, labels, nil
}

// stream passes the rows of a file to use, size at a time, and returns their number.
func stream[T kernel.Float](ctx context.Context, s *source, stage string, size int, use func(rows blas.Matrix[T], labels []string) error) (int, error) {
	meter := s.console.newMeter()
	defer meter.clear()
	progress := s.progress(meter, stage)
	values, labels := make([]T, 0, size*s.Dim()), make([]string, 0, size)
	for count := 0; ; {
		var err error
		if values, labels, err = datafile.Append(ctx, s.Reader, values[:0], labels[:0], size, nil); err != nil {
			return count, err
		}
		rows := asRows(values, s.Dim())
		if err := use(rows, labels); err != nil {
			return count, s.locate(check.OffsetRow(err, count))
		}
		progress()
		if count += rows.Rows; rows.Rows < size {
			meter.clear()
			s.report(count)
			return count, nil
		}
	}
}

// blockRows returns the number of rows in a block of a stream, given the values
// that come in and go out for each.
func blockRows(in, out int) int { return min(max(kernel.MaxLanes, (1<<21)/max(in, out)), 2048) }

func asRows[T kernel.Float](values []T, dim int) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: len(values) / dim, Cols: dim, Stride: dim, Data: values}
}

func (s *source) progress(m *meter, stage string) func() {
	return func() {
		done, total := s.Progress()
		m.show(stage, done, total)
	}
}

// report prints the shape that was read.
func (s *source) report(rows int) {
	labels := "no labels"
	if s.Labelled() {
		labels = "with labels"
	}
	fmt.Fprintf(s.console.log, "read %s: %d rows × %d features, %s\n", s.name, rows, s.Dim(), labels)
}

// locate adds the file's name to an error about one of its rows.
func (s *source) locate(err error) error {
	if e, ok := err.(*knn.RowError); ok { //nolint:errorlint // a wrapped one already says whose row it is
		return fmt.Errorf("%s, counting from 0: %w", s.name, e)
	}
	return err
}
