package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16
)

// The header is a Python dictionary, whose keys may come in any order.
var (
	npyDescr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	npyType  = regexp.MustCompile(`^([<>|=]?)([biufSU])([1-9][0-9]{0,3})$`)

	errNPYHeader = errors.New("the npy header is damaged; save the array again")
)

// openNPY opens an array in version 1, 2 or 3 of NumPy's format.
func openNPY(in *input) (*arrayReader, error) {
	header, offset, err := readNPYHeader(in)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	descr, order := npyDescr.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header)
	axes := npyShape.FindStringSubmatch(header)
	if descr == nil || order == nil || axes == nil {
		return nil, inFile(in.name, errNPYHeader)
	}
	t, err := parseDtype(descr[1])
	if err != nil {
		return nil, inFile(in.name, err)
	}
	var shape []int64
	for axis := range strings.FieldsSeq(strings.ReplaceAll(axes[1], ",", " ")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(axis, "L"), 10, 64) // Python 2 marks its longs
		if err != nil || n < 0 {
			return nil, inFile(in.name, errNPYHeader)
		}
		shape = append(shape, n)
	}
	a, err := newArrayReader(in, offset, t, shape)
	if err == nil && order[1] == "True" && a.width > 1 && t.numeric() {
		a.r, err = newTransposer(in, offset, t.size, a.width, shape)
	}
	return a, err
}

// readNPYHeader returns the dictionary and the offset of the elements.
func readNPYHeader(in *input) (header string, offset int64, err error) {
	if !in.startsWith(npyMagic) {
		return "", 0, errors.New("not an npy file; give its format with Options.Format")
	}
	const lengthAt = len(npyMagic) + 2 // after the version
	start, err := in.Peek(lengthAt + 4)
	if err != nil {
		return "", 0, err
	}
	length := dtype{kind: 'u', size: 4}
	if major := start[len(npyMagic)]; major == 1 {
		length.size = 2
	} else if major != 2 && major != 3 {
		return "", 0, fmt.Errorf("npy version %d is not supported; versions 1 to 3 are", major)
	}
	n := length.unsigned(start[lengthAt:])
	if n > maxNPYHeader {
		return "", 0, errNPYHeader
	}
	b := make([]byte, lengthAt+length.size+int(n))
	_, err = io.ReadFull(in, b)
	return string(b[lengthAt+length.size:]), int64(len(b)), err
}

// parseDtype parses a type such as "<f4". That of a structured array is "".
func parseDtype(descr string) (dtype, error) {
	switch {
	case descr == "":
		return dtype{}, errors.New("structured arrays are not supported; " +
			"convert it with numpy.lib.recfunctions.structured_to_unstructured")
	case strings.Contains(descr, "O"):
		return dtype{}, errors.New("object arrays are pickled and not supported; " +
			"save it with astype(float), or astype(str) for labels")
	}
	if m := npyType.FindStringSubmatch(descr); m != nil {
		size, _ := strconv.Atoi(m[3]) // at most four digits
		t := dtype{kind: m[2][0], size: size, bigEndian: m[1] == ">"}
		switch t.kind {
		case 'b':
			t.kind = 'u'
		case 'U':
			t.size *= 4
		}
		if !t.numeric() || slices.Contains([]int{2, 4, 8}, size) || size == 1 && t.kind != 'f' {
			return t, nil
		}
	}
	return dtype{}, fmt.Errorf("the type %s is not supported; save the array with astype(float)", cell.Quote(descr))
}

// transposeBytes is the size of a block of rows, which takes one read for each column.
const transposeBytes = 4 << 20

// A transposer reads an array stored in Fortran order as if it were in C order,
// a block of rows at a time.
type transposer struct {
	file    io.ReaderAt
	size    int     // of an element
	axes    []int64 // of a row, without those of length 1
	row     int64   // the first of the next block
	rows    int64
	block   []byte
	column  []byte
	pending bytes.Reader // what is unread of block
}

func newTransposer(in *input, offset int64, size, width int, shape []int64) (*transposer, error) {
	rows, rowSize := shape[0], int64(width*size)
	file, err := in.randomAccess(offset, rows*rowSize+1) // one more byte shows any excess
	if err != nil {
		return nil, err
	}
	if file.Size() < rows*rowSize {
		return nil, inFile(in.name, errTruncated)
	} else if file.Size() > rows*rowSize {
		return nil, inFile(in.name, errTrailing)
	}
	axes := filter(shape[1:], func(n int64) bool { return n > 1 })
	height := min(rows, transposeBytes/rowSize+1)
	return &transposer{
		file: file, size: size, axes: axes, rows: rows,
		block: make([]byte, height*rowSize), column: make([]byte, int(height)*size),
	}, nil
}

func (t *transposer) Read(p []byte) (int, error) {
	if t.pending.Len() == 0 && t.row < t.rows {
		height := int(min(t.rows-t.row, int64(len(t.column)/t.size)))
		column, width := t.column[:height*t.size], len(t.block)/len(t.column)
		for j := range width {
			place, rest := int64(0), int64(j) // in the file, the first axis varies fastest
			for _, n := range slices.Backward(t.axes) {
				place, rest = place*n+rest%n, rest/n
			}
			if n, err := t.file.ReadAt(column, (place*t.rows+t.row)*int64(t.size)); n < len(column) {
				return 0, err
			}
			for i := range height {
				copy(t.block[(i*width+j)*t.size:], column[i*t.size:][:t.size])
			}
		}
		t.row += int64(height)
		t.pending.Reset(t.block[:len(column)*width])
	}
	return t.pending.Read(p)
}
