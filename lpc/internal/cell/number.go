package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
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

// ParseShort is the fast path for most numbers: up to 15 digits, with perhaps a minus sign and a
// point. The digits and the power of ten are then exact, so their quotient is rounded rightly.
func ParseShort(s string) (v float64, hasPoint, ok bool) {
	digits := strings.TrimPrefix(s, "-")
	if len(digits) == 0 || len(digits) > 15 {
		return 0, false, false
	}
	n, point := int64(0), -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			n = 10*n + int64(digit)
		} else if digits[i] == '.' && point < 0 && len(digits) > 1 {
			point = i
		} else {
			return 0, false, false
		}
	}
	v, hasPoint = float64(n), point >= 0
	if hasPoint {
		v /= math.Pow10(len(digits) - 1 - point)
	}
	if len(digits) < len(s) {
		v = -v
	}
	return v, hasPoint, true
}

// ParseFloat returns the value of a number with a decimal point, or of True or False. It may be infinite.
func ParseFloat(s string) (v float64, ok bool) {
	if v, _, ok := ParseShort(s); ok {
		return v, true
	}
	switch {
	case strings.EqualFold(s, "true"):
		return 1, true
	case strings.EqualFold(s, "false"):
		return 0, true
	case strings.IndexByte(s, '_') >= 0: // Go would take 1_0 for 10
		return 0, false
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, !errors.Is(err, strconv.ErrSyntax) && !math.IsNaN(v)
}

// IsFloat reports whether text is a number as programs print them, such as -1.5e+03. It spares
// a failing [strconv.ParseFloat], which allocates.
func IsFloat(text string) bool {
	s := scanner(text)
	s.oneOf("-", "+")
	digits := len(s.digitRun())
	if s.oneOf(".") != "" {
		digits += len(s.digitRun())
	}
	if s.oneOf("e", "E") != "" {
		if s.oneOf("-", "+"); s.digitRun() == "" {
			return false
		}
	}
	return digits > 0 && s == ""
}

// A Numeral is a number as people write it, and what it shows of its column's notation.
type Numeral struct {
	Value float64
	column.Notation
	// Ambiguous says that its one mark may also part thousands, as in 25,649. The other
	// fields take it for a decimal mark.
	Ambiguous bool
}

// ParseNumeral reads a number, which may have a decimal comma, thousands separators, a currency, a
// percent sign, a typographic minus, or an accountant's brackets or last minus. 12% is 0.12.
func ParseNumeral(text string) (x Numeral, ok bool) {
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
		return parseSpecial(text)
	}
	if rest := s; rest.oneOf("e", "E") != "" {
		mark := "e"
		if rest.sign() < 0 {
			mark = "e-"
		}
		if exponent := rest.digitRun(); exponent != "" { // or else it may be 5EUR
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
			return parseSpecial(text)
		}
	}
	closed = closed || bracketed && s.oneOf(")") != ""
	if s != "" || closed != bracketed || bracketed && sign != 0 {
		return Numeral{}, false
	}
	if x.Unit == "%" {
		digits = append(digits, "e-2"...) // which rounds once, unlike a division
	}
	if x.Value, ok = ParseFloat(string(digits)); sign < 0 || bracketed {
		x.Value = -x.Value
	}
	return x, ok
}

// parseSpecial reads True, False, infinities and hexadecimal floats.
func parseSpecial(text string) (x Numeral, ok bool) {
	s := scanner(text)
	s.sign()
	x.Boolean = strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	if x.Boolean || s.word("inf") || s.word("0x") { // a parse that fails allocates
		x.Value, ok = ParseFloat(text)
	}
	return x, ok
}

const blanks = " \u00a0\u202f\u2009"

// unit takes a percent sign or a currency, such as €, R$ or CHF, with any blanks after it.
func (s *scanner) unit() string {
	if *s == "" || '+' <= (*s)[0] && (*s)[0] <= '9' { // a sign, a mark or a digit, as in most cells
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
	first := s.digitRun()
	dst = append(dst, first...)
	if rest := *s; 1 <= len(first) && len(first) <= 3 && first[0] != '0' {
		separator, grouped := rest.thousands(dst)
		switch mark := markOf(separator); {
		case separator == "":
		case mark != "" && len(grouped) == len(first)+3 && rest.peekMark() == "": // the only mark
			x.Ambiguous = true
		default:
			dst, *s = grouped, rest
			x.Decimal, x.Thousands = decimalBeside[separator], mark != ""
		}
	}
	if mark := markOf(s.oneOf(".", ",")); mark != "" {
		if x.Thousands && mark != x.Decimal {
			return dst, false
		}
		fraction := s.digitRun()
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
		next := peek.digitRun()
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

// decimalBeside gives the decimal mark that a thousands separator implies, if it implies one.
var decimalBeside = map[string]column.Mark{".": column.Comma, ",": column.Point}

// peekMark returns the point or the comma that comes next, or "".
func (s scanner) peekMark() string { return s.oneOf(".", ",") }

func markOf(text string) column.Mark {
	switch text {
	case ".":
		return column.Point
	case ",":
		return column.Comma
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

// ReadNumeral reads a number in a column with some notation. It asks decimalOf for the decimal mark
// of an ambiguous one, and takes "" for not known.
//
// A currency may be left out. A percent sign may not, since 12 could then stand for 12% or for 1200%.
func ReadNumeral(text string, n column.Notation, decimalOf func(Numeral) column.Mark) (Numeral, error) {
	x, ok := ParseNumeral(text)
	if !ok && n.Boolean {
		x.Value, ok = parseBoolean(text)
	}
	if !ok {
		return Numeral{}, ParseError(text, ErrNoNumber)
	}
	if x.Ambiguous {
		if x = x.With(decimalOf(x)); x.Decimal == "" {
			return x, ParseError(text, ErrMark)
		}
	}
	switch {
	case x.Unit == n.Unit, x.Value == 0:
	case x.Unit == "%":
		return x, ParseError(text, fmt.Errorf("a percentage, %w", ErrUnit))
	case n.Unit == "%", n.Unit != "" && x.Unit != "":
		return x, ParseError(text, fmt.Errorf("not in %s, %w", n.Unit, ErrUnit))
	}
	return x, InRange(x.Value)
}

// parseNumber returns the value of a number in a column whose notation is final.
func parseNumber(text string, n column.Notation) (float64, error) {
	if v, hasPoint, ok := ParseShort(text); ok && n.Unit != "%" && (!hasPoint || n.Decimal != column.Comma) {
		return v, nil
	}
	x, err := ReadNumeral(text, n, func(x Numeral) column.Mark { return x.DecimalIn(n) })
	return x.Value, err
}
