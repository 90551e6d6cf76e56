package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Options says how to read a file, and what a model expects of it.
type Options struct {
	Format      string    // one of Formats, or "" to detect it
	LabelFile   string    // IDX, npy, npz, or text with one label a line
	LabelColumn string    // "first", "last", "none", a name, or "" if not given
	NeedLabels  bool      // a file without labels is an error
	Dim         int       // the model's dimension, or 0 without a model
	Names       []string  // the model's column names, to which a header is matched
	LabelName   string    // the name of the model's label column
	Stdin       io.Reader // what the path "-" reads
}

func (opt Options) check(path string) error {
	switch {
	case opt.Format != "" && !slices.Contains(Formats(), opt.Format):
		return fmt.Errorf("unknown format %q; --format takes %s", opt.Format, strings.Join(Formats(), ", "))
	case opt.LabelFile != "" && opt.LabelColumn != "" && opt.LabelColumn != "none":
		return errors.New("give either --labels or --label-column, not both")
	case path == "-" && opt.LabelFile == "-":
		return errors.New("the data and the labels cannot both come from standard input")
	case opt.Dim < 0 || opt.Dim > MaxDim:
		return fmt.Errorf("dimension %d is outside the range 1 to %d", opt.Dim, MaxDim)
	}
	return nil
}

// source yields the rows of one format.
type source interface {
	// read fills row and returns its label, if it has one, or io.EOF.
	read(row []float64) (label string, at position, err error)
}

// dataset is an opened file of any format.
type dataset struct {
	source
	layout
	labelled bool       // the source gives labels
	labels   *labelList // labels kept apart from the rows, or nil
	rows     int        // or unknown
	credible bool       // the input is large enough to hold that many rows
}

// Reader reads a data file row by row. Only Progress may be called
// concurrently with its other methods.
type Reader struct {
	in    *input
	data  *dataset
	row   []float64
	at    position // of the row last returned
	taken int      // rows taken from data
	ahead []record // those among them that Next has yet to return
	err   error    // what ended the rows
}

// record is a row with its label and position.
type record struct {
	row   []float64
	label string
	at    position
}

// Open opens the data file at path, which is "-" for opt.Stdin. Reading fails once
// ctx is done. That includes the first pass that some inputs need before Open returns.
func Open(ctx context.Context, path string, opt Options) (*Reader, error) {
	if err := opt.check(path); err != nil {
		return nil, err
	}
	o := &opener{ctx: ctx, stdin: opt.Stdin}
	r, err := newReader(o, path, opt)
	if err != nil {
		return nil, errors.Join(err, o.close())
	}
	return r, nil
}

func newReader(o *opener, path string, opt Options) (*Reader, error) {
	in, err := o.open(path)
	if err != nil {
		return nil, err
	}
	if opt.LabelFile != "" {
		opt.LabelColumn = "none"
	}
	data, err := openData(in, opt)
	if err != nil {
		return nil, err
	}
	if opt.LabelFile != "" {
		if data.labels, err = openLabels(o, opt); err != nil {
			return nil, err
		}
	}
	if l := data.labels; l != nil && l.count != unknown && data.rows != unknown && l.count != data.rows {
		return nil, fmt.Errorf("%s: %d labels for the %d rows of %s", l.name, l.count, data.rows, in.name)
	}
	r := &Reader{in: in, data: data, row: make([]float64, len(data.columns))}
	if opt.NeedLabels && !r.Labelled() {
		return nil, fmt.Errorf("%s: labels are needed; give --label-column first|last|NAME or --labels FILE", in.name)
	}
	return r, nil
}

// Dim returns the number of features in a row.
func (r *Reader) Dim() int { return len(r.row) }

// Names returns the features' names in the order of a row, or nil.
func (r *Reader) Names() []string { return r.data.names }

// LabelName returns the name of the label column, or "" if it has none.
func (r *Reader) LabelName() string { return r.data.labelName }

// Labelled reports whether the rows come with labels.
func (r *Reader) Labelled() bool { return r.data.labelled || r.data.labels != nil }

// Progress returns the bytes read from the underlying file and its size, which
// is -1 if unknown.
func (r *Reader) Progress() (done, total int64) {
	done, total = r.in.meter.done.Load(), r.in.meter.total
	if total != unknown {
		done = min(done, total) // the directory of an npz is read twice
	}
	return done, total
}

// Next returns the next row and its label, or io.EOF after the last. The row
// is valid until the next call. After an error, Next keeps returning it.
func (r *Reader) Next() (row []float64, label string, err error) {
	var rec record
	if len(r.ahead) > 0 {
		rec, r.ahead[0] = r.ahead[0], record{}
		r.ahead = r.ahead[1:]
	} else if rec, err = r.take(r.row); err != nil {
		return nil, "", err
	}
	r.at = rec.at
	return rec.row, rec.label, nil
}

// take reads a row from the file into row.
func (r *Reader) take(row []float64) (record, error) {
	if r.err != nil {
		return record{}, r.err
	}
	label, at, err := r.data.read(row)
	switch labels := r.data.labels; {
	case errors.Is(err, io.EOF) && r.taken == 0:
		err = inFile(r.in.name, errNoRows)
	case errors.Is(err, io.EOF) && labels != nil:
		err = labels.end(r.in.name, r.taken)
	case err == nil && labels != nil:
		if label, err = labels.next(); errors.Is(err, io.EOF) {
			err = at.wrap(fmt.Errorf("the row has no label: %s ends after %d", labels.name, r.taken))
		}
	}
	if r.err = err; err != nil {
		return record{}, err
	}
	r.taken++
	return record{row, label, at}, nil
}

// Close releases the files that r holds. It does not close Options.Stdin.
func (r *Reader) Close() error {
	r.ahead, r.err = nil, inFile(r.in.name, os.ErrClosed)
	return r.in.opener.close()
}
