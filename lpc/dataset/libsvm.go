package dataset

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

var (
	// libsvmLine matches the start of a line with an index:value entry, after any label.
	libsvmLine = regexp.MustCompile(`^[ \t]*(?:([^\s:,;|"#]+|[-\d,]+)[ \t]+)?(?:qid:\d+[ \t]+)?` +
		`\d+:[ \t]*[-+.\deE]+(?:[ \t]+\d+:|[ \t]*(?:#|$))`)
	// Times of day are the only other cells that look like entries.
	onlyTimes = regexp.MustCompile(`^[^:]*\b\d\d?:[0-5]\d[ \t]*$`)
)

// hasData reports whether a line is neither blank nor a comment.
func hasData(l line) bool { return !l.blank() && !strings.HasPrefix(strings.TrimSpace(l.text), "#") }

// isLIBSVM reports whether the lines are plainly LIBSVM. Without numbers for labels, none may look otherwise.
func isLIBSVM(sample []line) bool {
	found, other := false, false
	for _, l := range sample {
		if !hasData(l) {
			continue
		}
		if !strings.Contains(l.text, ":") {
			other = other || strings.ContainsAny(strings.TrimSpace(l.text), " \t;|")
			continue
		}
		m := libsvmLine.FindStringSubmatch(l.text)
		if m != nil && isNumber(m[1]) && !other {
			return true
		}
		found, other = found || m != nil && !onlyTimes.MatchString(l.text), other || m == nil
	}
	return found && !other
}

// A libsvmReader reads lines of the form "label index:value index:value …".
type libsvmReader struct {
	decoder   *decoder
	opt       Options
	lines     *lineReader
	base      int  // the index of the first feature
	baseKnown bool // an option or a comment gives that
	labelless bool // the lines have no labels, so that a blank one is a row of zeros
	labels    *labelCache
	numerals  map[float64]string // the first spelling of each label that is a number

	pendingEmpty int  // blank lines that have yet to be returned as such rows
	nextFilled   line // the row after them
	beyond       int  // entries that the model has no column for
}

func newLIBSVMReader(lines *lineReader, opt Options, labelless bool) *libsvmReader {
	s := &libsvmReader{opt: opt, lines: lines, base: 1, baseKnown: opt.ZeroBased != nil, labelless: labelless}
	if s.baseKnown && *opt.ZeroBased {
		s.base = 0
	}
	return s
}

func openLIBSVM(in *input, text *lineReader, opt Options) (*dataFile, error) {
	first := slices.IndexFunc(text.ahead, hasData)
	labelless := first >= 0 && strings.Contains(strings.Fields(text.ahead[first].text)[0], ":")
	if !slices.Contains([]string{"", "none", "first", "1", opt.Schema.Label}, opt.LabelColumn) && !opt.forModel() {
		return nil, fmt.Errorf("%s: a LIBSVM file has its labels first; leave out Options.LabelColumn", in.name)
	}
	if opt.GroupColumn != "" || opt.WeightColumn != "" {
		return nil, fmt.Errorf("%s: Options.GroupColumn and Options.WeightColumn need a table or an array, not LIBSVM",
			in.name)
	}
	data := &dataFile{labelled: opt.LabelColumn != "none" && !labelless, rows: unknown}
	dim := opt.Schema.Dim
	if opt.forModel() {
		if err := newLIBSVMReader(&lineReader{ahead: text.ahead}, opt, labelless).checkBase(); err != nil {
			return nil, err
		}
	} else {
		again, err := in.reread(text, func() (err error) {
			data.rows, dim, err = newLIBSVMReader(text, opt, labelless).findShape(in)
			return err
		})
		if err != nil {
			return nil, err
		}
		if !in.seekable {
			opt.Encoding = "" // the copy is decoded
		}
		data.rowsFit, text = true, newLineReader(in.name, bufio.NewReaderSize(again, bufferSize), opt.encoding())
	}
	s := newLIBSVMReader(text, opt, labelless)
	if data.labelled {
		s.labels, s.numerals = newLabelCache(opt), map[float64]string{}
	}
	opt.LabelColumn = "none"
	var err error
	if s.decoder, err = (preview{at: position{file: in.name}, width: dim}).newDecoder(opt); err != nil {
		return nil, err
	}
	data.read, data.decoder = s.read, s.decoder
	return data, nil
}

// findShape reads the whole of an input to find its shape, unless that grows too large to hold.
func (s *libsvmReader) findShape(in *input) (rows, dim int, err error) {
	widen := func(j uint64, value string) error {
		if j >= maxDim {
			field := fmt.Sprintf("%d:%s", j+uint64(s.base), value)
			return fmt.Errorf("the index of %s is beyond the limit of %d features", cell.Quote(field), maxDim)
		}
		dim = max(dim, int(j)+1)
		return nil
	}
	for ; ; rows++ {
		switch err := s.scan(new(row), widen); {
		case err == nil:
			if err := in.checkRoom(rows+1, dim, false, in.raw.size()); err != nil {
				return 0, 0, err
			}
		case !errors.Is(err, io.EOF):
			return 0, 0, err
		case rows == 0:
			return 0, 0, inFile(in.name, ErrNoRows)
		case dim == 0:
			return 0, 0, fmt.Errorf("%s: no row has an index:value entry; check the format", in.name)
		default:
			return rows, dim, nil
		}
	}
}

// checkBase refuses a sample whose zeros lie where the model's did only if it counts from 0. It compares
// the likelihoods of the two readings, with each column filled at random as often as in training.
func (s *libsvmReader) checkBase() error {
	density := s.opt.Schema.Density
	logOdds := func(j uint64) float64 {
		p := 0.01 // no column is certain to be empty, or to be filled
		if j < uint64(len(density)) {
			p += 0.98 * float64(density[j])
		}
		return math.Log(p / (1 - p))
	}
	var evidence float64
	var r row
	for more := density != nil; more; {
		more = s.scan(&r, func(j uint64, _ string) error {
			evidence += logOdds(j+1) - logOdds(j)
			return nil
		}) == nil // read reports the errors
	}
	const decisive = 7 // log odds of a thousand to one
	if s.baseKnown || evidence < decisive {
		return nil
	}
	return fmt.Errorf("%s: the zeros fit the model's columns only if the indices are counting from zero, "+
		"as scikit-learn writes them; set Options.ZeroBased to true or false", r.at.file)
}

func (s *libsvmReader) read(dst *row) error {
	clear(dst.values)
	err := s.scan(dst, func(j uint64, value string) error {
		if j >= uint64(len(s.decoder.columns)) {
			s.beyond++
			return nil
		}
		v, ok := cell.ParseFloat(value)
		switch dst.values[j] = v; {
		case strings.EqualFold(value, "nan"):
			return nil
		case !ok:
			return cell.ParseError(value, cell.ErrNoNumber)
		}
		return cell.InRange(v)
	})
	if errors.Is(err, io.EOF) && s.beyond > 0 {
		s.opt.note("%s: ignored %s with an index beyond the model's %d",
			s.lines.at.file, plural(s.beyond, "value"), len(s.decoder.columns))
	}
	if err != nil {
		return err
	}
	return s.decoder.decodeNumbers(dst)
}

// nextLine returns the next row's text, without its comment.
func (s *libsvmReader) nextLine() (l line, err error) {
	for s.nextFilled.text == "" {
		if l, err = s.lines.next(); err != nil {
			return l, err
		}
		if l.text == "# Column indices are zero-based" && !s.baseKnown { // from scikit-learn
			s.base, s.baseKnown = 0, true
		}
		if s.labelless && l.blank() {
			s.pendingEmpty++
		}
		text, _, _ := strings.Cut(l.text, "#")
		s.nextFilled = line{strings.TrimSpace(text), l.at}
	}
	if l = s.nextFilled; s.pendingEmpty > 0 {
		l.text, l.at.row, s.pendingEmpty = "", l.at.row-s.pendingEmpty, s.pendingEmpty-1
	} else {
		s.nextFilled.text = ""
	}
	return l, nil
}

// scan reads a row's label and position, and calls entry with each feature's number, from 0, and value.
func (s *libsvmReader) scan(dst *row, entry func(j uint64, value string) error) error {
	l, err := s.nextLine()
	if err != nil {
		return err
	}
	label, entries, at := "", l.text, l.at
	if dst.at = at; !s.labelless {
		label, entries = cutField(l.text)
	}
	switch {
	case strings.Contains(label, ","):
		return at.errorf(none, "the line has the labels %s, and multi-label LIBSVM is not supported; "+
			"write a file for each label", cell.Quote(label))
	case strings.Contains(label, ":"):
		return at.errorf(none, "the line starts with %s, but those above it start with a label",
			cell.Quote(label))
	}
	for next := uint64(0); entries != ""; {
		var field string
		field, entries = cutField(entries)
		key, value, ok := strings.Cut(field, ":")
		if ok && value == "" { // LIBLINEAR allows blanks after the colon
			value, entries = cutField(entries)
		}
		if key == "qid" {
			continue
		}
		index, err := strconv.ParseUint(key, 10, 63)
		j := index - uint64(s.base)
		switch {
		case !ok || errors.Is(err, strconv.ErrSyntax):
			return at.errorf(none, "%s is not of the form index:value", cell.Quote(field))
		case index < uint64(s.base):
			// Shifting this file would not shift another that happens to lack a 0.
			return at.errorf(none, "%s has index 0, but LIBSVM counts from 1; if the file is counting from zero, "+
				"as scikit-learn writes it, set Options.ZeroBased to true", cell.Quote(field))
		case j < next:
			err = errors.New("the indices of a row must ascend, without repeats; sort them")
		default:
			err = entry(j, value)
		}
		if err != nil && j >= maxDim {
			return at.wrap(err)
		} else if err != nil {
			return at.wrapColumn(int(j), err)
		}
		next = j + 1
	}
	if s.labels != nil {
		dst.label, err = s.label(label)
	}
	return at.wrap(err)
}

// cutField cuts text, which starts with no blank, around its first run of them.
func cutField(text string) (field, rest string) {
	for i := range len(text) {
		if text[i] <= ' ' {
			return text[:i], strings.TrimSpace(text[i+1:])
		}
	}
	return text, ""
}

// label returns that of a line. LIBLINEAR reads labels as numbers, so that +1 and 1 are one
// class. Here it goes by the first of its spellings.
func (s *libsvmReader) label(text string) (string, error) {
	label, err := s.labels.text(text)
	if !cell.IsNumeric(label) || s.opt.LiteralLabels {
		return label, err
	}
	v, _ := cell.ParseFloat(label)
	if _, seen := s.numerals[v]; !seen && len(s.numerals) < maxRemembered {
		s.numerals[v] = label
	}
	return cmp.Or(s.numerals[v], label), nil
}
