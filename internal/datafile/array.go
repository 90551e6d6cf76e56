package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// array reads the rows of a binary format. The first axis counts the rows, and
// the others are flattened in C order.
type array struct {
	r        io.Reader
	dtype    dtype
	rows     int // or unknown
	width    int
	vector   bool // there is only one axis
	credible bool // the input is large enough to hold the rows
	prefix   int  // bytes before each row that repeat its width
	at       position
	buf      []byte
}

// newArray returns the array whose elements follow a header of offset bytes.
func newArray(in *input, offset int64, t dtype, shape []int64) (*array, error) {
	if len(shape) == 0 {
		return nil, fmt.Errorf("%s: holds a single value, not an array of rows", in.name)
	}
	rows, width := shape[0], int64(1)
	for _, n := range shape[1:] {
		if width *= min(n, 2*MaxDim); width > MaxDim+1 { // one may be the label
			return nil, inFile(in.name, errTooWide)
		}
	}
	if rows == 0 || width == 0 {
		return nil, inFile(in.name, errNoRows)
	}
	rowSize := width * int64(t.size)
	if rows > min(math.MaxInt, math.MaxInt64/rowSize) || in.most != unknown && rows*rowSize > in.most-offset {
		return nil, fmt.Errorf("%s: the header promises %d rows of %d bytes, but %w", in.name, rows, rowSize, errTruncated)
	}
	if in.size != unknown && rows*rowSize < in.size-offset {
		return nil, inFile(in.name, errTrailing)
	}
	return &array{
		r: in, dtype: t, rows: int(rows), width: int(width), vector: len(shape) == 1,
		credible: in.most != unknown, at: position{file: in.name, row: -1},
	}, nil
}

var errTrailing = errors.New("more bytes follow the last row that the header promises; keep one array in a file")

// next returns the little-endian elements of the next row, or io.EOF.
func (a *array) next() ([]byte, error) {
	if a.buf == nil {
		a.buf = make([]byte, a.prefix+a.width*a.dtype.size)
	}
	a.at.row++
	n, err := io.ReadFull(a.r, a.buf)
	if a.prefix > 0 && n >= a.prefix {
		if width := binary.LittleEndian.Uint32(a.buf); width != uint32(a.width) {
			return nil, a.at.wrap(fmt.Errorf("the row has %d features, but the first has %d", width, a.width))
		}
	}
	// Reading on past the last row also has gzip and zip check their sums.
	switch ended := a.rows != unknown && a.at.row >= a.rows; {
	case ended && n > 0:
		return nil, inFile(a.at.file, errTrailing)
	case errors.Is(err, io.EOF) && (ended || a.rows == unknown):
		return nil, io.EOF
	case err != nil:
		return nil, a.at.wrap(err)
	}
	elements := a.buf[a.prefix:]
	a.dtype.toLittleEndian(elements)
	return elements, nil
}

// awaitRow reads the first row ahead, into memory that grows as it arrives, so
// that nothing is sized by a width that only the header claims.
func (a *array) awaitRow() error {
	var row bytes.Buffer
	if _, err := io.CopyN(&row, a.r, int64(a.prefix+a.width*a.dtype.size)); err != nil {
		return position{file: a.at.file}.wrap(err)
	}
	a.r = io.MultiReader(&row, a.r)
	return nil
}

// dataset presents a as rows of features.
func (a *array) dataset(opt Options) (*dataset, error) {
	switch {
	case !a.dtype.numeric():
		return nil, fmt.Errorf("%s: holds strings, not numbers; labels go after --labels", a.at.file)
	case a.vector:
		return nil, fmt.Errorf("%s: the array has one axis; labels go after --labels, and features need reshape(-1, 1) for a column or reshape(1, -1) for a row", a.at.file)
	}
	if err := a.awaitRow(); err != nil {
		return nil, err
	}
	l, err := schema{at: position{file: a.at.file}, width: a.width}.arrange(opt)
	if err != nil {
		return nil, err
	}
	return &dataset{
		source: &matrix{a, l, labelSet{}}, layout: l,
		labelled: l.label != none, rows: a.rows, credible: a.credible,
	}, nil
}

// labelList presents a as one label a row.
func (a *array) labelList() (*labelList, error) {
	if a.width != 1 {
		return nil, fmt.Errorf("%s: has %d values a row, not one label; if they are one-hot, save their argmax", a.at.file, a.width)
	}
	seen := labelSet{}
	next := func() (string, error) {
		b, err := a.next()
		if err != nil {
			return "", err
		}
		label, err := seen.element(a.dtype, b)
		if err != nil {
			return "", a.at.wrap(err)
		}
		return label, nil
	}
	return &labelList{name: a.at.file, count: a.rows, next: next}, nil
}

// matrix is an array of features, which may have a label first or last.
type matrix struct {
	*array
	layout
	seen labelSet
}

func (m *matrix) read(row []float64) (label string, at position, err error) {
	b, err := m.next()
	if err != nil {
		return "", m.at, err
	}
	size := m.dtype.size
	m.dtype.decode(row, b[m.columns[0]*size:])
	if m.dtype.kind == 'f' {
		for j, v := range row {
			if !finite(v) {
				return "", m.at, m.at.wrapColumn(m.columns[j], notFinite(fmt.Sprint(v)))
			}
		}
	}
	if m.label != none {
		if label, err = m.seen.element(m.dtype, b[m.label*size:][:size]); err != nil {
			return "", m.at, m.at.wrapColumn(m.label, err)
		}
	}
	return label, m.at, nil
}
