package dataset

import (
	"fmt"
	"slices"
	"strings"
)

// checkQuotes refuses a record of several lines that is rather several rows between two stray
// quotes, as in a file whose writer quotes nothing.
func (r *record) checkQuotes(sep rune) error {
	last := r.at.row
	for c, text := range r.cells {
		breaks := strings.Count(text, "\n")
		if last += breaks; breaks > 0 && strings.ContainsRune(text, sep) && r.hasRowsIn(c, string(sep)) {
			return r.at.wrapColumn(c, fmt.Errorf("the quote that opens this cell closes on line %d, but the lines look like rows; "+
				`write a cell such as "a as """a"`, last))
		}
	}
	return nil
}

// hasRowsIn reports whether the lines of cell c would be rows, if its quotes were text. None may
// then be wider than the record, and the last is as wide. Since prose has commas, though hardly
// tabs, such rows must also have their numbers in the same columns.
func (r *record) hasRowsIn(c int, sep string) bool {
	width := len(r.cells)
	seen := make([]census, width) // in each column
	var cells []string
	for line := range strings.Lines(strings.Repeat(sep, c) + r.cells[c] + strings.Repeat(sep, width-1-c)) {
		if cells = strings.SplitN(line, sep, width+1); len(cells) > width {
			return false
		}
		for k, text := range cells {
			seen[k][classOf(strings.TrimSpace(text))]++
		}
	}
	for k := range seen {
		seen[k][classOf(r.cell(k))]++
	}
	seen = slices.Delete(seen, c, c+1)
	numeric := func(n census) bool { return n[word] == 0 && n.filled() > 1 }
	mixed := func(n census) bool { return 0 < n[word] && n[word] < n.filled() }
	return len(cells) == width && (sep == "\t" || slices.ContainsFunc(seen, numeric) && !slices.ContainsFunc(seen, mixed))
}
