package dataset

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
)

// separators maps the formats of tables to their separators.
var separators = map[string]rune{"csv": ',', "tsv": '\t', "semicolon": ';', "pipe": '|', "space": space}

// separatorCandidates are the separators that a file may have. The later ones are more likely to occur inside a cell.
const separatorCandidates = "\t;|, "

// splitAll returns the records that the lines make with a separator, and counts those that are malformed.
func splitAll(sample []line, sep rune) (all []record, malformed int) {
	s := newRecordReader(&lineReader{ahead: sample}, sep)
	for {
		switch r, err := s.next(); {
		case errors.Is(err, io.EOF):
			return all, malformed
		case err != nil:
			malformed++
		case r.filled() > 0:
			r.cells = slices.Clone(r.cells)
			all = append(all, *r)
		}
	}
}

// detectSeparator returns the best one for a sample, which has one column if none divides it. The
// criteria, in order, are that it shows the names that are expected; the share of the lines that
// are rows, which below a header may be short; that all have one width; and most numbers.
func detectSeparator(sample []line, isNamed func(record) bool) rune {
	best, bestScore, bestFull := ',', make([]float64, 4), 0.0
	for _, sep := range separatorCandidates {
		if !slices.ContainsFunc(sample, func(l line) bool { return strings.ContainsRune(l.text, sep) }) {
			continue
		}
		rows, malformed := splitAll(sample, sep)
		rows = withoutComments(rows)
		width, all := commonWidth(rows), len(rows)+malformed
		fewest := width
		top := slices.IndexFunc(rows, func(r record) bool { return len(r.cells) > 1 })
		if sep != space && top >= 0 && headsRows(rows[top:], width, isNamed) {
			fewest, width = 2, max(width, len(rows[top].cells))
		}
		rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.cells) < fewest || len(r.cells) > width })
		if width < 2 {
			continue
		}
		last := trimmed(rows[len(rows)-1].cells)
		words := countKinds(last)[wordCell]
		named := min(1, count(rows[:min(len(rows), 3)], isNamed))
		full := float64(count(rows, func(r record) bool { return len(r.cells) == width })) / float64(all)
		share := float64(len(rows)) / float64(all)
		score := []float64{float64(named), share, math.Floor(full), float64(len(last) - words)}
		// Blanks occur in words and dates. They must part some numbers, and only numbers if another separator fits.
		inCells := words == width || words > 0 && bestFull > 0.5 || isDateOrTime(strings.Join(last, " "))
		if sep == space && score[0] <= bestScore[0] && inCells {
			continue
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore, bestFull = sep, score, full
		}
	}
	return best
}

// headsRows reports whether the first record is plainly the header of rows that mostly have
// some width, so that others may be shorter.
func headsRows(all []record, width int, isNamed func(record) bool) bool {
	aboveNumbers := len(all) > 1 && all[0].kinds()[numberCell] == 0 && all[1].kinds()[numberCell] > 0
	return aboveNumbers && len(all[0].cells) >= width || isNamed(all[0])
}

func isDateOrTime(text string) bool { return kindOf(text) == dateCell || kindOf(text) == timeCell }

// withoutComments drops the records that start with #, unless that is all of them.
func withoutComments(all []record) []record {
	if plain := filter(all, func(r record) bool { return r.comment == "" }); len(plain) > 0 {
		return plain
	}
	return all
}

// commonWidth returns the commonest number of cells, and the greater on a tie. Single
// words above the records of several cells are titles, and do not count.
func commonWidth(rows []record) (best int) {
	single := func(r record) bool { return len(r.cells) == 1 }
	title := func(r record) bool { return isWord(r.cell(0)) }
	i := slices.IndexFunc(rows, func(r record) bool { return len(r.cells) > 1 })
	if i > 0 && count(rows[:i], title) == i && !slices.ContainsFunc(rows[i:], single) {
		rows = rows[i:]
	}
	seen := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if seen[n]++; seen[n] > seen[best] || seen[n] == seen[best] && n > best {
			best = n
		}
	}
	return best
}
