package cell

import (
	"strings"

	"github.com/localcode/localcode/lpc/column"
)

// Missing reports whether s marks a gap, in a column of any kind.
func Missing(s string) bool {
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

// Placeholder reports whether s is what some program prints for a gap, but may also be a word.
func Placeholder(s string) bool {
	return s == "None" || s == "nil" || s == "missing" || s == "undefined" || s == "."
}

// MissingIn reports whether s marks a gap in a column of some kind.
func MissingIn(kind column.Kind, s string) bool {
	return Missing(s) || kind != column.Category && Placeholder(s)
}
