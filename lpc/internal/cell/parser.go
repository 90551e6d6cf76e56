// Package cell turns the text in a table's cells into values, without allocating. The
// readers and a model's Parse share it, so that a file and a request are read alike.
package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
)

// ErrNotUTF8 is the error for text in another encoding, whose words would all pass for unseen.
var ErrNotUTF8 = errors.New("the text is not UTF-8")

// A Parser reads cells by a schema. It is immutable.
type Parser struct {
	schema column.Schema
	words  []Vocabulary
	// legacy says that the schema has no notations, as before format version 3. What such a
	// model read as a word or as hours must stay so.
	legacy bool
}

// NewParser returns a parser that keeps the schema.
func NewParser(s column.Schema) *Parser {
	p := &Parser{schema: s, words: make([]Vocabulary, len(s.Types)), legacy: s.Notations == nil}
	for j, t := range s.Types {
		if t.Kind == column.Category {
			p.words[j] = NewVocabulary(t, !p.legacy)
		}
	}
	return p
}

// Parse returns the value of a cell in column j, and its offset if it is a date.
func (p *Parser) Parse(j int, text string) (v, offset float64, err error) {
	text = strings.TrimSpace(text)
	kind, notation := p.schema.Kind(j), p.schema.Notation(j)
	missing := IsMissingIn(kind, text)
	if p.legacy && kind == column.Category {
		missing = isCommonGap(text)
	}
	switch {
	case kind == column.LeftOut:
	case missing && p.schema.Missing:
		v, offset = math.NaN(), math.NaN()
	case missing:
		err = GapError(Quote(text))
	case kind == column.Number:
		v, err = parseNumber(text, notation)
	case kind == column.Date:
		var m Timestamp
		m, err = ParseDate(text, p.schema.Types[j].Order)
		if v, offset = m.Unix, m.Offset; notation.Zone == column.Local {
			v += offset
		}
		err = ParseError(text, err)
	case kind == column.Time && p.legacy:
		c, ok := ParseClock(text)
		if v = c.Seconds(); !ok {
			err = ParseError(text, errNoTime)
		}
	case kind == column.Time:
		v, err = ParseSeconds(text, notation)
	case !utf8.ValidString(text):
		err = ErrNotUTF8
	default:
		v = float64(p.words[j].Find(text))
	}
	return v, offset, err
}

// IsMissing reports whether s marks a gap, in a column of any kind.
func IsMissing(s string) bool {
	switch s {
	case `\N`, "<NA>", "NaT", "#NA", "#NULL!", "<nil>", "<null>", "(null)":
		return true
	}
	return isCommonGap(s)
}

// isCommonGap reports whether s is one of the marks that every release has known.
func isCommonGap(s string) bool {
	if len(s) > 4 || s == "Na" || s == "Nan" { // sodium, and a name
		return false
	}
	for _, mark := range [...]string{"", "?", "NA", "N/A", "#N/A", "NaN", "-NaN", "null"} {
		if len(s) == len(mark) && strings.EqualFold(s, mark) {
			return true
		}
	}
	return false
}

// IsPlaceholder reports whether s is what some program prints for a gap, but may also be a word.
func IsPlaceholder(s string) bool {
	return s == "None" || s == "nil" || s == "missing" || s == "undefined" || s == "."
}

// IsMissingIn reports whether s marks a gap in a column of some kind.
func IsMissingIn(kind column.Kind, s string) bool {
	return IsMissing(s) || kind != column.Category && IsPlaceholder(s)
}

// GapError returns the error for a gap that a model does not take.
func GapError(shown string) error {
	if shown == `""` {
		shown = "an empty cell"
	}
	return fmt.Errorf("%s is %w, and the model takes no gaps; fill it in, or train with dataset.Options.Missing",
		shown, check.ErrNotFinite)
}

// InRange returns an error unless a model can take v.
func InRange(v float64) error {
	if math.Abs(v) <= check.MaxMagnitude {
		return nil
	}
	return errors.Unwrap(check.Row([]float64{v}, 0))
}

// TooLarge returns the error for a value that overflows float32.
func TooLarge(v float64) error {
	return fmt.Errorf("%g is %w for float32; rescale the column or use float64", v, check.ErrRange)
}

// ParseError returns the error for text that is not of its column's kind, or nil if there is
// no cause. The cause's message must fit after "the text is".
func ParseError(text string, cause error) error {
	if cause == nil {
		return nil
	}
	return parseError{text, cause}
}

type parseError struct {
	text  string
	cause error
}

func (e parseError) Error() string   { return Quote(e.text) + " is " + e.cause.Error() }
func (e parseError) Unwrap() []error { return []error{check.ErrNotFinite, e.cause} }

// Quote quotes the start of s, which may be a whole line of anything.
func Quote(s string) string {
	const most = 40
	if len(s) > most {
		return fmt.Sprintf("%.*q…", most, s)
	}
	return strconv.Quote(s)
}
