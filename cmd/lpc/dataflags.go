package main

import (
	"context"
	"fmt"
	"time"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/dataset"
)

// dataFlags are the argument and flags of every command that reads a data file.
type dataFlags struct {
	Data              string       `arg:"" help:"A table or an array, plain or compressed; - is standard input."`
	Labels            string       `group:"Data" placeholder:"FILE" help:"File with a label for each row."`
	LabelColumn       string       `group:"Data" placeholder:"NAME|NUMBER|first|last|none" help:"Column that holds the labels, and so is no feature. Numbers count from 1."`
	LiteralLabels     bool         `group:"Data" help:"Take labels such as NA and ? for classes, and Yes and yes for two."`
	SkipMissingLabels bool         `group:"Data" help:"In train, fit and eval, skip and count the rows whose label is missing."`
	Ignore            []string     `group:"Data" placeholder:"COLUMNS" help:"Columns to leave out, by name or number."`
	Use               []string     `group:"Data" placeholder:"COLUMNS" help:"Columns to train on, though they look like keys or names."`
	Categorical       []string     `group:"Data" placeholder:"COLUMNS" help:"Columns whose numbers or dates are categories in training."`
	Missing           bool         `group:"Data" help:"Make a model that takes gaps, even if this data has none. NaN in an array is then a gap."`
	DateOrder         column.Order `group:"Data" placeholder:"dmy|mdy" help:"Order of dates such as 01/02/2024, if the file does not show it."`
	Decimal           column.Mark  `group:"Data" placeholder:"point|comma" help:"Decimal mark of numbers such as 25,649, if their column does not show it."`
	Encoding          string       `group:"Data" placeholder:"NAME" help:"Encoding of the text, such as windows-1252 (default: UTF-8)."`
	Header            *bool        `group:"Data" negatable:"" help:"Whether the table has a header, if it does not show that."`
	ZeroBased         *bool        `group:"Data" negatable:"" help:"Whether the indices of LIBSVM count from 0."`
	Format            string       `group:"Data" placeholder:"NAME" help:"Format of the data, if it is not recognised: ${formats}."`
	Workers           int          `placeholder:"N" help:"Number of cores to use (default: all)."`
}

// A dataSource is an open data file.
type dataSource struct {
	*dataset.Reader
	name    string
	console *console
	bar     *progressBar
}

func (f *dataFlags) open(ctx context.Context, c *console, stage string, opt dataset.Options) (*dataSource, error) {
	if f.Workers < 0 {
		return nil, fmt.Errorf("--workers is %d, but must be at least 1", f.Workers)
	}
	opt.LabelFile, opt.LabelColumn, opt.LiteralLabels = f.Labels, f.LabelColumn, f.LiteralLabels
	opt.Ignore, opt.Use, opt.Categorical, opt.Missing = f.Ignore, f.Use, f.Categorical, f.Missing
	opt.Format, opt.Header, opt.ZeroBased, opt.DateOrder = f.Format, f.Header, f.ZeroBased, f.DateOrder
	opt.Decimal, opt.Encoding, opt.SkipMissingLabels = f.Decimal, f.Encoding, f.SkipMissingLabels
	return openSource(ctx, c, f.Data, stage, opt)
}

func openSource(ctx context.Context, c *console, path, stage string, opt dataset.Options) (_ *dataSource, err error) {
	s := &dataSource{name: path, console: c, bar: c.newProgressBar()}
	if path == "-" {
		s.name = "standard input"
	}
	opt.Stdin = c.in
	opt.Progress = func(done, total int64) { s.bar.show(stage, done, total) }
	opt.Log = func(note string) {
		s.bar.clear()
		c.tell(note)
	}
	if s.Reader, err = dataset.Open(ctx, path, opt); err != nil {
		s.bar.clear()
		return nil, err
	}
	return s, nil
}

func (s *dataSource) close() {
	s.bar.clear()
	_ = s.Close() // it was only read
}

// readFile returns all the rows of a file beside the data.
func readFile[T kernel.Float](ctx context.Context, c *console, path string, opt dataset.Options,
) (*dataset.Table[T], error) {
	s, err := openSource(ctx, c, path, "reading", opt)
	if err != nil {
		return nil, err
	}
	defer s.close()
	return readAll[T](s)
}

// readAll returns all the rows of an open file.
func readAll[T kernel.Float](s *dataSource) (*dataset.Table[T], error) {
	t, err := dataset.ReadAll[T](s.Reader)
	if err == nil {
		s.report(t.Rows.Rows, t.Schema, t.Labels != nil)
	}
	return t, err
}

// stream passes the rows of a file to work and then to use, up to size at a time.
// It returns their number, and the time that work took.
func stream[T kernel.Float](s *dataSource, size int, work, use func(*dataset.Table[T]) error,
) (rows int, took time.Duration, err error) {
	var last *dataset.Table[T]
	err = dataset.Stream(s.Reader, size, func(t *dataset.Table[T]) error {
		start := time.Now()
		if err := work(t); err != nil {
			return err
		}
		last, rows, took = t, rows+t.Rows.Rows, took+time.Since(start)
		return use(t)
	})
	if err == nil {
		s.report(rows, last.Schema, last.Labels != nil)
	}
	return rows, took, err
}

// blockRows returns the number of rows in a block of a stream, given the values
// that come in and go out for each.
func blockRows(in, out int) int {
	const maxValues, maxRows = 1 << 21, 2048 // a few megabytes, and enough to keep the workers busy
	return min(max(simd.MaxLanes, maxValues/max(in, out)), maxRows)
}

// report prints the shape that was read.
func (s *dataSource) report(rows int, schema column.Schema, labelled bool) {
	labels := "no labels"
	if labelled {
		labels = "with labels"
	}
	s.bar.clear()
	fmt.Fprintf(s.console.log, "read %s: %d rows × %d features, %s\n", s.name, rows, schema.Used(), labels)
}
