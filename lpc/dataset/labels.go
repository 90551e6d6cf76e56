package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// maxRemembered bounds the labels in a labelSet, since those that never repeat must not fill the memory.
const maxRemembered = 1 << 16

// labelSet maps labels as a file spells them to checked strings, so that all
// the rows of a class share one.
type labelSet struct {
	labels          map[string]string
	needed, literal bool
	numeric         bool // the labels are numbers, among which None is a gap
}

func newLabelSet(opt Options) *labelSet {
	return &labelSet{labels: map[string]string{}, needed: opt.needsEachLabel() && !opt.SkipMissingLabels, literal: opt.LiteralLabels}
}

// survey judges by some labels whether they are numbers.
func (s *labelSet) survey(labels []string) {
	c := censusOf(labels)
	s.numeric = c[number] > 0 && c[number] == c.filled()
}

// add checks label and remembers it under spelling. One that is missing and not needed becomes "".
func (s *labelSet) add(spelling, label string) (string, error) {
	const fix = "fill it in, or give --skip-missing-labels to skip such rows"
	marked := cell.Missing(label) || s.numeric && cell.Placeholder(label)
	switch missing := label == "" || marked && !s.literal; {
	case missing && !s.needed:
		label = ""
	case label == "":
		return "", errors.New("the label is missing; " + fix)
	case missing:
		return "", fmt.Errorf("the label %q means that it is missing; %s, or --literal-labels if it is a class", label, fix)
	case len(label) > maxLabel:
		return "", fmt.Errorf("the label is longer than the limit of %d bytes", maxLabel)
	case !utf8.ValidString(label):
		return "", errNotUTF8
	case strings.ContainsFunc(label, unicode.IsControl):
		return "", fmt.Errorf("the label %s holds a control character; remove it", cell.Quote(label))
	}
	label = strings.Clone(norm.NFC.String(label)) // it is part of a line
	if len(s.labels) < maxRemembered {
		s.labels[strings.Clone(spelling)] = label
	}
	return label, nil
}

// text returns the label in a cell.
func (s *labelSet) text(text string) (string, error) {
	if label, ok := s.labels[text]; ok {
		return label, nil
	}
	return s.add(text, text)
}

// element returns the label in an element of an array.
func (s *labelSet) element(t dtype, b []byte) (string, error) {
	if label, ok := s.labels[string(b)]; ok {
		return label, nil
	}
	label := t.format(b)
	if t.kind == 'f' && strings.HasSuffix(label, "Inf") {
		return "", fmt.Errorf("the label %s is %w", label, check.ErrNotFinite)
	}
	return s.add(string(b), label)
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
	in, err := o.open(opt.LabelFile, nil, nil)
	if err != nil {
		return nil, err
	}
	format, err := detect(in)
	if err != nil {
		return nil, err
	}
	open, binary := map[string]func(*input) (*array, error){"npy": openNPY, "idx": openIDX, "npz": func(in *input) (*array, error) { return openNPZLabels(in, opt) }}[format]
	if !binary {
		return textLabels(in, opt)
	}
	a, err := open(in)
	if err != nil {
		return nil, err
	}
	return a.labelList(opt)
}

// textLabels reads one label a line, below an optional header, and beside pandas' index if the header
// shows one. A wrong guess about the header cannot pass, since the count then differs from the rows'.
func textLabels(in *input, opt Options) (*labelList, error) {
	lines := newLines(in.name, in.Reader, opt.encoding())
	if err := lines.sample(func(line) bool { return false }); err != nil {
		return nil, err
	}
	sep := separatorOf(lines.ahead, namedBy(Options{}))
	sample, _ := splitAll(lines.ahead, sep)
	if len(sample) > 0 && classOf(sample[len(sample)-1].cell(0)) != number { // labels such as "class 1" or "a|b"
		sep = ','
		sample, _ = splitAll(lines.ahead, sep)
	}
	c, header := 0, 0
	if len(sample) > 1 {
		top, below := sample[0], columnOf(sample[1:], 0)
		first := strings.TrimLeft(top.cell(0), "# ")
		// A lone "y" is a label like any other, except above numbers.
		named := isLabelName(first) && (len(first) > 1 || classOf(below[0]) == number) || first != "" && first == opt.Schema.Label
		if top.filled() == 2 && isIndexName(top.cell(0), 0) {
			c, header = 1, top.at.row
		} else if named && !slices.Contains(below, top.cell(0)) {
			header = top.at.row
		}
	}

	records, seen := newRecords(lines, sep), newLabelSet(opt)
	seen.survey(columnOf(sample[min(1, len(sample)):], c))
	next := func() (string, error) {
		r, err := records.next()
		for err == nil && (r.blank || r.at.row <= header) {
			r, err = records.next()
		}
		if err != nil {
			return "", err
		}
		if r.filled() > c+1 {
			return "", r.at.wrapColumn(c+1, errors.New("a label file has one label a line; remove the other columns, or put the label in quotes"))
		}
		label, err := seen.text(r.cell(c))
		if err != nil {
			return "", r.at.wrapColumn(c, err)
		}
		return label, nil
	}
	return &labelList{name: in.name, count: unknown, next: next}, nil
}
