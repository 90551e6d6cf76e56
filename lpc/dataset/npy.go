package dataset

import (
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
func openNPY(in *input) (*array, error) {
	header, offset, err := readNPYHeader(in)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	descr, order, axes := npyDescr.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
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
	a, err := newArray(in, offset, t, shape)
	if err == nil && order[1] == "True" && a.width > 1 && t.numeric() {
		a.r, err = newTransposer(in, offset, t.size, a.width, shape)
	}
	return a, err
}

// readNPYHeader returns the dictionary and the offset of the elements.
func readNPYHeader(in *input) (header string, offset int64, err error) {
	if !in.startsWith(npyMagic) {
		return "", 0, errors.New("not an npy file; give its format with --format")
	}
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(in, start[:]); err != nil {
		return "", 0, err
	}
	length := dtype{kind: 'u', size: 4}
	switch major := start[len(npyMagic)]; major {
	case 1:
		length.size = 2
	case 2, 3:
	default:
		return "", 0, fmt.Errorf("npy version %d is not supported; versions 1 to 3 are", major)
	}
	b := make([]byte, length.size)
	if _, err := io.ReadFull(in, b); err != nil {
		return "", 0, err
	}
	n := length.unsigned(b)
	if n > maxNPYHeader {
		return "", 0, errNPYHeader
	}
	b = make([]byte, n)
	_, err = io.ReadFull(in, b)
	return string(b), int64(len(start) + length.size + len(b)), err
}

// parseDtype parses a type such as "<f4". That of a structured array is "".
func parseDtype(descr string) (dtype, error) {
	switch {
	case descr == "":
		return dtype{}, errors.New("structured arrays are not supported; convert it with numpy.lib.recfunctions.structured_to_unstructured")
	case strings.Contains(descr, "O"):
		return dtype{}, errors.New("object arrays are pickled and not supported; save it with astype(float), or astype(str) for labels")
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
