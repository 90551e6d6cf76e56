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
	words  []Words
	// legacy says that the schema has no notations, as before format version 3. What such a
	// model read as a word or as hours must stay so.
	legacy bool
}

// NewParser returns a parser that keeps the schema.
func NewParser(s column.Schema) *Parser {
	p := &Parser{schema: s, words: make([]Words, len(s.Types)), legacy: s.Notations == nil}
	for j, t := range s.Types {
		if t.Kind == column.Category {
			p.words[j] = NewWords(t, !p.legacy)
		}
	}
	return p
}

// Parse returns the value of a cell in column j, and its offset if it is a date.
func (p *Parser) Parse(j int, text string) (v, offset float64, err error) {
	text = strings.TrimSpace(text)
	kind, notation := p.schema.Kind(j), p.schema.Notation(j)
	missing := MissingIn(kind, text)
	if p.legacy && kind == column.Category {
		missing = isCommonGap(text)
	}
	switch {
	case kind == column.LeftOut:
	case missing && p.schema.Missing:
		v, offset = math.NaN(), math.NaN()
	case missing:
		err = Gap(Quote(text))
	case kind == column.Number:
		v, err = Amount(text, notation)
	case kind == column.Date:
		var m Moment
		m, err = Date(text, p.schema.Types[j].Order)
		if v, offset = m.Unix, m.Offset; notation.Zone == column.Local {
			v += offset
		}
		err = Unreadable(text, err)
	case kind == column.Time && p.legacy:
		c, ok := Time(text)
		if v = c.Seconds(); !ok {
			err = Unreadable(text, errNoTime)
		}
	case kind == column.Time:
		v, err = Seconds(text, notation)
	case !utf8.ValidString(text):
		err = ErrNotUTF8
	default:
		v = float64(p.words[j].Find(text))
	}
	return v, offset, err
}

// Gap returns the error for a gap that a model does not take.
func Gap(shown string) error {
	if shown == `""` {
		shown = "an empty cell"
	}
	return fmt.Errorf("%s is %w, and the model takes no gaps; fill it in, or train with --missing", shown, check.ErrNotFinite)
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

// Unreadable returns the error for text that is not of its column's kind, or nil if there is
// no fault. The fault's message follows the words "the text is".
func Unreadable(text string, fault error) error {
	if fault == nil {
		return nil
	}
	return unreadable{text, fault}
}

type unreadable struct {
	text  string
	fault error
}

func (e unreadable) Error() string   { return Quote(e.text) + " is " + e.fault.Error() }
func (e unreadable) Unwrap() []error { return []error{check.ErrNotFinite, e.fault} }

// Quote quotes the start of s, which may be a whole line of anything.
func Quote(s string) string {
	const most = 40
	if len(s) > most {
		return fmt.Sprintf("%.*q…", most, s)
	}
	return strconv.Quote(s)
}
