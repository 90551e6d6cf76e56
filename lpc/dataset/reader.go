package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// source yields the rows of one format.
type source interface {
	// read fills r.values and the other fields of r, or returns io.EOF.
	read(r *row) error
}

// content is an opened file of any format.
type content struct {
	source
	*decoder
	labelled bool       // the source gives labels
	labels   *labelList // labels kept apart from the rows, or nil
	rows     int        // or unknown
	credible bool       // the input is large enough to hold that many rows
}

// A row is one of a file, with its label and position.
type row struct {
	values []float64
	label  string
	kept   []string
	dates  []dateOffset // without a model, those that have an offset
	at     position
}

// A Reader is an open data file, for [ReadAll] or [Stream].
type Reader struct {
	in         *input
	data       *content
	opt        Options
	last       row
	taken      int   // rows taken from data
	unlabelled int   // those among them that were skipped
	ahead      []row // those that next has yet to return
	err        error // what ended the rows
}

// Open opens the data file at path, which is "-" for opt.Stdin, and reads enough to know its
// columns. Reading fails once ctx is done.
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
	in, err := o.open(path, opt.Content, opt.Progress)
	if err != nil {
		return nil, err
	}
	if opt.LabelFile != "" {
		opt.LabelColumn = "none"
	}
	opt.Live = opt.Live && opt.forModel() && in.meter.total == unknown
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
	r := &Reader{in: in, data: data, opt: opt}
	r.last.values = make([]float64, r.dim())
	if opt.NeedLabels && !r.labelled() {
		return nil, fmt.Errorf("%s: labels are needed; give --label-column NAME|NUMBER|first|last or --labels FILE", in.name)
	}
	return r, nil
}

// dim returns the number of values in a row.
func (r *Reader) dim() int { return len(r.data.columns) + len(r.data.offsets) }

func (r *Reader) labelled() bool { return r.data.labelled || r.data.labels != nil }

// next returns the next row, which is valid until the next call, or io.EOF after the
// last. After an error it keeps returning that.
func (r *Reader) next() (*row, error) {
	if len(r.ahead) == 0 {
		return &r.last, r.take(&r.last)
	}
	r.last, r.ahead[0] = r.ahead[0], row{}
	r.ahead = r.ahead[1:]
	return &r.last, nil
}

// take reads a row from the file, past any that are skipped for lack of a label.
func (r *Reader) take(dst *row) error {
	for r.err == nil {
		r.err = r.read(dst)
		switch {
		case r.err == nil && dst.label == "" && r.opt.SkipMissingLabels && r.opt.needsEachLabel() && r.labelled():
			r.unlabelled++
		case r.err == nil:
			return nil
		case !errors.Is(r.err, io.EOF):
		case r.unlabelled == r.taken:
			r.err = fmt.Errorf("%w with a label", inFile(r.in.name, ErrNoRows))
		default:
			r.data.noteUnseen(r.taken)
			if r.unlabelled > 0 {
				r.opt.note("%s: skipped %s without a label", r.in.name, plural(r.unlabelled, "row"))
			}
		}
	}
	return r.err
}

// read reads the next row and its label.
func (r *Reader) read(dst *row) error {
	dst.dates = dst.dates[:0]
	err := r.data.read(dst)
	switch labels := r.data.labels; {
	case errors.Is(err, io.EOF) && r.taken == 0:
		err = inFile(r.in.name, ErrNoRows)
	case errors.Is(err, io.EOF) && labels != nil:
		err = labels.end(r.in.name, r.taken)
	case err == nil && labels != nil:
		if dst.label, err = labels.next(); errors.Is(err, io.EOF) {
			err = dst.at.wrap(fmt.Errorf("the row has no label: %s ends after %d", labels.name, r.taken))
		}
	}
	if err == nil {
		r.taken++
	}
	return err
}

// Close releases the files that r holds. It does not close the readers in its options.
func (r *Reader) Close() error {
	r.ahead, r.err = nil, inFile(r.in.name, os.ErrClosed)
	return r.in.opener.close()
}
