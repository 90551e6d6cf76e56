package dataset

import (
	"slices"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// isRowFor returns a test for a line that is plainly a row for a model, so that a pipe need not give
// more before it is answered. It must see the lines in order.
func isRowFor(opt Options) func(line) bool {
	s, isNamed, headed := opt.Schema, namedBy(opt), false
	used, numeric := usedCount(s), numericCount(s)
	return func(l line) bool {
		sep := separatorOf([]line{l}, isNamed)
		records, malformed := splitAll([]line{l}, sep)
		if len(records) == 0 {
			return headed && malformed > 0 // a quoted cell goes on
		}
		cells := trimmed(records[0].cells)
		doubtful := func(text string) bool {
			x, _ := cell.Scan(text)
			tells := func(n column.Notation) bool { return n.Thousands || n.Decimal == x.Decimal }
			return x.Ambiguous && !isUsual(x.Decimal, sep) && !slices.ContainsFunc(s.Notations, tells)
		}
		words, numbered := censusOf(cells)[word], slices.DeleteFunc(slices.Clone(cells), func(text string) bool { return classOf(text) != number })
		switch {
		case opt.Format == "" && opt.Decimal == "" && slices.ContainsFunc(cells, doubtful):
			return false
		case headed, opt.Header != nil && !*opt.Header:
			return true
		case isNamed(records[0]), opt.Header != nil, len(numbered) >= 2 && counts(numbered[:2], 0) && (len(numbered) == 2 || numbered[2] == "2" || numbered[2] == "0"):
			headed = true
			return false
		}
		mayBeTitle := sep == space && words > 0 && s.Names != nil
		return len(cells) >= used && len(cells)-words >= numeric && !mayBeTitle
	}
}

// numericCount returns the number of columns that hold numbers, dates or times.
func numericCount(s column.Schema) int {
	return s.Dim - count(s.Types, func(t column.Type) bool { return t.Kind == column.LeftOut || t.Kind == column.Category })
}

// usedCount returns the number of columns that are not left out.
func usedCount(s column.Schema) int {
	return s.Dim - count(s.Types, func(t column.Type) bool { return t.Kind == column.LeftOut })
}
