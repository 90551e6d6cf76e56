package dataset

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/localcode/localcode/lpc/column"
)

// A summaryRow is a row with a title such as Total.
type summaryRow struct {
	title string
	at    position
}

// summaryTitle returns "total" or "mean" if a cell is such a title, and otherwise "".
func summaryTitle(text string) string {
	switch {
	case len(text) < 3 || text[0] <= '9': // most cells
	case isOneOf(strings.TrimSuffix(text, ":"), "total", "totals", "grand total", "subtotal", "sum"):
		return "total"
	case isOneOf(strings.TrimSuffix(text, ":"), "mean", "average", "avg"):
		return "mean"
	}
	return ""
}

// dropTotals drops the rows at the end that sum up the others, and refuses a total elsewhere.
// A title that occurs often, as "average" may among labels, means nothing.
func (t *Table[T]) dropTotals() error {
	d, titles := t.data, map[string]int{}
	for _, s := range d.summaries {
		titles[s.title]++
	}
	rare := slices.DeleteFunc(d.summaries, func(s summaryRow) bool { return titles[s.title] > 1 })
	for d.at.text && t.Rows.Rows > 2 {
		last := t.Rows.Rows - 1
		titled := t.Labels != nil && isWord(t.Labels[last]) && !slices.Contains(t.Labels[:last], t.Labels[last])
		if n := len(rare); n > 0 && rare[n-1].at == t.position(last) {
			rare = rare[:n-1]
		} else if !t.sumsUp(last, titled) {
			break
		}
		d.opt.note("%v: skipped the last row, which sums up the others", t.position(last))
		t.truncate(last)
	}
	for _, s := range rare {
		row := sort.Search(t.Rows.Rows, func(i int) bool { return t.position(i).row >= s.at.row })
		if row < t.Rows.Rows && t.sumsUp(row, true) {
			return s.at.errorf(none, "the row sums up the others; remove it")
		}
	}
	return nil
}

// sumsUp reports whether a row has the sums of the others. Unless it has a title of its own,
// they must dwarf the other rows.
func (t *Table[T]) sumsUp(row int, titled bool) bool {
	others, sums, columns := t.Rows.Rows-1, 0, 0
	for j, value := range t.Rows.Row(row) {
		total := float64(value)
		if t.data.schema.Kind(j) != column.Number || total == 0 || math.IsNaN(total) {
			continue
		}
		var sum, largest float64
		for i := range t.Rows.Rows {
			if v := float64(t.Rows.Data[i*t.Rows.Stride+j]); i != row && !math.IsNaN(v) {
				sum += v
				if math.Abs(v) > largest {
					largest = math.Abs(v)
				}
			}
		}
		if near(sum, total) && (titled || others > 8 && math.Abs(total) > 2*largest) {
			sums++
		}
		if columns++; columns > 2*sums+2 { // too many have failed
			return false
		}
	}
	return 2*sums > columns && (sums > 1 || others > 3) || titled && sums > 1
}

// near allows for the rounding of a total as a spreadsheet shows it.
func near(v, total float64) bool { return math.Abs(v-total) <= 1e-3*math.Abs(total) }

// runningTotals are the sums of the rows so far. A stream cannot wait to see which row is the last.
type runningTotals struct {
	sums  []float64
	rows  int
	below bool // the row before was a total
}

// skips reports whether a row has the title of a total and some of the sums, or is a mean right
// below such a row. Otherwise it adds the row to the sums.
func (t *runningTotals) skips(title string, values []float64, s *column.Schema) bool {
	if t.sums == nil {
		t.sums = make([]float64, len(values))
	}
	agreement := 0
	for j := 0; title == "total" && t.rows > 1 && j < len(values); j++ {
		switch v := values[j]; {
		case s.Kind(j) != column.Number, v == 0, math.IsNaN(v):
		case near(t.sums[j], v):
			agreement += 2
		default:
			agreement--
		}
	}
	mean := t.below && title == "mean"
	if t.below = agreement > 0; t.below || mean {
		t.rows = 0
		return true
	}
	for j, v := range values {
		if !math.IsNaN(v) {
			t.sums[j] += v
		}
	}
	t.rows++
	return false
}
