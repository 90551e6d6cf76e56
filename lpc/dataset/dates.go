package dataset

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

var (
	errMixedTimes = errors.New("the column has times of two parts and of three, " +
		"so the former may start with hours or with minutes; write them all with hours, minutes and seconds")
	errLateMinutes = errors.New("in minutes and seconds, but the times above it were read as hours and minutes")
)

// clocks gathers the forms that the times of a column have.
type clocks struct {
	short   bool // some have two parts
	minutes bool // of which one must start with minutes, such as 59:59 or 05:00.5
	long    bool // some have three parts
	daily   bool // of which one looks like a time of day, since durations mostly stay under ten hours
}

func (f *clocks) add(text string) {
	switch c, ok := cell.Time(text); {
	case ok && c.Short:
		f.short, f.minutes = true, f.minutes || c.Minutes
	case ok:
		f.long, f.daily = true, f.daily || c.Seconds() >= 10*3600 || strings.ContainsAny(text, "mM")
	}
}

// ambiguous reports whether there are both forms, and the long do not bear out the reading of the short.
func (f *clocks) ambiguous() bool { return f.short && f.long && f.minutes == f.daily }

// fromTime returns the seconds in a cell in training, and notes its form. A cell after the sample
// may be the first to show minutes, which is too late if others were read as hours.
func (d *decoder) fromTime(j int, text string) (float64, error) {
	forms, n := d.clocks[j], &d.notations.shown[j]
	readAsHours := forms.short && !n.Minutes
	if forms.add(text); forms.minutes && readAsHours {
		return 0, cell.Unreadable(text, errLateMinutes)
	}
	n.Minutes = forms.minutes
	return cell.Seconds(text, *n)
}

// A dateOffset is the offset from UTC of the date in column j of a row.
type dateOffset struct {
	row, j int
	offset float64
}

// fromDate returns the instant of a cell in training, and notes its zone.
func (d *decoder) fromDate(r *row, j int, text string) (float64, error) {
	m, err := cell.Date(text, d.schema.Types[j].Order)
	switch zone := &d.notations.shown[j].Zone; {
	case m.Offset != 0:
		*zone, r.dates = column.Offset, append(r.dates, dateOffset{j: j, offset: m.Offset})
	case m.Zoned && *zone == column.Local:
		*zone = column.UTC
	}
	return m.Unix, cell.Unreadable(text, err)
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
