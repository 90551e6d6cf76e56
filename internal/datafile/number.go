package datafile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func notFinite(value string) error {
	return fmt.Errorf("%s is not a finite number; replace it or remove the row", value)
}

// parseFloat parses a finite number with a decimal point.
func parseFloat(s string) (float64, error) {
	v, err := strconv.ParseFloat(s, 64)
	switch {
	case s == "":
		return 0, errEmptyCell
	case errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(s, '_') >= 0: // Go would take 1_0 for 10
		return 0, fmt.Errorf("%s is not a number; replace it or remove the row", quote(s))
	case !finite(v):
		return 0, notFinite(quote(s))
	}
	return v, nil
}

// parseDigits is the short way for pixels and counts.
func parseDigits(s string) (v float64, ok bool) {
	if len(s) == 0 || len(s) > 9 {
		return 0, false
	}
	n := 0
	for i := range len(s) {
		digit := s[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int(digit)
	}
	return float64(n), true
}

var (
	// The next character decides each choice, so matching needs no scratch space.
	numeral = regexp.MustCompile(`^[-+]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?$`)
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

	missingMarks = strings.Fields("na n/a #n/a null ? nan +nan -nan inf +inf -inf infinity +infinity -infinity")
)

// isNumber reports whether cell stands where a number would. That includes
// the marks of a missing one, lest a row of them pass for a header.
func isNumber(cell string) bool {
	return numeral.MatchString(cell) || slices.ContainsFunc(missingMarks, func(mark string) bool { return strings.EqualFold(cell, mark) })
}

func isWord(cell string) bool { return cell != "" && !isNumber(cell) }

// decimals parses the numbers of one table, which must keep to one decimal
// mark: the other could only be a thousands separator.
type decimals struct {
	mark  byte // '.' or ',', or 0 until a cell shows it
	doubt byte // the mark that is not trusted in the likes of 1,234, or 0
}

func (d *decimals) parse(cell string) (float64, error) {
	if v, ok := parseDigits(cell); ok {
		return v, nil
	}
	if d.mark == 0 {
		if i := strings.IndexAny(cell, ".,"); i >= 0 && numeral.MatchString(cell) {
			if cell[i] == d.doubt && grouped.MatchString(cell) {
				return 0, fmt.Errorf("%s may have a decimal mark or a thousands separator; remove thousands separators, or confirm the decimals by giving --format", quote(cell))
			}
			d.mark = cell[i]
		}
	}
	text, stray := cell, byte(',')
	if d.mark == ',' {
		text, stray = strings.Replace(cell, ",", ".", 1), '.'
	}
	if strings.IndexByte(cell, stray) >= 0 && numeral.MatchString(cell) {
		return 0, fmt.Errorf("%s does not have the decimal mark %q of the other numbers; use one mark and no thousands separators", quote(cell), d.mark)
	}
	v, err := parseFloat(text)
	if err != nil && text != cell {
		_, err = parseFloat(cell) // to quote the cell as it is written
	}
	return v, err
}
