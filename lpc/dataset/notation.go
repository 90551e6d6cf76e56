package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// notations finds how the numbers of each column are written, and reads them so. A column
// keeps to one decimal mark and one unit.
type notations struct {
	shown     []column.Notation // by the cells so far, for each column of text and then the labels
	trained   column.Schema     // the model's, if there is one
	sep       rune              // between the cells
	confirmed func(text string) // if not nil, is told of a doubtful mark, which then counts as a decimal one
}

// newNotations returns those for dim columns of text, which is 0 for a file of another format.
func newNotations(dim int, opt Options) *notations {
	s := &notations{shown: make([]column.Notation, dim+1)}
	if dim > 0 {
		s.trained = opt.Schema
	}
	for j := range dim {
		trained := s.trained.Notation(j)
		s.shown[j] = column.Notation{Decimal: opt.Decimal, Unit: trained.Unit, Boolean: trained.Boolean}
	}
	s.shown[dim].Decimal = opt.Decimal
	return s
}

// survey lets the later cells of column j settle its mark for the first.
func (s *notations) survey(j int, cells []string) {
	for i := 0; i < len(cells) && s.shown[j].Decimal == ""; i++ {
		if !strings.Contains(cells[i], ".") && !strings.Contains(cells[i], ",") {
			continue
		}
		if x, ok := cell.Scan(cells[i]); ok && !x.Ambiguous {
			s.shown[j].Decimal = x.Decimal
		}
	}
}

// findPercent makes column j one of percentages if its first number other than a plain 0 is one.
func (s *notations) findPercent(j int, cells []string) {
	i := slices.IndexFunc(cells, func(text string) bool {
		return strings.Trim(text, "0.,") != "" && classOf(text) == number
	})
	if i >= 0 && strings.Contains(cells[i], "%") && s.shown[j].Unit == "" {
		s.shown[j].Unit = "%"
	}
}

// number returns the value of a cell in column j.
func (s *notations) number(j int, text string) (float64, error) {
	n := &s.shown[j]
	x, ok := cell.Scan(text)
	if !ok {
		return cell.Amount(text, *n)
	}
	if x.Ambiguous {
		if n.Decimal == "" {
			n.Decimal = s.assume(j, x, text)
		}
		if n.Decimal == "" {
			return 0, cell.Unreadable(text, cell.ErrMark)
		}
		x = x.With(n.Decimal)
	}
	if x.Decimal != "" && n.Decimal != "" && x.Decimal != n.Decimal {
		return 0, fmt.Errorf("%s does not have the column's decimal %s; use one mark, or check --decimal",
			cell.Quote(text), n.Decimal)
	}
	if err := cmp.Or(cell.Unreadable(text, x.CheckUnit(n.Unit)), cell.InRange(x.Value)); err != nil {
		return 0, err
	}
	if n.Unit == "" && x.Value != 0 {
		n.Unit = strings.Clone(x.Unit)
	}
	n.Decimal, n.Thousands, n.Boolean = cmp.Or(n.Decimal, x.Decimal), n.Thousands || x.Thousands, n.Boolean || x.Boolean
	return x.Value, nil
}

// assume returns the decimal mark of column j, whose own cells do not settle an ambiguous
// numeral, or "" if nothing does. The model's column decides, unless other columns show that
// the file was saved with another mark. Those and the separator can only confirm decimals.
func (s *notations) assume(j int, x cell.Numeral, text string) column.Mark {
	trained := s.trained.Notation(j)
	var same, different, resaved bool
	for k, n := range s.shown {
		if n.Decimal != "" {
			same, different = same || n.Decimal == x.Decimal, different || n.Decimal != x.Decimal
			resaved = resaved || n.Decimal != trained.Decimal && n.Decimal != s.trained.Notation(k).Decimal
		}
	}
	switch followed := trained.Decimal != "" && !resaved; {
	case followed && x.DecimalIn(trained) == trained.Decimal:
		return trained.Decimal
	case different, followed && x.DecimalIn(trained) == "":
		return ""
	case same, isUsual(x.Decimal, s.sep):
		return x.Decimal
	case s.confirmed != nil:
		s.confirmed(text)
		return x.Decimal
	}
	return ""
}

// isUsual reports whether a decimal mark is the usual one where cells have some separator.
func isUsual(mark column.Mark, sep rune) bool { return (mark == column.Comma) == (sep == ';') }
