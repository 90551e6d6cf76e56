package dataset

import (
	"fmt"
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
// then be wider than the record, and the last is as wide. Between tabs that is enough. But prose
// has commas, so elsewhere more of the other columns must agree than mix words with numbers.
func (r *record) hasRowsIn(c int, sep string) bool {
	width := len(r.cells)
	seen := make([]census, width) // in each column
	var cells []string
	var lines, full int
	for line := range strings.Lines(strings.Repeat(sep, c) + r.cells[c] + strings.Repeat(sep, width-1-c)) {
		if cells = strings.SplitN(line, sep, width+1); len(cells) > width {
			return false
		}
		if lines++; len(cells) == width {
			full++
		}
		for k, text := range cells {
			seen[k].add(strings.TrimSpace(text))
		}
	}
	// Any words agree, even those of an address, so they count only in several full rows.
	wordsAgree := width > 2 && lines > 2 && full == lines
	votes := 0
	for k, n := range seen {
		switch n.add(r.cell(k)); {
		case k == c, n.filled() < 2:
		case n[word] == 0, n[word] == n.filled() && wordsAgree:
			votes++
		case n[word] < n.filled():
			votes--
		}
	}
	return len(cells) == width && (sep == "\t" || votes > 0)
}
