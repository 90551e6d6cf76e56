package dataset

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
		if width *= min(n, 2*maxDim); width > maxDim+1 { // one may be the label
			return nil, inFile(in.name, errTooWide)
		}
	}
	if rows == 0 || width == 0 {
		return nil, inFile(in.name, ErrNoRows)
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

// content presents a as rows of features.
func (a *array) content(opt Options) (*content, error) {
	switch {
	case !a.dtype.numeric():
		return nil, fmt.Errorf("%s: holds strings, not numbers; labels go after --labels", a.at.file)
	case a.vector:
		return nil, fmt.Errorf("%s: the array has one axis; labels go after --labels, and features need reshape(-1, 1) for a column or reshape(1, -1) for a row", a.at.file)
	}
	if err := a.awaitRow(); err != nil {
		return nil, err
	}
	d, err := sheet{at: position{file: a.at.file}, width: a.width}.decoder(opt)
	if err != nil {
		return nil, err
	}
	return &content{source: &matrix{a, d, newLabelSet(opt)}, decoder: d, labelled: d.label != none, rows: a.rows, credible: a.credible}, nil
}

// labelList presents a as one label a row.
func (a *array) labelList(opt Options) (*labelList, error) {
	if a.width != 1 {
		return nil, fmt.Errorf("%s: has %d values a row, not one label; if they are one-hot, save their argmax", a.at.file, a.width)
	}
	seen := newLabelSet(opt)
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

// matrix is an array of features, one of whose columns may be the labels.
type matrix struct {
	array *array
	*decoder
	seen *labelSet
}

func (m *matrix) read(dst *row) error {
	b, err := m.array.next()
	if err != nil {
		return err
	}
	t := m.array.dtype
	dst.at = m.array.at
	for j := 0; j < len(m.columns); {
		// Mostly the columns are one stretch, or one on each side of the labels.
		n, c := len(m.columns)-j, m.columns[j]
		if m.label > c {
			n = min(n, m.label-c)
		}
		if c == none || m.columns[j+n-1] != c+n-1 {
			n = 1
		}
		if c != none {
			t.decode(dst.values[j:j+n], b[c*t.size:])
		}
		j += n
	}
	if err := m.fromNumbers(dst); err != nil {
		return err
	}
	if m.label != none {
		if dst.label, err = m.seen.element(t, b[m.label*t.size:][:t.size]); err != nil {
			return dst.at.wrapColumn(m.label, err)
		}
	}
	return nil
}
