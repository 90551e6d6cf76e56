package dataset

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// separators maps the formats of tables to their separators.
var separators = map[string]rune{"csv": ',', "tsv": '\t', "semicolon": ';', "pipe": '|', "space": space}

// candidates are the separators that a file may have. The later ones are more likely to occur inside a cell.
const candidates = "\t;|, "

// splitAll returns the records that the lines make with a separator, but for any that are malformed.
func splitAll(sample []line, sep rune) (all []record) {
	s := newRecords(&lines{ahead: sample}, sep)
	for {
		r, err := s.next()
		if errors.Is(err, io.EOF) {
			return all
		}
		if err == nil && r.filled() > 0 {
			r.cells = slices.Clone(r.cells)
			all = append(all, *r)
		}
	}
}

// separatorOf returns the one that gives most lines of the sample the same number of cells. Of
// several, it is the one that gives most numbers. A sample that none divides has one column.
func separatorOf(sample []line) rune {
	best, bestRegular, bestShare := ',', 0, 0.0
	for _, sep := range candidates {
		if !slices.ContainsFunc(sample, func(l line) bool { return strings.ContainsRune(l.text, sep) }) {
			continue
		}
		rows := withoutComments(splitAll(sample, sep))
		width := commonWidth(rows)
		rows = slices.DeleteFunc(rows, func(r record) bool { return len(r.cells) != width })
		if width < 2 {
			continue
		}
		last, numbers := rows[len(rows)-1], 0
		for c := range width {
			if classOf(last.cell(c)) != word {
				numbers++
			}
		}
		share := float64(numbers) / float64(width)
		// Words with blanks in them are no columns, unless there are numbers between the blanks too.
		if sep == space && (numbers == 0 || bestRegular > 0 && share <= bestShare) {
			continue
		}
		if len(rows) > bestRegular || len(rows) == bestRegular && share > bestShare {
			best, bestRegular, bestShare = sep, len(rows), share
		}
	}
	return best
}

// withoutComments drops the records that start with #, unless that is all of them.
func withoutComments(all []record) []record {
	if plain := slices.DeleteFunc(slices.Clone(all), func(r record) bool { return r.comment != "" }); len(plain) > 0 {
		return plain
	}
	return all
}

// commonWidth returns the commonest number of cells, and the greater on a tie. Titles
// above the first record of several cells have no vote, if there are a few such records.
func commonWidth(rows []record) (best int) {
	if i := slices.IndexFunc(rows, func(r record) bool { return len(r.cells) > 1 }); i > 0 && !slices.ContainsFunc(rows[i:], func(r record) bool { return len(r.cells) == 1 }) &&
		!slices.ContainsFunc(rows[:i], func(r record) bool { return classOf(r.cell(0)) != word }) {
		rows = rows[i:]
	}
	votes := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if votes[n]++; votes[n] > votes[best] || votes[n] == votes[best] && n > best {
			best = n
		}
	}
	return best
}
