package dataset

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// maxRemembered bounds the labels in a labelCache, since those that never repeat must not fill the memory.
const maxRemembered = 1 << 16

// A labelCache maps labels as a file spells them to checked strings, so that all
// the rows of a class share one.
type labelCache struct {
	labels          map[string]string
	noun, fix       string // for messages, since the names of groups are checked alike
	needed, literal bool
	numeric         bool // the labels are numbers, among which None is a gap
}

func newLabelCache(opt Options) *labelCache {
	return &labelCache{
		labels: map[string]string{}, noun: "label", fix: "fill it in, or skip such rows with Options.SkipMissingLabels",
		needed: opt.needsEachLabel() && !opt.SkipMissingLabels, literal: opt.LiteralLabels,
	}
}

// detectNumbers judges by some labels whether they are numbers.
func (s *labelCache) detectNumbers(labels []string) {
	c := countKinds(labels)
	s.numeric = c[numberCell] > 0 && c[numberCell] == c.filled()
}

// add checks label and remembers it under spelling. One that is missing and not needed becomes "".
func (s *labelCache) add(spelling, label string) (string, error) {
	marked := cell.IsMissing(label) || s.numeric && cell.IsPlaceholder(label)
	switch missing := label == "" || marked && !s.literal; {
	case missing && !s.needed:
		label = ""
	case label == "":
		return "", fmt.Errorf("the %s is missing; %s", s.noun, s.fix)
	case missing:
		return "", fmt.Errorf("the %s %q means that it is missing; "+
			"%s, or set Options.LiteralLabels if it is a class", s.noun, label, s.fix)
	case len(label) > maxLabel:
		return "", fmt.Errorf("the %s is longer than the limit of %d bytes", s.noun, maxLabel)
	case !utf8.ValidString(label):
		return "", errNotUTF8
	case strings.ContainsFunc(label, unicode.IsControl):
		return "", fmt.Errorf("the %s %s holds a control character; remove it", s.noun, cell.Quote(label))
	}
	label = strings.Clone(norm.NFC.String(label)) // it is part of a line
	if len(s.labels) < maxRemembered {
		s.labels[strings.Clone(spelling)] = label
	}
	return label, nil
}

// text returns the label in a cell.
func (s *labelCache) text(text string) (string, error) {
	if label, ok := s.labels[text]; ok {
		return label, nil
	}
	return s.add(text, text)
}

// element returns the label in an element of an array.
func (s *labelCache) element(t dtype, b []byte) (string, error) {
	if label, ok := s.labels[string(b)]; ok {
		return label, nil
	}
	label := t.format(b)
	if t.kind == 'f' && strings.HasSuffix(label, "Inf") {
		return "", fmt.Errorf("the label %s is %w", label, check.ErrNotFinite)
	}
	return s.add(string(b), label)
}

// A labelReader yields labels that are kept apart from their rows.
type labelReader struct {
	name  string
	count int // or unknown
	next  func() (string, error)
}

// checkEnd returns io.EOF if no label is left after the rows of the named file.
func (l *labelReader) checkEnd(file string, rows int) error {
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
func openLabels(o *opener, opt Options) (*labelReader, error) {
	in, err := o.open(opt.LabelFile, nil, nil)
	if err != nil {
		return nil, err
	}
	format, err := detectFormat(in)
	if err != nil {
		return nil, err
	}
	var a *arrayReader
	switch format {
	case "npy", "idx":
		a, err = arrayFormats[format](in)
	case "npz":
		a, err = openNPZLabels(in, opt)
	default:
		return textLabels(in, opt)
	}
	if err != nil {
		return nil, err
	}
	return a.asLabels(opt)
}

// textLabels reads one label a line, below an optional header, and beside pandas' index if the header
// shows one. A wrong guess about the header cannot pass, since the count then differs from the rows'.
func textLabels(in *input, opt Options) (*labelReader, error) {
	lines := newLineReader(in.name, in.Reader, opt.encoding())
	if err := lines.sample(func(line) bool { return false }); err != nil {
		return nil, err
	}
	sep := detectSeparator(lines.ahead, matchesNames(Options{}))
	sample, _ := splitAll(lines.ahead, sep)
	if len(sample) > 0 && !isNumber(sample[len(sample)-1].cell(0)) { // labels such as "class 1" or "a|b"
		sep = ','
		sample, _ = splitAll(lines.ahead, sep)
	}
	c, header := 0, 0
	if len(sample) > 1 {
		top, below := sample[0], columnOf(sample[1:], 0)
		first := strings.TrimLeft(top.cell(0), "# ")
		// A bare "y" is a label like any other, except above numbers.
		customary := isLabelName(first) && (len(first) > 1 || isNumber(below[0]))
		named := customary || first != "" && first == opt.Schema.Label
		if top.filled() == 2 && isIndexName(top.cell(0), 0) {
			c, header = 1, top.at.row
		} else if named && !slices.Contains(below, top.cell(0)) {
			header = top.at.row
		}
	}

	records, seen := newRecordReader(lines, sep), newLabelCache(opt)
	seen.detectNumbers(columnOf(sample[min(1, len(sample)):], c))
	next := func() (string, error) {
		r, err := records.next()
		for err == nil && (r.blank || r.at.row <= header) {
			r, err = records.next()
		}
		if err != nil {
			return "", err
		}
		if r.filled() > c+1 {
			return "", r.at.errorf(c+1,
				"a label file has one label a line; remove the other columns, or put the label in quotes")
		}
		label, err := seen.text(r.cell(c))
		return label, r.at.wrapColumn(c, err)
	}
	return &labelReader{name: in.name, count: unknown, next: next}, nil
}

// passForMissing reports whether any of a model's classes would be read as a missing label.
func passForMissing(classes []string) bool {
	return slices.ContainsFunc(classes, cell.IsMissing) ||
		slices.ContainsFunc(classes, cell.IsPlaceholder) && slices.ContainsFunc(classes, cell.IsNumeric)
}

// FindLabel returns the index of a label among some others, or else that of its first other spelling,
// such as 7.0 for 7 or "Yes." for "yes", or else −1. The case of a single letter matters.
func FindLabel(labels []string, label string) int {
	if i := slices.Index(labels, label); i >= 0 {
		return i
	}
	value, err := strconv.ParseFloat(label, 64)
	key := cell.Normalize(norm.NFC.String(label))
	isLetter := utf8.RuneCountInString(key) <= 1
	return slices.IndexFunc(labels, func(other string) bool {
		if v, otherErr := strconv.ParseFloat(other, 64); err == nil && otherErr == nil {
			return v == value && math.Abs(v) < cell.MaxExact
		}
		other = norm.NFC.String(other)
		return key == cell.Normalize(other) && (!isLetter || strings.TrimSuffix(label, ".") == other)
	})
}

// checkLabelSpellings refuses labels that are most likely one class.
func (t *Table[T]) checkLabelSpellings() error {
	if t.data.opt.LiteralLabels {
		return nil
	}
	byKey, seen := map[string]string{}, map[string]bool{}
	for i, label := range t.Labels {
		if seen[label] || len(seen) > maxRemembered {
			continue
		}
		seen[label] = true
		key := cell.Normalize(label)
		if cell.IsNumeric(label) || len([]rune(key)) < 2 { // a and A are different letters
			continue
		}
		if other, ok := byKey[key]; ok {
			return t.position(i).errorf(none, "the labels %q and %q differ only in letter case, "+
				"spacing or a full stop; spell them alike, or set Options.LiteralLabels", other, label)
		}
		byKey[key] = label
	}
	return nil
}
