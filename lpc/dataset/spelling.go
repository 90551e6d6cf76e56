package dataset

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// SameLabel returns a test for other spellings of a label, such as 7.0 for 7, or Yes. for yes.
// The case of a lone letter matters.
func SameLabel(label string) func(string) bool {
	value, err := strconv.ParseFloat(label, 64)
	key := cell.Key(norm.NFC.String(label))
	return func(other string) bool {
		if v, otherErr := strconv.ParseFloat(other, 64); err == nil && otherErr == nil {
			return v == value && max(v, -v) < 1<<53
		}
		other = norm.NFC.String(other)
		return key == cell.Key(other) && (utf8.RuneCountInString(key) > 1 || strings.TrimSuffix(label, ".") == other)
	}
}

// NeedLiteralLabels reports whether a file needs [Options].LiteralLabels to be read for a model with
// the given classes, because one of them would otherwise be taken for a missing label.
func NeedLiteralLabels(classes []string) bool {
	return slices.ContainsFunc(classes, cell.Missing) ||
		slices.ContainsFunc(classes, cell.Placeholder) && slices.ContainsFunc(classes, cell.Numeric)
}

// Fractional reports whether any label is a number with a fraction or a unit, such as 0.5 or $2.
func (t *Table[T]) Fractional() bool {
	return slices.ContainsFunc(t.Labels, func(label string) bool {
		x, ok := cell.Scan(label)
		return ok && (x.Value != math.Trunc(x.Value) || x.Unit != "")
	})
}
