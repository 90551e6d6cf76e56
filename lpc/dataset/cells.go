package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// columnOf returns the cells that rows have in column c.
func columnOf(rows []record, c int) []string {
	cells := make([]string, 0, count(rows, func(r record) bool { return c < len(r.cells) }))
	for _, r := range rows {
		if c < len(r.cells) {
			cells = append(cells, r.cell(c))
		}
	}
	return cells
}

func trimmed(cells []string) []string {
	cells = slices.Clone(cells)
	for c, text := range cells {
		cells[c] = strings.TrimSpace(text)
	}
	return cells
}

func isWhole(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// counts reports whether cells are the integers from start up.
func counts(cells []string, start int) bool {
	for i, text := range cells {
		if text != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func ascending(cells []string) bool {
	at := func(i int) float64 { v, _ := cell.Number(cells[i]); return v }
	for i := 1; i < len(cells); i++ {
		if at(i) <= at(i-1) {
			return false
		}
	}
	return true
}

func distinct(cells []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

// count returns the number of elements of s for which f is true.
func count[E any](s []E, f func(E) bool) (n int) {
	for _, e := range s {
		if f(e) {
			n++
		}
	}
	return n
}
