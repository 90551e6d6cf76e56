package datafile

import (
	"errors"
	"slices"
	"strings"
)

// separator divides a line into cells.
type separator byte

// space stands for any run of spaces and tabs.
const space separator = ' '

// separators maps the formats of tables to their separators.
var separators = map[string]separator{"csv": ',', "tsv": '\t', "semicolon": ';', "space": space}

var errQuote = errors.New(`a quoted cell must end, on the same line, with a quote; write a quote inside it as ""`)

// split divides text into cells, reusing the storage of cells. On an error it
// returns those before the one at fault. Quoting follows RFC 4180, but unlike
// encoding/csv it allows padding around quotes and runs of blanks.
func (sep separator) split(cells []string, text string) ([]string, error) {
	cells = cells[:0]
	for i := 0; ; i++ { // step over the separator
		i = sep.skipPadding(text, i)
		if sep == space && i >= len(text) {
			return cells, nil
		}
		if len(cells) > MaxDim+2 { // an index, a label and a last separator
			return cells, errTooWide
		}
		var cell string
		if start := i; i < len(text) && text[i] == '"' {
			end := closingQuote(text, start)
			if end < 0 {
				return cells, errQuote
			}
			if i = sep.cellEnd(text, end); strings.TrimSpace(text[end+1:i]) != "" {
				return cells, errQuote
			}
			cell = strings.ReplaceAll(text[start+1:end], `""`, `"`)
		} else {
			i = sep.cellEnd(text, start)
			cell = text[start:i]
		}
		cells = append(cells, strings.TrimSpace(cell))
		if i == len(text) {
			return cells, nil
		}
	}
}

func (sep separator) skipPadding(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t' && sep != '\t') {
		i++
	}
	return i
}

// cellEnd returns the index of the first separator from i on. Cells are too
// short for strings.IndexByte to pay.
func (sep separator) cellEnd(text string, i int) int {
	for i < len(text) && text[i] != byte(sep) && (text[i] != '\t' || sep != space) {
		i++
	}
	return i
}

// closingQuote returns the index of the quote that closes text[open], or -1.
func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		if text[i] == '"' {
			if !strings.HasPrefix(text[i:], `""`) {
				return i
			}
			i++
		}
	}
	return -1
}

// trimEmpty drops empty cells from the end, down to a length of keep.
func trimEmpty(cells []string, keep int) []string {
	for len(cells) > keep && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// separatorOf returns the separator that divides text into numbers and the
// fewest words. It fails if none gives several cells with a number among them.
func separatorOf(text string) (best separator, ok bool) {
	var cells []string
	fewest := 0
	// Of those that tie, the later ones are more likely to occur inside a cell.
	for _, sep := range []separator{'\t', ';', ',', space} {
		var err error
		if cells, err = sep.split(cells, text); errors.Is(err, errQuote) || len(trimEmpty(cells, 0)) < 2 {
			continue
		}
		if words := count(cells, isWord); count(cells, isNumber) > 0 && (!ok || words < fewest) {
			best, fewest, ok = sep, words, true
		}
	}
	return best, ok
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

// filter returns the elements of s for which keep is true.
func filter(s []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(s), func(e string) bool { return !keep(e) })
}

// commonest returns the value that first gets the most votes, or fallback.
func commonest[E comparable](votes []E, fallback E) E {
	tally, best := map[E]int{}, fallback
	for _, v := range votes {
		if tally[v]++; tally[v] > tally[best] {
			best = v
		}
	}
	return best
}
