package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/localcode/localcode/lpc/column"
)

// A dataFile is an opened file of any format.
type dataFile struct {
	*decoder
	read     func(*row) error // fills the next row, or returns io.EOF
	given    Options          // as Open got them
	labelled bool             // by the source, or else by labels
	labels   *labelReader     // labels kept apart from the rows, or nil
	rows     int              // or unknown
	rowsFit  bool             // the input is large enough to hold that many, so room can be made for them
}

// A row is the values of one example, with its label and its position in the file.
type row struct {
	values []float64
	label  string
	group  string // the text of its cell, like the next
	weight string
	kept   []string
	dates  []dateOffset // without a model, those that have an offset
	at     position
}

// A Reader is an open data file, for [ReadAll] or [Stream].
type Reader struct {
	in         *input
	data       *dataFile
	last       row
	taken      int   // rows taken from data
	unlabelled int   // those among them that were skipped
	ahead      []row // those that next has yet to return
	err        error // what ended the rows
}

// Open opens the data file at path, which is "-" for opt.Stdin, and reads enough to know its
// columns. Reading fails once ctx is done.
func Open(ctx context.Context, path string, opt Options) (_ *Reader, err error) {
	if err := opt.check(path); err != nil {
		return nil, err
	}
	o := &opener{ctx: ctx, stdin: opt.Stdin}
	defer func() {
		if err != nil {
			err = errors.Join(err, o.close())
		}
	}()
	in, err := o.open(path, opt.Content, opt.Progress)
	if err != nil {
		return nil, err
	}
	given := opt
	if opt.LabelFile != "" {
		opt.LabelColumn = "none"
	}
	opt.LiteralLabels = opt.LiteralLabels || passForMissing(opt.Classes)
	opt.Live = opt.Live && opt.forModel() && in.raw.total == unknown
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
	data.given, data.labelled = given, data.labelled || data.labels != nil
	r := &Reader{in: in, data: data}
	r.last.values = make([]float64, r.dim())
	if opt.NeedLabels && !data.labelled {
		return nil, fmt.Errorf("%s: labels are needed; "+
			"set Options.LabelColumn (a name, a number, first or last) or Options.LabelFile", in.name)
	}
	return r, nil
}

// dim returns the number of values in a row.
func (r *Reader) dim() int { return len(r.data.columns) + len(r.data.offsets) }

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
	skips := r.data.labelled && r.data.opt.SkipMissingLabels && r.data.opt.needsEachLabel()
	for r.err == nil {
		r.err = r.read(dst)
		switch {
		case r.err == nil && dst.label == "" && skips:
			r.unlabelled++
		case r.err == nil:
			return nil
		case !errors.Is(r.err, io.EOF):
		case r.unlabelled == r.taken:
			r.err = fmt.Errorf("%w with a label", inFile(r.in.name, ErrNoRows))
		default:
			r.data.noteUnseen(r.taken)
			r.data.noteCount("skipped %s without a label", r.unlabelled, "row")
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
		err = labels.checkEnd(r.in.name, r.taken)
	case err == nil && labels != nil:
		if dst.label, err = labels.next(); errors.Is(err, io.EOF) {
			err = dst.at.errorf(none, "the row has no label: %s ends after %d", labels.name, r.taken)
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

// NeedsFloat64 looks at this many rows, or at fewer if they are wide, and allows this much rounding.
const (
	aheadRows   = 4096
	aheadValues = 1 << 20
	maxRounding = 1e-5 // of a column's spread
)

// maxExact32 bounds the whole numbers that a float32 tells apart.
const maxExact32 = 1 << 24

// NeedsFloat64 reports whether float32 would damage some column of the next few
// thousand rows, which are still there to be read.
func (r *Reader) NeedsFloat64() (bool, error) {
	more := true
	for more && len(r.ahead) < min(aheadRows, max(2, aheadValues/r.dim())) {
		next := row{values: make([]float64, r.dim())}
		if err := r.take(&next); errors.Is(err, io.EOF) {
			more = false
		} else if err != nil {
			return false, err
		} else {
			r.ahead = append(r.ahead, next)
		}
	}
	var values []float64
	for j := range r.data.columns {
		values = values[:0]
		for _, next := range r.ahead {
			if v := next.values[j]; !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		named := slices.ContainsFunc(r.data.keys.named, func(k namedColumn) bool { return k.j == j })
		if named && r.data.schema.Kind(j) == column.Number && nearlyUnique(values) {
			continue
		}
		if losesPrecision(values, more) {
			return true, nil
		}
	}
	return false, nil
}

// losesPrecision reports whether float32 would damage a column, of which there may be more
// to come. It judges by the densest half of the different values, so that neither a
// few outliers nor a common code for gaps can hide the others.
func losesPrecision(values []float64, more bool) bool {
	rounding := func(v float64) float64 { return math.Abs(v - float64(float32(v))) }
	slices.Sort(values)
	same := func(a, b float64) bool { return math.Abs(a-b) <= 1e-15*math.Abs(a) } // such as 0.3 and 0.1 + 0.2
	v := slices.CompactFunc(values, same)
	if len(v) == 0 || math.IsInf(rounding(v[0])+rounding(v[len(v)-1]), 0) {
		return len(v) > 0
	}
	if len(v) == 1 {
		// A constant stays constant however it is rounded, but one too large for
		// float32 to count in may be a clock that has yet to move.
		return math.Abs(v[0]) > maxExact32 && more
	}
	half := len(v) / 2
	dense := v[:half+1]
	for i := range v[half:] {
		if v[i+half]-v[i] < dense[half]-dense[0] {
			dense = v[i:][:half+1]
		}
	}
	// Losing whole units matters at any spread: the difference between two columns of
	// timestamps may be seconds, though each spans years.
	limit := min(maxRounding*(dense[half]-dense[0]), 0.5)
	return slices.ContainsFunc(dense, func(x float64) bool { return rounding(x) > limit })
}
