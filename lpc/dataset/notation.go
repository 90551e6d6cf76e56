package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// initNotations starts each column of text with the decimal mark of the options and the model's unit.
// A column keeps to one of each.
func (d *decoder) initNotations() {
	columns := 0
	if d.at.text {
		columns, d.trained = len(d.columns), d.opt.Schema
	}
	d.notations = make([]column.Notation, columns+2)
	for j := range d.notations {
		trained := d.trained.Notation(j)
		d.notations[j] = column.Notation{Decimal: d.opt.Decimal, Unit: trained.Unit, Boolean: trained.Boolean}
	}
}

// The notations of the weights and of the labels follow those of the columns.
func (d *decoder) weightNotation() int { return len(d.notations) - 2 }
func (d *decoder) labelNotation() int  { return len(d.notations) - 1 }

// findDecimalMark takes that of column j from the first cell that shows it, so that it serves those above too.
func (d *decoder) findDecimalMark(j int, cells []string) {
	for i := 0; i < len(cells) && d.notations[j].Decimal == ""; i++ {
		if !hasMark(cells[i]) {
			continue
		}
		if x, ok := cell.ParseNumeral(cells[i]); ok && !x.Ambiguous {
			d.notations[j].Decimal = x.Decimal
		}
	}
}

// findNotation finds the decimal mark of column j, and makes it one of percentages if its first
// number other than a plain 0 is one.
func (d *decoder) findNotation(j int, cells []string) {
	d.findDecimalMark(j, cells)
	i := slices.IndexFunc(cells, func(text string) bool {
		return strings.Trim(text, "0.,") != "" && isNumber(text)
	})
	if i >= 0 && strings.Contains(cells[i], "%") && d.notations[j].Unit == "" {
		d.notations[j].Unit = "%"
	}
}

// parseNumber returns the value of a cell in column j, and adds what it shows to the column's notation.
func (d *decoder) parseNumber(j int, text string) (float64, error) {
	n := &d.notations[j]
	x, err := cell.ReadNumeral(text, *n, func(x cell.Numeral) column.Mark {
		if n.Decimal == "" {
			n.Decimal = d.assumeDecimalMark(j, x, text)
		}
		return n.Decimal
	})
	switch {
	case x.Decimal != "" && n.Decimal != "" && x.Decimal != n.Decimal:
		return 0, fmt.Errorf("%s does not have the column's decimal %s; use one mark, or check Options.Decimal",
			cell.Quote(text), n.Decimal)
	case errors.Is(err, cell.ErrMark):
		return 0, fmt.Errorf(`%w; set Options.Decimal to "point" or "comma"`, err)
	case err != nil:
		return 0, err
	case n.Unit == "" && x.Value != 0:
		n.Unit = strings.Clone(x.Unit)
	}
	n.Decimal, n.Thousands, n.Boolean = cmp.Or(n.Decimal, x.Decimal), n.Thousands || x.Thousands, n.Boolean || x.Boolean
	return x.Value, nil
}

// assumeDecimalMark returns that of column j, whose own cells do not decide an ambiguous
// numeral, or "" if nothing does. The model's column decides, unless other columns show that
// the file was saved with another mark. Those and the separator can only confirm decimals.
func (d *decoder) assumeDecimalMark(j int, x cell.Numeral, text string) column.Mark {
	trained := d.trained.Notation(j)
	var same, different, resaved bool
	for k, n := range d.notations {
		if n.Decimal != "" {
			same, different = same || n.Decimal == x.Decimal, different || n.Decimal != x.Decimal
			resaved = resaved || n.Decimal != trained.Decimal && n.Decimal != d.trained.Notation(k).Decimal
		}
	}
	switch followed := trained.Decimal != "" && !resaved; {
	case followed && x.DecimalIn(trained) == trained.Decimal:
		return trained.Decimal
	case different, followed && x.DecimalIn(trained) == "":
		return ""
	case same, isUsualMark(x.Decimal, d.sep):
		return x.Decimal
	case d.at.text && d.opt.Format != "" && d.sep != ',': // between commas, "25,649" mostly has thousands
		d.opt.note("%s: with Options.Format, the mark in %s counts as a decimal one; Options.Decimal overrules that",
			d.at.file, cell.Quote(text))
		return x.Decimal
	}
	return ""
}

// isUsualMark reports whether a decimal mark is the usual one where cells have some separator.
func isUsualMark(mark column.Mark, sep rune) bool { return (mark == column.Comma) == (sep == ';') }

var (
	errMixedTimes = errors.New("the column has times of two parts and of three, " +
		"so the former may start with hours or with minutes; write them all with hours, minutes and seconds")
	errLateMinutes = errors.New("in minutes and seconds, but the times above it were read as hours and minutes")
)

// timeForms gathers the forms that the times of a column have.
type timeForms struct {
	short   bool // some have two parts
	minutes bool // of which one must start with minutes, such as 59:59 or 05:00.5
	long    bool // some have three parts
	daily   bool // of which one looks like a time of day, since durations mostly stay under ten hours
}

func (f *timeForms) add(text string) {
	switch c, ok := cell.ParseClock(text); {
	case ok && c.Short:
		f.short, f.minutes = true, f.minutes || c.Minutes
	case ok:
		f.long, f.daily = true, f.daily || c.Seconds() >= 10*3600 || strings.ContainsAny(text, "mM")
	}
}

// ambiguous reports whether there are both forms, and the long do not bear out the reading of the short.
func (f *timeForms) ambiguous() bool { return f.short && f.long && f.minutes == f.daily }

// decodeTime returns the seconds in a cell in training, and notes its form. A cell after the sample
// may be the first to show minutes, which is too late if others were read as hours.
func (d *decoder) decodeTime(j int, text string) (float64, error) {
	forms, n := d.timeForms[j], &d.notations[j]
	readAsHours := forms.short && !n.Minutes
	if forms.add(text); forms.minutes && readAsHours {
		return 0, cell.ParseError(text, errLateMinutes)
	}
	n.Minutes = forms.minutes
	return cell.ParseSeconds(text, *n)
}

// A dateOffset is the offset from UTC of the date in column j of a row.
type dateOffset struct {
	row, j int
	offset float64
}

// decodeDate returns the instant of a cell in training, and notes its zone.
func (d *decoder) decodeDate(r *row, j int, text string) (float64, error) {
	m, err := cell.ParseDate(text, d.schema.Types[j].Order)
	switch zone := &d.notations[j].Zone; {
	case m.Offset != 0:
		*zone, r.dates = column.Offset, append(r.dates, dateOffset{j: j, offset: m.Offset})
	case m.Zoned && *zone == column.Local:
		*zone = column.UTC
	}
	return m.Unix, cell.ParseError(text, err)
}

// appendOffsets ends each row with the offsets of the columns that have any.
func (t *Table[T]) appendOffsets(dates []dateOffset) {
	s := t.data.schema
	columns, width := s.Offsets(), s.Len()
	if columns == nil {
		return
	}
	data := make([]T, 0, t.Rows.Rows*width)
	for i := range t.Rows.Rows {
		row := t.Rows.Row(i)
		data = append(data, row...)
		for _, j := range columns {
			offset := T(0)
			if math.IsNaN(float64(row[j])) {
				offset = row[j]
			}
			data = append(data, offset)
		}
	}
	t.Rows.Cols, t.Rows.Stride, t.Rows.Data = width, width, data
	for _, date := range dates {
		if k, _ := slices.BinarySearch(columns, date.j); date.row < t.Rows.Rows { // a total may have been dropped
			t.Rows.Row(date.row)[s.Dim+k] = T(date.offset)
		}
	}
}

// orderOf returns the order of day and month that is given, or else that of the first cell that allows only one.
func orderOf(cells []string, given column.Order) column.Order {
	for i := 0; i < len(cells) && given == ""; i++ {
		_, dayFirst := cell.ParseDate(cells[i], column.DayFirst)
		switch _, monthFirst := cell.ParseDate(cells[i], column.MonthFirst); {
		case dayFirst == nil && monthFirst != nil:
			return column.DayFirst
		case dayFirst != nil && monthFirst == nil:
			return column.MonthFirst
		}
	}
	return given
}
