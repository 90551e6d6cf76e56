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
var ErrNotUTF8 = errors.New("the text is not UTF-8; save it with that encoding")

// A Parser reads cells by a schema. It is immutable.
type Parser struct {
	schema column.Schema
	words  []Words
}

// NewParser returns a parser that keeps the schema.
func NewParser(s column.Schema) *Parser {
	p := &Parser{schema: s, words: make([]Words, len(s.Types))}
	for j, t := range s.Types {
		if t.Kind == column.Category {
			p.words[j] = NewWords(t)
		}
	}
	return p
}

// Parse returns the value of a cell in column j.
func (p *Parser) Parse(j int, text string) (float64, error) {
	text = strings.TrimSpace(text)
	switch kind := p.schema.Kind(j); {
	case kind == column.LeftOut:
		return 0, nil
	case Missing(text) && p.schema.Missing:
		return math.NaN(), nil
	case Missing(text):
		return 0, Gap(Quote(text))
	case kind == column.Category:
		if !utf8.ValidString(text) {
			return 0, ErrNotUTF8
		}
		return float64(p.words[j].Find(text)), nil
	case kind == column.Number:
		return Value(column.Type{Kind: kind}, text)
	}
	return Value(p.schema.Types[j], text)
}

// Gap returns the error for a gap that a model does not take.
func Gap(shown string) error {
	if shown == `""` {
		shown = "an empty cell"
	}
	return fmt.Errorf("%s is %w, and the model takes no gaps; fill it in, or train with --missing", shown, check.ErrNotFinite)
}

// Value returns that of a number, a date or a time.
func Value(t column.Type, text string) (float64, error) {
	switch t.Kind {
	case column.Date:
		v, err := Date(text, t.Order)
		if err != nil {
			return 0, unreadable{text, err.Error()}
		}
		return v, nil
	case column.Time:
		if v, ok := Time(text); ok {
			return v, nil
		}
		return 0, unreadable{text, "not a time such as 13:05"}
	}
	v, ok := Number(text)
	if !ok {
		return 0, unreadable{text, "not a number"}
	}
	return v, InRange(v)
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

// unreadable is the error for text that is not of its column's kind.
type unreadable struct{ text, fault string }

func (e unreadable) Error() string { return Quote(e.text) + " is " + e.fault }
func (unreadable) Unwrap() error   { return check.ErrNotFinite }

// Quote quotes the start of s, which may be a whole line of anything.
func Quote(s string) string {
	const most = 40
	if len(s) > most {
		return fmt.Sprintf("%.*q…", most, s)
	}
	return strconv.Quote(s)
}
