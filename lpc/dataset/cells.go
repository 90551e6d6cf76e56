package dataset

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// A cellKind is what one cell looks like.
type cellKind int

const (
	gapCell cellKind = iota
	numberCell
	dateCell
	timeCell
	wordCell
)

func kindOf(text string) cellKind {
	if _, _, ok := cell.ParseShort(text); ok || cell.IsFloat(text) {
		return numberCell
	}
	if cell.IsMissing(text) {
		return gapCell
	}
	if _, err := cell.ParseDate(text, ""); !errors.Is(err, cell.ErrNoDate) {
		return dateCell
	}
	if _, ok := cell.ParseClock(text); ok {
		return timeCell
	}
	if _, ok := cell.ParseNumeral(text); ok {
		return numberCell
	}
	return wordCell
}

func isNumber(text string) bool { return kindOf(text) == numberCell }
func isWord(text string) bool   { return kindOf(text) == wordCell }

// kindCounts counts the cells of each kind. Those that may be gaps, such as None, count as gaps.
type kindCounts [wordCell + 1]int

func countKinds(cells []string) (c kindCounts) {
	for _, text := range cells {
		c.add(text)
	}
	return c
}

func (c *kindCounts) add(text string) {
	if cell.IsPlaceholder(text) {
		c[gapCell]++
	} else {
		c[kindOf(text)]++
	}
}

func (c kindCounts) filled() int { return c[numberCell] + c[dateCell] + c[timeCell] + c[wordCell] }

// mostlyWords reports whether column c of some rows holds words.
func mostlyWords(rows []record, c int) bool {
	return countKinds(columnOf(rows, c)).majority() == wordCell
}

// majority returns the kind of at least half the filled cells, or else wordCell. It is gapCell if none is filled.
func (c kindCounts) majority() cellKind {
	for _, k := range []cellKind{numberCell, dateCell, timeCell} {
		if c[k] > 0 && 2*c[k] >= c.filled() {
			return k
		}
	}
	if c.filled() == 0 {
		return gapCell
	}
	return wordCell
}

// fewLevels is the most different numbers that still look like the levels of a category.
const fewLevels = 20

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

// isOneOf reports whether text is one of some words, in any letter case.
func isOneOf(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(text, word) })
}

// isWhole reports whether text is nothing but digits.
func isWhole(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// hasMark reports whether text has a point or a comma.
func hasMark(text string) bool { return strings.Contains(text, ".") || strings.Contains(text, ",") }

// countsFrom reports whether cells are the integers from start up.
func countsFrom(cells []string, start int) bool {
	for i, text := range cells {
		if text != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// ascending reports whether each cell is a greater number than the one before.
func ascending(cells []string) bool {
	at := func(i int) float64 { v, _ := cell.ParseFloat(cells[i]); return v }
	for i := 1; i < len(cells); i++ {
		if at(i) <= at(i-1) {
			return false
		}
	}
	return true
}

func countDistinct(cells []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(cells))))
}

func distinct(cells []string) bool { return countDistinct(cells) == len(cells) }

// count returns the number of elements of s for which f is true.
func count[E any](s []E, f func(E) bool) (n int) {
	for _, e := range s {
		if f(e) {
			n++
		}
	}
	return n
}

// filter returns a copy of the elements of s for which keep is true.
func filter[E any](s []E, keep func(E) bool) []E {
	return slices.DeleteFunc(slices.Clone(s), func(e E) bool { return !keep(e) })
}
