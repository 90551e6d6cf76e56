package dataset

import (
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
)

// endsInTotal reports whether the last row has the sums of the columns above it. Under a label of its
// own, such as Total, it may also have their means. Otherwise the sums must dwarf the other rows.
func (t *Table[T]) endsInTotal() bool {
	rows := t.Rows.Rows - 1
	if rows < 2 {
		return false
	}
	titled := t.Labels != nil && classOf(t.Labels[rows]) == word && !slices.Contains(t.Labels[:rows], t.Labels[rows])
	sums, means, columns := 0, 0, 0
	for j, value := range t.Rows.Row(rows) {
		last := float64(value)
		if t.data.schema.Kind(j) != column.Number || last == 0 || math.IsNaN(last) {
			continue
		}
		var sum, largest, n float64
		for i := range rows {
			if v := float64(t.Rows.Row(i)[j]); !math.IsNaN(v) {
				sum, largest, n = sum+v, max(largest, math.Abs(v)), n+1
			}
		}
		if near(sum, last) && (titled || rows > 8 && math.Abs(last) > 2*largest) {
			sums++
		} else if titled && near(sum/n, last) && math.Abs(last) != largest {
			means++
		}
		if columns++; columns > 2*(sums+means)+4 {
			return false
		}
	}
	return 2*sums > columns && (sums > 1 || rows > 3) || titled && sums > 1 || means > 1 && means == columns && rows > 8
}

// near allows for the rounding of a total as a spreadsheet shows it.
func near(v, total float64) bool { return math.Abs(v-total) <= 1e-3*math.Abs(total) }

// totals are the sums of the rows so far. A stream cannot wait to see which row is the last.
type totals struct {
	sums []float64
	rows int
}

// isTotal reports whether a row has the word Total for a title, and the sums of the rows before it.
// Otherwise it adds the row to those.
func (t *totals) isTotal(values []float64, numeric []bool, titles ...string) bool {
	if t.sums == nil {
		t.sums = make([]float64, len(values))
	}
	titled := t.rows > 1 && slices.ContainsFunc(titles, func(title string) bool {
		return len(title) >= 5 && (strings.EqualFold(title[:5], "total") || strings.EqualFold(title[len(title)-5:], "total"))
	})
	votes := 0
	for j := 0; titled && j < len(values); j++ {
		if v := values[j]; numeric[j] && v != 0 && near(t.sums[j], v) {
			votes++
		} else if numeric[j] && v != 0 && !math.IsNaN(v) {
			votes--
		}
	}
	if votes > 0 {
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
