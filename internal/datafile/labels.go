package datafile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("the text is not UTF-8; save the file with that encoding")

// labelSet maps labels as a file spells them to checked strings, so that all
// the rows of a class share one.
type labelSet map[string]string

// add checks label and remembers it under spelling.
func (s labelSet) add(spelling, label string) (string, error) {
	const most = 1 << 16 // labels that never repeat must not fill the memory
	switch {
	case label == "", label == "nan", label == "NaN":
		return "", errors.New("the label is missing; fill it in or remove the row")
	case len(label) > MaxLabel:
		return "", fmt.Errorf("the label is longer than the limit of %d bytes", MaxLabel)
	case !utf8.ValidString(label):
		return "", errNotUTF8
	case strings.ContainsFunc(label, unicode.IsControl):
		return "", fmt.Errorf("the label %s holds a control character; remove it", quote(label))
	}
	label = strings.Clone(label) // the line that it came from is reused
	if len(s) < most {
		s[strings.Clone(spelling)] = label
	}
	return label, nil
}

// text returns the label in a cell.
func (s labelSet) text(cell string) (string, error) {
	if label, ok := s[cell]; ok {
		return label, nil
	}
	return s.add(cell, cell)
}

// element returns the label in an element of an array.
func (s labelSet) element(t dtype, b []byte) (string, error) {
	if label, ok := s[string(b)]; ok {
		return label, nil
	}
	return s.add(string(b), t.format(b))
}

// labelList yields labels that are kept apart from their rows.
type labelList struct {
	name  string
	count int // or unknown
	next  func() (string, error)
}

// end returns io.EOF if no label is left after the rows of the named file.
func (l *labelList) end(file string, rows int) error {
	if _, err := l.next(); err != nil {
		return err
	}
	hint := ""
	if _, err := l.next(); errors.Is(err, io.EOF) && l.count == unknown {
		hint = `; if its first line is a header, delete it or change it to "label"`
	}
	return fmt.Errorf("%s: more labels than the %d rows of %s%s", l.name, rows, file, hint)
}

// openLabels opens opt.LabelFile.
func openLabels(o *opener, opt Options) (*labelList, error) {
	in, err := o.open(opt.LabelFile)
	if err != nil {
		return nil, err
	}
	format, err := detect(in)
	if err != nil {
		return nil, err
	}
	open, binary := map[string]func(*input) (*array, error){"npy": openNPY, "idx": openIDX, "npz": openNPZLabels}[format]
	if !binary {
		return textLabels(in, opt.LabelName)
	}
	a, err := open(in)
	if err != nil {
		return nil, err
	}
	return a.labelList()
}

// textLabels reads one label a line, below an optional header. A wrong guess
// about the header cannot pass, since the count then differs from the rows'.
func textLabels(in *input, name string) (*labelList, error) {
	lines := newLines(in.name, in)
	head, err := lines.sample()
	if err != nil {
		return nil, err
	}
	if len(head) > 1 {
		first := strings.Trim(head[0].text, `#" `)
		recurs := slices.ContainsFunc(head[1:], func(l line) bool { return l.text == head[0].text })
		// A lone "y" is a label like any other, except above numbers.
		named := isLabelName(first) && (len(first) > 1 || isNumber(strings.TrimSpace(head[1].text)))
		if !recurs && (named || name != "" && first == name) {
			lines.ahead = head[1:]
		}
	}

	var cells []string
	seen := labelSet{}
	next := func() (string, error) {
		l, err := lines.next()
		if err != nil {
			return "", err
		}
		sep, ok := separatorOf(l.text)
		if !ok || sep == space && !isNumber(strings.Fields(l.text)[0]) {
			sep = ','
		}
		if cells, err = sep.split(cells, l.text); err != nil {
			return "", l.at.wrapColumn(len(cells), err)
		}
		if len(trimEmpty(cells, 1)) > 1 {
			return "", l.at.wrapColumn(1, errors.New("a label file has one label a line; remove the other columns, or put the label in quotes"))
		}
		label, err := seen.text(cells[0])
		if err != nil {
			return "", l.at.wrapColumn(0, err)
		}
		return label, nil
	}
	return &labelList{name: in.name, count: unknown, next: next}, nil
}
