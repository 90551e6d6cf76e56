package datafile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// libsvmLine matches a line that starts with a number and an index:value entry.
var libsvmLine = regexp.MustCompile(`(?m)^\x{feff}?[ \t]*[-+.\deE]+[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\deE]+([ \t]+\d+:|[ \t]*(#|\r|$))`)

func looksLikeLIBSVM(head string) bool {
	return strings.Contains(head, ":") && libsvmLine.MatchString(head)
}

// libsvm reads lines of the form "label index:value index:value …".
type libsvm struct {
	lines    *lines
	base     int // the index of the first feature
	labelled bool
	seen     labelSet
}

func newLIBSVM(name string, r io.Reader, labelled bool) *libsvm {
	return &libsvm{lines: newLines(name, r), base: 1, labelled: labelled, seen: labelSet{}}
}

func openLIBSVM(in *input, opt Options) (*dataset, error) {
	labelled := opt.LabelColumn != "none"
	if labelled && opt.LabelColumn != "" && opt.LabelColumn != "first" {
		return nil, fmt.Errorf("%s: a LIBSVM file has its labels first; leave out --label-column", in.name)
	}
	data := &dataset{layout: layout{label: none}, labelled: labelled, rows: unknown}
	dim, content := opt.Dim, io.Reader(in)
	if dim == 0 {
		file, err := in.rest(0, math.MaxInt64, func(r io.Reader) (err error) {
			data.rows, dim, err = newLIBSVM(in.name, r, false).measure(in)
			return err
		})
		if err != nil {
			return nil, err
		}
		data.credible, content = true, bufio.NewReaderSize(file, bufferSize)
	}
	data.source, data.columns = newLIBSVM(in.name, content, labelled), make([]int, dim)
	for j := range data.columns {
		data.columns[j] = j
	}
	return data, nil
}

// measure reads the whole of an input to find its shape, unless that grows too
// large to hold.
func (s *libsvm) measure(in *input) (rows, dim int, err error) {
	widen := func(j int, _ string) error {
		dim = max(dim, j+1)
		return nil
	}
	for ; ; rows++ {
		switch _, at, err := s.scan(widen); {
		case err == nil:
			if err := in.checkRoom(rows+1, dim, false, in.source.size()); err != nil {
				return 0, 0, err
			}
		case !errors.Is(err, io.EOF):
			return 0, 0, err
		case rows == 0:
			return 0, 0, inFile(at.file, errNoRows)
		case dim == 0:
			return 0, 0, fmt.Errorf("%s: no row has an index:value entry; check the format", at.file)
		default:
			return rows, dim, nil
		}
	}
}

func (s *libsvm) read(row []float64) (label string, at position, err error) {
	clear(row)
	return s.scan(func(j int, value string) (err error) {
		if j >= len(row) {
			return fmt.Errorf("the index is beyond the model's %d features", len(row))
		}
		row[j], err = parseFloat(value)
		return err
	})
}

// scan reads a row, and calls entry with each feature's number, from 0.
func (s *libsvm) scan(entry func(j int, value string) error) (label string, at position, err error) {
	var text string
	for text == "" {
		l, err := s.lines.next()
		if err != nil {
			return "", s.lines.at, err
		}
		if l.text == "# Column indices are zero-based" { // from scikit-learn
			s.base = 0
		}
		text, _, _ = strings.Cut(l.text, "#")
		text, at = strings.TrimSpace(text), l.at
	}

	label = text[:space.cellEnd(text, 0)]
	if strings.ContainsAny(label, ":,") {
		return "", at, at.wrap(fmt.Errorf("the line starts with %s; a LIBSVM line starts with one label", quote(label)))
	}
	last := -1
	for field := range strings.FieldsSeq(text[len(label):]) {
		key, value, ok := strings.Cut(field, ":")
		if key == "qid" {
			continue
		}
		index, err := strconv.ParseUint(key, 10, 64)
		if !ok || errors.Is(err, strconv.ErrSyntax) {
			return "", at, at.wrap(fmt.Errorf("%s is not of the form index:value", quote(field)))
		}
		if index >= uint64(MaxDim+s.base) {
			return "", at, at.wrap(fmt.Errorf("the index of %s is beyond the limit of %d features", quote(field), MaxDim))
		}
		j := int(index) - s.base
		switch {
		case j < 0:
			// Shifting this file would not shift another that happens to lack a 0.
			return "", at, at.wrap(fmt.Errorf("%s has index 0, but LIBSVM counts from 1; with scikit-learn, write the file with zero_based=False", quote(field)))
		case j <= last:
			err = errors.New("the indices of a row must ascend, without repeats; sort them")
		default:
			err = entry(j, value)
		}
		if err != nil {
			return "", at, at.wrapColumn(j, err)
		}
		last = j
	}
	if !s.labelled {
		return "", at, nil
	}
	if label, err = s.seen.text(label); err != nil {
		return "", at, at.wrap(err)
	}
	return label, at, nil
}
