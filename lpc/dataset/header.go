package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/lpc/column"
)

// head is the start of a table, in which the header is told from the titles and the rows.
type head struct {
	opt     Options
	sep     rune
	width   int
	records []record // neither comments nor empty
	comment record   // the last one above them
	names   map[string]bool
}

func newHead(sample []record, sep rune, opt Options) *head {
	h := &head{opt: opt, sep: sep, names: nameSet(opt.Schema)}
	full := commonWidth(withoutComments(slices.DeleteFunc(slices.Clone(sample), func(r record) bool { return r.filled() == 0 })))
	for _, r := range sample {
		switch {
		case isComment(r, sep, full):
			if h.records == nil {
				h.comment = r
			}
		case r.filled() > 0:
			h.records = append(h.records, r)
			if len(r.cells) <= full {
				h.width = max(h.width, r.filled())
			}
		}
	}
	// Empty cells at the end of every line are no columns, unless the model may want them.
	if opt.forModel() {
		h.width = max(h.width, min(full, opt.Schema.Dim+1))
	}
	return h
}

// isComment tells a comment from a row that starts with a label such as #ff0000, or with a
// spreadsheet's #N/A. Whatever has cells counts as a row, so that a bad row is not lost.
func isComment(r record, sep rune, width int) bool {
	switch {
	case r.comment == "":
		return false
	case r.comment == "#", strings.HasPrefix(r.comment, "# "):
		return true
	case sep == space:
		return censusOf(r.cells)[number] == 0 && !cell.Missing(r.cell(0))
	}
	return len(r.cells) == 1 && (width > 1 || !cell.Missing(r.cell(0)) && !strings.HasSuffix(r.cell(0), "!"))
}

// split returns the header, with no cells if there is none, and the rows below it.
func (h *head) split() (header record, rows []record, err error) {
	all := h.records
	top := slices.IndexFunc(all, func(r record) bool {
		return h.fits(r) && (r.filled() > 1 || h.width == 1 || classOf(r.cell(0)) != word)
	})
	if top < 0 {
		top = slices.IndexFunc(all, h.fits)
	}
	if top < 0 {
		return header, nil, nil
	}
	if top > 0 && h.lacksRowNames(all[top-1], all[top:]) {
		top--
		all[top].cells = slices.Insert(all[top].cells, 0, "")
	} else if headed, err := h.isHeader(all[top], all[top+1:]); err != nil {
		return header, nil, err
	} else if !headed {
		return h.withoutHeader()
	}

	// A line of titles or of groups of columns may be as wide as the header.
	for top+1 < len(all) && !h.isNamed(all[top]) && h.opt.Header == nil && h.fits(all[top+1]) {
		next := all[top+1]
		if v := h.vote(next, all[top+2:]); !h.isNamed(next) && (v.numbers > 0 || v.names < min(2, h.width) || h.width == 1) {
			break
		} else if !h.isNamed(next) && h.sep != space && all[top].filled() == h.width {
			return header, nil, all[top].at.wrap(errors.New("the table has more than one header line; keep one"))
		}
		top++
	}
	h.skip(all[:top])
	header = all[top]
	header.cells = trimmed(header.cells)
	if header.comment != "" && header.cells[0] != "#" {
		header.cells[0] = strings.TrimPrefix(header.cells[0], "#")
	}
	if c := slices.IndexFunc(header.cells, func(name string) bool { return !utf8.ValidString(name) }); c >= 0 {
		return header, nil, header.at.wrapColumn(c, cell.ErrNotUTF8)
	}
	return header, all[top+1:], nil
}

// fits reports whether r has a cell for each column, and nothing beyond them.
func (h *head) fits(r record) bool {
	return r.filled() <= h.width && (len(r.cells) >= h.width || h.isNamed(r) && len(r.cells) >= h.opt.Schema.Dim && h.blankFrom(len(r.cells)))
}

// blankFrom reports whether the columns from c on are empty throughout.
func (h *head) blankFrom(c int) bool {
	return !slices.ContainsFunc(h.records, func(r record) bool { return r.filled() > c && r.filled() <= h.width })
}

// withoutHeader skips the lines above the rows that can be neither a row nor a header.
func (h *head) withoutHeader() (header record, rows []record, err error) {
	top := slices.IndexFunc(h.records, h.fits)
	for _, r := range h.records[:top] {
		if r.comment == "" && (h.width <= 2 || r.filled() > 1 || classOf(r.cell(0)) != word) {
			return header, nil, r.at.wrapColumn(min(len(r.cells), h.width),
				fmt.Errorf(`the line has %d columns and the rows have %d; make them agree, or if it is a title start it with "# "`, len(r.cells), h.width))
		}
	}
	h.skip(h.records[:top])
	return h.commentHeader(), h.records[top:], nil
}

func (h *head) skip(titles []record) {
	for _, r := range titles {
		h.opt.note("%v: skipped this line above the table: %s", r.at, cell.Quote(strings.Join(r.cells[:r.filled()], string(h.sep))))
	}
}

// lacksRowNames reports whether r is the header of R's write.table, which has no name for the first column.
func (h *head) lacksRowNames(r record, rows []record) bool {
	if len(r.cells) != h.width-1 || h.opt.Header != nil && !*h.opt.Header {
		return false
	}
	if v := h.vote(rows[0], rows[1:]); h.isNamed(rows[0]) || v.names > 0 && v.numbers == 0 {
		return false
	}
	names := columnOf(rows, 0)
	// In a small table, 1,5 above 2,5 may count by chance.
	numbered := (counts(names, 0) || counts(names, 1)) && (h.sep == space || h.width > 2 && (len(names) > 2 || h.isNamed(r)))
	return (numbered || r.quoted && rows[0].quoted && distinct(names)) && (censusOf(r.cells)[number] == 0 || counts(trimmed(r.cells), 0))
}

// isNamed reports whether r has the name of the label column, or those of the model's columns.
func (h *head) isNamed(r record) bool {
	if name := h.opt.labelName(); name != "" && len(findName(trimmed(r.cells), name)) > 0 {
		return true
	}
	return hasNames(r, h.names)
}

// nameSet returns the keys of the names of the columns that a model uses.
func nameSet(s column.Schema) map[string]bool {
	names := map[string]bool{}
	for j, name := range s.Names {
		if s.Kind(j) != column.LeftOut {
			names[nameKey(name)] = true
		}
	}
	return names
}

// hasNames reports whether r has half of some names. Since a row may have any numbers, it needs all
// that are numbers, and then they must be several.
func hasNames(r record, names map[string]bool) bool {
	found, words := map[string]bool{}, 0
	for c := 0; c < len(r.cells) && len(names) > 0; c++ {
		if key := nameKey(r.cell(c)); names[key] && !found[key] && key != "" {
			if found[key] = true; classOf(r.cell(c)) == word {
				words++
			}
		}
	}
	return words > 0 && 2*len(found) >= len(names) || len(found) == len(names) && (len(names) > 2 || len(names) == 2 && counts(trimmed(r.cells[:2]), 0))
}

// votes count the cells of a line by what the cells below them suggest.
type votes struct {
	names    int // a word above numbers, or the like
	numbers  int // a number above numbers, or a date above dates
	strange  int // a word that is not among those that repeat below it
	familiar int // a word that recurs
	decimals int // among the numbers, a whole one above decimals
	suspect  int // the column of a strange word such as "class", or none
}

func (h *head) vote(r record, rows []record) votes {
	v := votes{suspect: none}
	rows = rows[:min(len(rows), sampleLines)]
	for c := range min(h.width, len(r.cells)) {
		text, below := r.cell(c), columnOf(rows, c)
		own, others := classOf(text), censusOf(below)
		switch usual := others.majority(); {
		case text == "":
		case own == word && (usual == word && slices.Contains(below, text) || h.isKnownWord(text)):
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

func (h *head) isKnownWord(text string) bool {
	return slices.ContainsFunc(h.opt.Schema.Types, func(t column.Type) bool { return slices.Contains(t.Words, text) })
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
	case v.numbers == 0 && v.names+v.strange != v.familiar:
		return v.names+v.strange > v.familiar, nil
	case v.numbers == 0 && len(rows) == 0:
		return len(numbers) == 0 && v.familiar == 0 && censusOf(trimmed(r.cells))[word] == r.filled(), nil
	case v.numbers == 0 && len(numbers) == 0:
		return false, doubt("it has only words, as have the lines below")
	}

	if n := len(numbers); n > 2 && numbers[n-1] == "0" && (n > 3 || v.decimals+v.names > 0) {
		numbers = numbers[:n-1] // pandas.concat of the features and the labels
	}
	switch n, counting := len(numbers), counts(numbers, 0); {
	case v.names > 0 && isLabelName(r.cell(0)) && len(r.cell(0)) > 1, v.names > 0 && isLabelName(r.cell(h.width-1)) && len(r.cell(h.width-1)) > 1,
		counting && n > 0 && r.cell(0) == "" && counts(columnOf(rows, 0), 0) && len(rows) > 0,
		counting && n >= 2 && (v.names > 0 || v.suspect != none || v.decimals >= min(2, 4-n) && v.decimals > 0 && len(rows) > 1):
		return true, nil
	case counting && (n >= 3 || v.decimals > 0 && (n == 2 || len(rows) > 8)):
		return false, doubt("it counts from 0, as pandas names columns")
	case n >= 3 && v.decimals == n && len(rows) > 2 && evenlySpaced(numbers):
		return false, doubt("it has evenly spaced whole numbers above decimals")
	case v.suspect != none:
		return false, doubt(fmt.Sprintf("%q may be a label or a column's name", r.cell(v.suspect)))
	}
	return false, nil
}

// commentHeader returns the header that numpy.savetxt writes as a comment, unless that reads as prose.
func (h *head) commentHeader() (header record) {
	text := strings.TrimLeft(h.comment.comment, "# \t")
	for _, sep := range []rune{h.sep, ','} {
		for _, r := range splitAll([]line{{text, h.comment.at}}, sep) {
			r.cells = trimmed(r.cells)
			spaced := slices.ContainsFunc(r.cells, func(name string) bool { return strings.Contains(name, " ") })
			prose := spaced && (h.width == 1 || strings.Contains(text, string(sep)+" ")) || sep == space && (strings.ContainsAny(text, ",;:") || h.opt.Schema.Names != nil)
			numbers := censusOf(r.cells)[number] > 0 && !counts(r.cells, 0) // a row that is commented out
			if len(r.cells) == h.width && !slices.Contains(r.cells, "") && utf8.ValidString(text) && (h.isNamed(r) || !prose && !numbers) &&
				(h.opt.Header == nil || *h.opt.Header) {
				return r
			}
		}
	}
	return header
}

// columnOf returns the cells that rows have in column c.
func columnOf(rows []record, c int) []string {
	cells := make([]string, 0, len(rows))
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

// counts reports whether cells are the integers from start up.
func counts(cells []string, start int) bool {
	for i, text := range cells {
		if text != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func evenlySpaced(cells []string) bool {
	at := func(i int) float64 { v, _ := cell.Number(cells[i]); return v }
	for i := 2; i < len(cells); i++ {
		if step := at(i) - at(i-1); step <= 0 || step != at(1)-at(0) {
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
