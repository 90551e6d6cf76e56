package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// An arrayReader reads the rows of a binary format. The first axis counts the rows, and
// the others are flattened in C order.
type arrayReader struct {
	r       io.Reader
	dtype   dtype
	rows    int // or unknown
	width   int
	vector  bool // there is only one axis
	rowsFit bool // the input is large enough to hold the rows
	prefix  int  // bytes before each row that repeat its width
	at      position
	buf     []byte
	labels  *labelCache
	decoder *decoder // of an array of features
}

// newArrayReader returns the array whose elements follow a header of offset bytes.
func newArrayReader(in *input, offset int64, t dtype, shape []int64) (*arrayReader, error) {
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
	if rows > min(math.MaxInt, math.MaxInt64/rowSize) || in.maxSize != unknown && rows*rowSize > in.maxSize-offset {
		return nil, fmt.Errorf("%s: the header promises %d rows of %d bytes, but %w",
			in.name, rows, rowSize, errTruncated)
	}
	if in.size != unknown && rows*rowSize < in.size-offset {
		return nil, inFile(in.name, errTrailing)
	}
	return &arrayReader{
		r: in, dtype: t, rows: int(rows), width: int(width), vector: len(shape) == 1,
		rowsFit: in.maxSize != unknown, at: position{file: in.name, row: -1},
	}, nil
}

var errTrailing = errors.New("more bytes follow the last row that the header promises; keep one array in a file")

// next returns the little-endian elements of the next row, or io.EOF.
func (a *arrayReader) next() ([]byte, error) {
	if a.buf == nil {
		a.buf = make([]byte, a.prefix+a.width*a.dtype.size)
	}
	a.at.row++
	n, err := io.ReadFull(a.r, a.buf)
	if a.prefix > 0 && n >= a.prefix {
		if width := binary.LittleEndian.Uint32(a.buf); width != uint32(a.width) {
			return nil, a.at.errorf(none, "the row has %d features, but the first has %d", width, a.width)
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

// bufferFirstRow reads the first row ahead, into memory that grows as it arrives, so
// that nothing is sized by a width that only the header claims.
func (a *arrayReader) bufferFirstRow() error {
	var row bytes.Buffer
	if _, err := io.CopyN(&row, a.r, int64(a.prefix+a.width*a.dtype.size)); err != nil {
		return position{file: a.at.file}.wrap(err)
	}
	a.r = io.MultiReader(&row, a.r)
	return nil
}

// asFeatures presents a as rows of features.
func (a *arrayReader) asFeatures(opt Options) (*dataFile, error) {
	switch {
	case !a.dtype.numeric():
		return nil, fmt.Errorf("%s: holds strings, not numbers; give labels with Options.LabelFile", a.at.file)
	case a.vector:
		return nil, fmt.Errorf("%s: the array has one axis; give labels with Options.LabelFile, "+
			"and features need reshape(-1, 1) for a column or reshape(1, -1) for a row", a.at.file)
	}
	if err := a.bufferFirstRow(); err != nil {
		return nil, err
	}
	d, err := preview{at: position{file: a.at.file}, width: a.width}.newDecoder(opt)
	if err != nil {
		return nil, err
	}
	a.decoder, a.labels = d, newLabelCache(opt)
	return &dataFile{read: a.read, decoder: d, labelled: d.label != none, rows: a.rows, rowsFit: a.rowsFit}, nil
}

// asLabels presents a as one label a row.
func (a *arrayReader) asLabels(opt Options) (*labelReader, error) {
	if a.width != 1 {
		return nil, fmt.Errorf("%s: has %d values a row, not one label; if they are one-hot, save their argmax",
			a.at.file, a.width)
	}
	a.labels = newLabelCache(opt)
	next := func() (string, error) {
		b, err := a.next()
		if err != nil {
			return "", err
		}
		label, err := a.labels.element(a.dtype, b)
		return label, a.at.wrap(err)
	}
	return &labelReader{name: a.at.file, count: a.rows, next: next}, nil
}

// read reads a row of features, one of whose columns may be the labels.
func (a *arrayReader) read(dst *row) error {
	b, err := a.next()
	if err != nil {
		return err
	}
	d, t := a.decoder, a.dtype
	dst.at = a.at
	for j := 0; j < len(d.columns); {
		// Mostly the columns are one run, or one on each side of the labels.
		n, c := len(d.columns)-j, d.columns[j]
		if d.label > c {
			n = min(n, d.label-c)
		}
		if c == none || d.columns[j+n-1] != c+n-1 {
			n = 1
		}
		if c != none {
			t.decode(dst.values[j:j+n], b[c*t.size:])
		}
		j += n
	}
	if err := d.decodeNumbers(dst); err != nil {
		return err
	}
	if d.group != none {
		dst.group = t.format(b[d.group*t.size:])
	}
	if d.weight != none {
		dst.weight = t.format(b[d.weight*t.size:])
	}
	if d.label != none {
		dst.label, err = a.labels.element(t, b[d.label*t.size:][:t.size])
	}
	return dst.at.wrapColumn(d.label, err)
}

// idxTypes maps the third byte of an IDX file to its type. The fourth counts the axes.
var idxTypes = map[byte]dtype{
	0x08: {'u', 1, true},
	0x09: {'i', 1, true},
	0x0b: {'i', 2, true},
	0x0c: {'i', 4, true},
	0x0d: {'f', 4, true},
	0x0e: {'f', 8, true},
}

func isIDX(in *input) bool {
	if !in.startsWith("\x00\x00") {
		return false
	}
	head, _ := in.Peek(4)
	return len(head) == 4 && idxTypes[head[2]].size > 0 && head[3] > 0
}

// openIDX opens an array in the format of MNIST.
func openIDX(in *input) (*arrayReader, error) {
	if !isIDX(in) {
		return nil, fmt.Errorf("%s: not an IDX file; check Options.Format", in.name)
	}
	head, _ := in.Peek(4)
	t, header := idxTypes[head[2]], make([]byte, 4+4*int(head[3]))
	if _, err := io.ReadFull(in, header); err != nil {
		return nil, inFile(in.name, err)
	}
	var shape []int64
	for axis := range slices.Chunk(header[4:], 4) {
		shape = append(shape, int64(binary.BigEndian.Uint32(axis)))
	}
	return newArrayReader(in, int64(len(header)), t, shape)
}

// openVecs opens an fvecs or bvecs file, in which every row starts with its
// width as a little-endian int32.
func openVecs(in *input, t dtype) (*arrayReader, error) {
	const prefix = 4
	head, err := in.Peek(prefix)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	width := binary.LittleEndian.Uint32(head)
	if width == 0 || width > maxDim {
		return nil, fmt.Errorf("%s: the first row claims %d features, outside the range 1 to %d; check the format",
			in.name, width, maxDim)
	}
	a := &arrayReader{r: in, dtype: t, rows: unknown, width: int(width), prefix: prefix}
	a.at = position{file: in.name, row: -1}
	// With a remainder, reading finds the row that is at fault.
	rowSize := int64(prefix + a.width*t.size)
	if in.size != unknown && in.size%rowSize == 0 && in.size/rowSize <= math.MaxInt {
		a.rows, a.rowsFit = int(in.size/rowSize), true
	}
	return a, nil
}
