package cell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/localcode/localcode/lpc/column"
)

// What can be wrong with a number.
var (
	ErrNoNumber = errors.New("not a number")
	ErrMark     = errors.New("a number with either a decimal mark or a thousands separator")
	ErrUnit     = errors.New("unlike the column's other numbers")
)

// A Numeral is a number as people write it, and what it shows of its column's notation.
type Numeral struct {
	Value float64
	column.Notation
	// Ambiguous says that its one mark may also part thousands, as in 25,649. The other
	// fields take it for a decimal mark.
	Ambiguous bool
}

// Scan reads a number, which may have a decimal comma, thousands separators, a currency, a
// percent sign, a typographic minus, or an accountant's brackets or last minus. 12% is 0.12.
func Scan(text string) (x Numeral, ok bool) {
	s := scanner(text)
	x.Unit = s.unit()
	bracketed := s.oneOf("(") != ""
	sign := s.sign()
	if x.Unit == "" {
		x.Unit = s.unit()
	}
	if sign == 0 && x.Unit != "" {
		sign = s.sign()
	}
	var buffer [32]byte
	digits, ok := s.mantissa(buffer[:0], &x)
	if !ok {
		return special(text)
	}
	if rest := s; rest.oneOf("e", "E") != "" {
		mark := "e"
		if rest.sign() < 0 {
			mark = "e-"
		}
		if exponent := rest.run(); exponent != "" { // or else it may be 5EUR
			digits, s, x.Ambiguous = append(append(digits, mark...), exponent...), rest, false
		}
	}
	if sign == 0 && s.oneOf("-") != "" {
		sign = -1
	}
	closed := bracketed && s.oneOf(")") != ""
	if x.Unit == "" && s != "" {
		s.skip(blanks)
		if x.Unit = s.unit(); x.Unit == "" {
			return special(text)
		}
	}
	closed = closed || bracketed && s.oneOf(")") != ""
	if s != "" || closed != bracketed || bracketed && sign != 0 {
		return Numeral{}, false
	}
	if x.Unit == "%" {
		digits = append(digits, "e-2"...) // which rounds once, unlike a division
	}
	if x.Value, ok = Number(string(digits)); sign < 0 || bracketed {
		x.Value = -x.Value
	}
	return x, ok
}

// special reads True, False, infinities and hexadecimal floats.
func special(text string) (x Numeral, ok bool) {
	s := scanner(text)
	s.sign()
	x.Boolean = strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	if x.Boolean || s.word("inf") || s.word("0x") { // a parse that fails allocates
		x.Value, ok = Number(text)
	}
	return x, ok
}

const blanks = " \u00a0\u202f\u2009"

// unit takes a percent sign or a currency, such as €, R$ or CHF, with any blanks after it.
func (s *scanner) unit() string {
	if *s == "" || (*s)[0]-'+' <= '9'-'+' { // most cells
		return ""
	}
	rest := *s
	if rest.oneOf("%", "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD") == "" {
		country := rest.skip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		r, size := utf8.DecodeRuneInString(string(rest))
		if len(country) > 2 || !unicode.Is(unicode.Sc, r) {
			return ""
		}
		rest = rest[size:]
	}
	unit := string((*s)[:len(*s)-len(rest)])
	rest.skip(blanks)
	*s = rest
	return unit
}

// mantissa takes digits with their marks, and appends them to dst with only a decimal point.
// It records in x what the marks show.
func (s *scanner) mantissa(dst []byte, x *Numeral) (_ []byte, ok bool) {
	first := s.run()
	dst = append(dst, first...)
	if rest := *s; 1 <= len(first) && len(first) <= 3 && first[0] != '0' {
		separator, grouped := rest.thousands(dst)
		switch mark := markOf(separator); {
		case separator == "":
		case mark != "" && len(grouped) == len(first)+3 && markOf(string(rest[:min(1, len(rest))])) == "":
			x.Ambiguous = true
		default:
			dst, *s = grouped, rest
			x.Decimal, x.Thousands = other(mark), mark != ""
		}
	}
	if mark := markOf(s.oneOf(".", ",")); mark != "" {
		if x.Thousands && mark != x.Decimal {
			return dst, false
		}
		fraction := s.run()
		x.Decimal, dst = mark, append(append(dst, '.'), fraction...)
		return dst, first != "" || fraction != ""
	}
	return dst, first != ""
}

// thousands takes the groups of digits that follow a first one, and appends them to dst. The last
// has three digits, and the others three, or two as in India. The separator is "" if there are none.
func (s *scanner) thousands(dst []byte) (separator string, _ []byte) {
	peek := *s
	separator = peek.oneOf(".", ",", "'", "’", " ", "\u00a0", "\u202f", "\u2009")
	group, size := "", 3
	for peek = *s; separator != "" && peek.oneOf(separator) != ""; *s = peek {
		next := peek.run()
		if next == "" {
			break
		}
		if group == "" && len(next) == 2 && separator == "," {
			size = 2
		}
		if group != "" && len(group) != size {
			return "", nil
		}
		group, dst = next, append(dst, next...)
	}
	if len(group) != 3 {
		return "", nil
	}
	return separator, dst
}

func markOf(text string) column.Mark {
	switch text {
	case ".":
		return column.Point
	case ",":
		return column.Comma
	}
	return ""
}

// other returns the mark that parts thousands beside a decimal mark, and the reverse.
func other(mark column.Mark) column.Mark {
	switch mark {
	case column.Point:
		return column.Comma
	case column.Comma:
		return column.Point
	}
	return ""
}

// With returns the reading that an ambiguous numeral has with some decimal mark.
func (x Numeral) With(decimal column.Mark) Numeral {
	if x.Ambiguous && x.Decimal != decimal {
		divisor := 1.0
		if x.Unit == "%" {
			divisor = 100
		}
		x.Value, x.Decimal, x.Thousands = math.Round(1000*divisor*x.Value)/divisor, decimal, true
	}
	x.Ambiguous = false
	return x
}

// DecimalIn returns the decimal mark with which an ambiguous numeral is read in a column, or "" if
// the column does not tell. A mark parts thousands only where it did before. Otherwise a point
// is a decimal one, since programs print it so whatever the table that a model was trained on.
func (x Numeral) DecimalIn(n column.Notation) column.Mark {
	switch {
	case x.Decimal == n.Decimal, n.Thousands:
		return n.Decimal
	case x.Decimal == column.Point:
		return column.Point
	}
	return ""
}

// CheckUnit returns the fault of a numeral whose unit is not that of its column. A currency may be
// left out. A percent sign may not, since 12 could then stand for 12% or for 1200%.
func (x Numeral) CheckUnit(unit string) error {
	switch {
	case x.Unit == unit, x.Value == 0:
	case x.Unit == "%":
		return fmt.Errorf("a percentage, %w", ErrUnit)
	case unit == "%", unit != "" && x.Unit != "":
		return fmt.Errorf("not in %s, %w", unit, ErrUnit)
	}
	return nil
}

// Amount returns the value of a number in a column with some notation.
func Amount(text string, n column.Notation) (float64, error) {
	if v, pointed, ok := Plain(text); ok && n.Unit != "%" && (!pointed || n.Decimal != column.Comma) {
		return v, nil
	}
	x, ok := Scan(text)
	if !ok && n.Boolean {
		x.Value, ok = truth(text)
	}
	switch {
	case !ok:
		return 0, Unreadable(text, ErrNoNumber)
	case x.Ambiguous && x.DecimalIn(n) == "":
		return 0, Unreadable(text, ErrMark)
	}
	x = x.With(x.DecimalIn(n))
	return x.Value, cmp.Or(Unreadable(text, x.CheckUnit(n.Unit)), InRange(x.Value))
}
