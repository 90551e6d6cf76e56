package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A record is a line of a table, or several if a quoted cell spans them.
type record struct {
	cells   []string // with any padding
	at      position
	comment string // its text, if the line starts with #
	blank   bool   // the line has not even a separator
	quoted  bool   // it starts with a quote
	spans   bool   // several lines
}

// cell returns the text in column c, which is "" if that is none or the record ends before it.
func (r *record) cell(c int) string {
	if c == none || c >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[c])
}

// filled returns the number of cells up to the last that is not empty.
func (r *record) filled() int {
	n := len(r.cells)
	for n > 0 && r.cell(n-1) == "" {
		n--
	}
	return n
}

// kinds counts the cells of each kind.
func (r *record) kinds() kindCounts { return countKinds(trimmed(r.cells)) }

// endsBefore reports whether r may be a row that omits its last cells. That is not so if
// it spans lines, since stray quotes may then have swallowed a separator.
func (r *record) endsBefore(width int) bool { return len(r.cells) < width && !r.spans }

// space as a separator stands for any run of spaces and tabs.
const space = ' '

// A recordReader hands lines with quotes to encoding/csv one at a time, so that each record has its
// position, and none waits for the line after it.
type recordReader struct {
	lines *lineReader
	csv   *csv.Reader
	last  record
	cells []string // of the last line without quotes

	unread string // of the line that csv is reading
	ended  bool   // csv has had that line's ending
	size   int    // of the record's further lines
	single bool   // the record must end with its line
}

func newRecordReader(lines *lineReader, sep rune) *recordReader {
	s := &recordReader{lines: lines}
	s.csv = csv.NewReader(s)
	s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = sep, -1, true
	return s
}

// Read is for csv, which asks for more than a line only inside quotes.
func (s *recordReader) Read(p []byte) (n int, err error) {
	if s.ended {
		if s.single {
			return 0, io.EOF
		}
		l, err := s.lines.next()
		if err != nil {
			return 0, err
		}
		if s.size += len(l.text) + 1; s.size > maxLine {
			return 0, csv.ErrQuote
		}
		s.unread, s.ended = l.text, false
	}
	n = copy(p, s.unread)
	if s.unread = s.unread[n:]; n < len(p) {
		p[n], s.ended = '\n', true
		n++
	}
	return n, nil
}

// padding matches the blanks after a closing quote.
var padding = regexp.MustCompile(`"[ \t]+([,;|]|$)|" +(\t)`)

// next returns the next record, or io.EOF. It is valid until the next call, though its strings last.
func (s *recordReader) next() (r *record, err error) {
	l, err := s.lines.next()
	if err != nil {
		return r, err
	}
	text, sep := l.text, s.csv.Comma
	if sep == space {
		text = strings.ReplaceAll(strings.TrimSpace(text), "\t", " ")
	}
	bare := strings.TrimSpace(text)
	r = &s.last
	blank := bare == "" && !strings.ContainsRune(text, sep)
	*r = record{at: l.at, blank: blank, quoted: strings.HasPrefix(text, `"`)}
	if strings.HasPrefix(bare, "#") {
		r.comment = strings.Clone(bare)
	}
	if r.blank {
		return r, nil
	}
	if len(text) > maxDim && sep != space && strings.Count(text, string(sep)) > 2*maxDim {
		return r, l.at.wrap(errTooWide) // before csv makes room for every cell
	}
	s.size = 0
	if sep == space || strings.Contains(text, `"`) {
		s.csv.TrimLeadingSpace = sep != '\t'
		r.cells, err = s.split(text, r.comment != "", r.comment != "")
	} else {
		r.cells = s.splitPlain(strings.Clone(text), byte(sep))
	}
	// RFC 4180 has no room for 5" nails, or for blanks after a closing quote.
	switch {
	case err == nil, s.size > 0:
	case errors.Is(err, csv.ErrBareQuote):
		r.cells, err = s.split(padding.ReplaceAllString(text, `"$1$2`), true, true)
	case errors.Is(err, csv.ErrQuote):
		r.cells, err = s.split(padding.ReplaceAllString(text, `"$1$2`), true, false)
	}
	r.spans = s.size > 0
	switch {
	case err == nil && len(r.cells) <= maxDim+3: // an index, a label and a last separator
		return r, nil
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote):
		return r, l.at.wrapColumn(len(r.cells), errQuote)
	case err == nil:
		return r, l.at.wrap(errTooWide)
	}
	return r, err
}

var errQuote = fmt.Errorf(`a quoted cell must end with a quote, within %d MiB; write a quote inside it as ""`,
	maxLine>>20)

// split gives a line to csv. With single, the record ends with it; with lazy, a quote may lie anywhere.
func (s *recordReader) split(text string, single, lazy bool) ([]string, error) {
	s.unread, s.ended, s.single, s.csv.LazyQuotes = text, false, single, lazy
	return s.csv.Read()
}

// splitPlain cuts a line without quotes. Cells are short, so a loop beats a search for each separator.
func (s *recordReader) splitPlain(text string, sep byte) []string {
	cells, start := s.cells[:0], 0
	for i := range len(text) {
		if text[i] == sep {
			cells, start = append(cells, text[start:i]), i+1
		}
	}
	cells = append(cells, text[start:])
	s.cells = cells
	return cells
}

// checkQuotes refuses a record of several lines that is rather several rows between two stray
// quotes, as in a file whose writer quotes nothing.
func (r *record) checkQuotes(sep rune) error {
	last := r.at.row
	for c, text := range r.cells {
		breaks := strings.Count(text, "\n")
		if last += breaks; breaks > 0 && strings.ContainsRune(text, sep) && r.hasRowsIn(c, string(sep)) {
			return r.at.errorf(c, "the quote that opens this cell closes on line %d, but the lines look like rows; "+
				`write a cell such as "a as """a"`, last)
		}
	}
	return nil
}

// hasRowsIn reports whether the lines of cell c would be rows, if its quotes were text. None may
// then be wider than the record, and the last is as wide. Between tabs that is enough. But prose
// has commas, so elsewhere more of the other columns must agree than mix words with numbers.
func (r *record) hasRowsIn(c int, sep string) bool {
	width := len(r.cells)
	seen := make([]kindCounts, width) // in each column
	var cells []string
	var lines, full int
	for line := range strings.Lines(strings.Repeat(sep, c) + r.cells[c] + strings.Repeat(sep, width-1-c)) {
		if cells = strings.SplitN(line, sep, width+1); len(cells) > width {
			return false
		}
		if lines++; len(cells) == width {
			full++
		}
		for k, text := range cells {
			seen[k].add(strings.TrimSpace(text))
		}
	}
	// Any words agree, even those of an address, so they count only in several full rows.
	wordsAgree := width > 2 && lines > 2 && full == lines
	agreement := 0
	for k, n := range seen {
		switch n.add(r.cell(k)); {
		case k == c, n.filled() < 2:
		case n[wordCell] == 0, n[wordCell] == n.filled() && wordsAgree:
			agreement++
		case n[wordCell] < n.filled():
			agreement--
		}
	}
	return len(cells) == width && (sep == "\t" || agreement > 0)
}
