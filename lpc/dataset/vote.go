package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// votes count the cells of a line by what the cells below them suggest.
type votes struct {
	names    int // a word above numbers, or the like
	numbers  int // a number above numbers, or a date above dates
	strange  int // a word that is not among those that repeat below it
	familiar int // a word that recurs
	decimals int // among the numbers, a whole one above decimals
	suspect  int // the column of a strange word such as "class", or none
}

// forHeader reports whether the votes plainly show a header.
func (v votes) forHeader() bool {
	return v.numbers == 0 && (v.names > v.familiar || v.strange > 0 && v.familiar == 0)
}

func (h *head) vote(r record, rows []record) votes {
	v := votes{suspect: none}
	rows = rows[:min(len(rows), sampleLines)]
	for c := range min(h.width, len(r.cells)) {
		text, below := r.cell(c), columnOf(rows, c)
		own, others := classOf(text), censusOf(below)
		switch usual := others.majority(); {
		case text == "":
		case own == word && ((usual == word || cell.Placeholder(text)) && slices.Contains(below, text) || h.words[cell.Key(text)]):
			v.familiar++
		case own == gap, own != word && (usual == gap || others[own] > 0):
			v.numbers++
			if isWhole(text) && 2*count(below, func(s string) bool { return strings.ContainsAny(s, ".,") }) >= max(1, len(below)) {
				v.decimals++
			}
		case usual != gap && usual != own:
			v.names++
		case isLabelName(text) && len(text) > 1:
			v.strange, v.suspect = v.strange+1, c
		case usual == word && 2*len(slices.Compact(slices.Sorted(slices.Values(below)))) <= len(below):
			v.strange++
		}
	}
	return v
}

// isHeader judges the first line that is as wide as the table.
func (h *head) isHeader(r record, rows []record) (bool, error) {
	if h.opt.Header != nil {
		return *h.opt.Header, nil
	}
	if h.isNamed(r) {
		return true, nil
	}
	doubt := func(cause string) error {
		return r.at.wrap(fmt.Errorf("the line may be a header or a row: %s; give --header or --no-header", cause))
	}
	v := h.vote(r, rows)
	numbers := slices.DeleteFunc(trimmed(r.cells), func(text string) bool { return classOf(text) != number })
	switch {
	case v.forHeader():
		return true, nil
	case v.numbers == 0 && v.familiar > v.names+v.strange:
		return false, nil
	case v.numbers == 0 && len(rows) == 0:
		return censusOf(trimmed(r.cells))[word] == r.filled() && (!h.opt.forModel() || numericCount(h.opt.Schema) > 0), nil
	case v.numbers == 0 && len(numbers) == 0:
		return false, doubt("it has only words, as have the lines below")
	}

	if n := len(numbers); n > 2 && numbers[n-1] == "0" && (n > 3 || v.decimals+v.names > 0) {
		numbers = numbers[:n-1] // pandas.concat of the features and the labels
	}
	switch n, counting := len(numbers), counts(numbers, 0); {
	case v.names > 0 && isLabelName(r.cell(0)) && len(r.cell(0)) > 1, v.names > 0 && isLabelName(r.cell(h.width-1)) && len(r.cell(h.width-1)) > 1,
		counting && n > 0 && r.cell(0) == "" && counts(columnOf(rows, 0), 0) && len(rows) > 0,
		counting && n >= 2 && (v.names > 0 || v.suspect != none || v.decimals >= 2 || v.decimals == 1 && n > 2 && len(rows) > 1):
		return true, nil
	case counting && (n >= 3 || v.decimals > 0 && (n == 2 || len(rows) > 8)):
		return false, doubt("it counts from 0, as pandas names columns")
	case v.decimals == v.numbers && len(rows) > 2 && ascending(numbers) && (v.decimals >= 3 || v.decimals == 2 && v.names+v.strange > 0):
		return false, doubt("it has ascending whole numbers above decimals")
	case v.suspect != none:
		return false, doubt(fmt.Sprintf("%q may be a label or a column's name", r.cell(v.suspect)))
	}
	return false, nil
}
