package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// A headerFinder tells the header from the titles and the rows, in the first records of a table.
type headerFinder struct {
	opt     Options
	sep     rune
	width   int
	records []record          // neither comments nor empty
	comment record            // the last one above them
	isNamed func(record) bool // whether it has the names that are expected
	words   map[string]bool   // of the model's categories, normalized
}

func newHeaderFinder(sample []record, sep rune, opt Options) *headerFinder {
	h := &headerFinder{opt: opt, sep: sep, isNamed: matchesNames(opt), words: map[string]bool{}}
	for _, t := range opt.Schema.Types {
		for _, word := range t.Words {
			h.words[cell.Normalize(word)] = true
		}
	}
	full := commonWidth(withoutComments(filter(sample, func(r record) bool { return r.filled() > 0 })))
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
	if sep != space {
		h.widenToHeader()
	}
	return h
}

// widenToHeader lets a header give the width where most rows omit their last cells.
// A title may be as wide, but has a header below it.
func (h *headerFinder) widenToHeader() {
	looksLikeHeader := func(i int) bool {
		return h.isNamed(h.records[i]) || h.compare(h.records[i], h.records[i+1:]).forHeader()
	}
	wide := slices.IndexFunc(h.records, func(r record) bool { return r.filled() > h.width })
	if wide < 0 || wide >= min(len(h.records)-1, sampleLines) || h.opt.noHeader() {
		return
	}
	declared := h.opt.Header != nil
	for i, r := range h.records[:wide] {
		if h.isNamed(r) || r.filled() > 1 && !looksLikeHeader(i) {
			return // the table has begun
		}
		declared = declared && r.filled() == 1
	}
	if h.isNamed(h.records[wide]) || (declared || looksLikeHeader(wide)) && !looksLikeHeader(wide+1) {
		h.width = h.records[wide].filled()
	}
}

// firstWords returns the normalized words that may start a row: the model's, and those that do.
func (h *headerFinder) firstWords() map[string]bool {
	words := maps.Clone(h.words)
	for _, r := range h.records {
		if len(r.cells) > 1 && isWord(r.cell(0)) {
			words[cell.Normalize(r.cell(0))] = true
		}
	}
	return words
}

// ragged reports whether several rows omit their last cells. Without a header, one alone is
// more likely damaged.
func (h *headerFinder) ragged() bool {
	short := func(r record) bool { return r.filled() > 1 && r.endsBefore(h.width) }
	return h.sep != space && count(h.records, short) > 1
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
		return countKinds(r.cells)[numberCell] == 0 && !cell.IsMissing(r.cell(0))
	}
	return len(r.cells) == 1 && (width > 1 || !cell.IsMissing(r.cell(0)) && !strings.HasSuffix(r.cell(0), "!"))
}

// split returns the header, with no cells if there is none, and the rows below it.
func (h *headerFinder) split() (header record, rows []record, err error) {
	all := h.records
	top := slices.IndexFunc(all, func(r record) bool {
		return h.fits(r) && (r.filled() > 1 || h.width == 1 || !isWord(r.cell(0)))
	})
	if top < 0 {
		top = slices.IndexFunc(all, h.fits)
	}
	if top < 0 {
		return header, nil, nil
	}
	// The names that are expected show the header, even below titles that have numbers.
	for i := 0; i < len(all) && i < sampleLines && !h.opt.noHeader(); i++ {
		if h.fits(all[i]) && h.isNamed(all[i]) {
			top = i
		}
		if top == i && h.isNamed(all[i]) || all[i].filled() == h.width {
			break
		}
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
		named, v := h.isNamed(all[top+1]), h.compare(all[top+1], all[top+2:])
		if !named && (v.numbers > 0 || v.names < 2) {
			break
		} else if !named && h.sep != space && all[top].filled() == h.width {
			return header, nil, all[top].at.errorf(none, "the table has more than one header line; keep one")
		}
		top++
	}
	h.skip(all[:top])
	header = all[top]
	header.cells = trimmed(header.cells)
	if header.comment != "" && header.cells[0] != "#" {
		header.cells[0] = strings.TrimPrefix(header.cells[0], "#")
	}
	return header, all[top+1:], checkUTF8(header)
}

// checkUTF8 returns an error about the first cell that is in another encoding.
func checkUTF8(records ...record) error {
	for _, r := range records {
		if c := slices.IndexFunc(r.cells, func(text string) bool { return !utf8.ValidString(text) }); c >= 0 {
			return r.at.wrapColumn(c, errNotUTF8)
		}
	}
	return nil
}

// fits reports whether r has a cell for each column, and nothing beyond them. A header with the
// expected names may lack the columns that are empty throughout.
func (h *headerFinder) fits(r record) bool {
	n := len(r.cells)
	return r.filled() <= h.width && (n >= h.width || h.isNamed(r) && n >= h.opt.Schema.Dim && h.blankFrom(n))
}

// blankFrom reports whether the columns from c on are empty throughout.
func (h *headerFinder) blankFrom(c int) bool {
	return !slices.ContainsFunc(h.records, func(r record) bool { return r.filled() > c && r.filled() <= h.width })
}

// withoutHeader skips the lines above the rows that can be neither a row nor a header.
func (h *headerFinder) withoutHeader() (header record, rows []record, err error) {
	ragged := h.ragged()
	top := slices.IndexFunc(h.records, func(r record) bool {
		return h.fits(r) || ragged && r.endsBefore(h.width) && r.kinds()[numberCell] > 0
	})
	for _, r := range h.records[:top] {
		title := h.width > 2 && r.filled() == 1 && isWord(r.cell(0)) && !h.words[cell.Normalize(r.cell(0))]
		if r.comment == "" && !title {
			return header, nil, r.at.errorf(min(len(r.cells), h.width),
				`the line has %d columns and the rows have %d; make them agree, or if it is a title start it with "# "`,
				len(r.cells), h.width)
		}
	}
	h.skip(h.records[:top])
	return h.commentHeader(), h.records[top:], nil
}

// skip tells of the lines above the table.
func (h *headerFinder) skip(titles []record) {
	for _, r := range titles {
		text := strings.Join(r.cells[:r.filled()], string(h.sep))
		h.opt.note("%v: skipped this line above the table: %s", r.at, cell.Quote(text))
	}
}

// lacksRowNames reports whether r is the header of R's write.table, which has no name for the first column.
func (h *headerFinder) lacksRowNames(r record, rows []record) bool {
	if len(r.cells) != h.width-1 || h.opt.noHeader() {
		return false
	}
	if v := h.compare(rows[0], rows[1:]); h.isNamed(rows[0]) || v.names > 0 && v.numbers == 0 {
		return false
	}
	names := columnOf(rows, 0)
	// In a small table, 1,5 above 2,5 may count by chance.
	notByChance := h.sep == space || h.width > 2 && (len(names) > 2 || h.isNamed(r))
	numbered := notByChance && (countsFrom(names, 0) || countsFrom(names, 1))
	quoted := r.quoted && rows[0].quoted && distinct(names)
	return (numbered || quoted) && (countKinds(r.cells)[numberCell] == 0 || countsFrom(trimmed(r.cells), 0))
}

// commentHeader returns the header that numpy.savetxt writes as a comment, unless that reads as prose.
func (h *headerFinder) commentHeader() (header record) {
	text := strings.TrimLeft(h.comment.comment, "# \t")
	for _, sep := range []rune{h.sep, ','} {
		records, _ := splitAll([]line{{text, h.comment.at}}, sep)
		for _, r := range records {
			r.cells = trimmed(r.cells)
			spaced := slices.ContainsFunc(r.cells, func(name string) bool { return strings.Contains(name, " ") })
			sentence := spaced && (h.width == 1 || strings.Contains(text, string(sep)+" "))
			prose := sentence || sep == space && (strings.ContainsAny(text, ",;:") || h.opt.Schema.Names != nil)
			isRow := r.kinds()[numberCell] > 0 && !countsFrom(r.cells, 0) // that is commented out
			complete := len(r.cells) == h.width && !slices.Contains(r.cells, "") && utf8.ValidString(text)
			if complete && !h.opt.noHeader() && (h.isNamed(r) || !prose && !isRow) {
				return r
			}
		}
	}
	return header
}

// evidence counts the cells of a line by what the cells below them suggest.
type evidence struct {
	names    int // a word above numbers, or the like
	numbers  int // a number above numbers, or a date above dates
	novel    int // a word that is not among those that repeat below it
	familiar int // a word that recurs
	decimals int // among the numbers, a whole one above decimals
	suspect  int // the column of a novel word such as "class", or none
}

// forHeader reports whether the evidence plainly shows a header.
func (v evidence) forHeader() bool {
	return v.numbers == 0 && (v.names > v.familiar || v.novel > 0 && v.familiar == 0)
}

// compare gathers the evidence that r is a header, from each of its cells and those below.
func (h *headerFinder) compare(r record, rows []record) evidence {
	v := evidence{suspect: none}
	rows = rows[:min(len(rows), sampleLines)]
	for c := range min(h.width, len(r.cells)) {
		text, below := r.cell(c), columnOf(rows, c)
		own, others := kindOf(text), countKinds(below)
		usual := others.majority()
		recurs := (usual == wordCell || cell.IsPlaceholder(text)) && slices.Contains(below, text)
		switch {
		case text == "":
		case own == wordCell && (recurs || h.words[cell.Normalize(text)]):
			v.familiar++
		case own == gapCell, own != wordCell && (usual == gapCell || others[own] > 0):
			v.numbers++
			if isWhole(text) && 2*count(below, hasMark) >= max(1, len(below)) {
				v.decimals++
			}
		case usual != gapCell && usual != own:
			v.names++
		case isLabelWord(text):
			v.novel, v.suspect = v.novel+1, c
		case usual == wordCell && 2*countDistinct(below) <= len(below):
			v.novel++
		}
	}
	return v
}

// isHeader judges the first line that is as wide as the table.
func (h *headerFinder) isHeader(r record, rows []record) (bool, error) {
	if h.opt.Header != nil {
		return *h.opt.Header, nil
	}
	if h.isNamed(r) {
		return true, nil
	}
	doubt := func(cause string) error {
		return r.at.errorf(none, "the line may be a header or a row: %s; set Options.Header to true or false", cause)
	}
	v := h.compare(r, rows)
	numbers := filter(trimmed(r.cells), isNumber)
	switch {
	case v.forHeader():
		return true, nil
	case v.numbers == 0 && v.familiar > v.names+v.novel:
		return false, nil
	case v.numbers == 0 && len(rows) == 0:
		return r.kinds()[wordCell] == r.filled() && (!h.opt.forModel() || numericCount(h.opt.Schema) > 0), nil
	case v.numbers == 0 && len(numbers) == 0:
		return false, doubt("it has only words, as have the lines below")
	}

	if n := len(numbers); n > 2 && numbers[n-1] == "0" && (n > 3 || v.decimals+v.names > 0) {
		numbers = numbers[:n-1] // pandas.concat of the features and the labels
	}
	n, counting := len(numbers), countsFrom(numbers, 0)
	namesLabel := v.names > 0 && (isLabelWord(r.cell(0)) || isLabelWord(r.cell(h.width-1)))
	aboveIndex := r.cell(0) == "" && len(rows) > 0 && countsFrom(columnOf(rows, 0), 0)
	unlikeRows := v.names > 0 || v.suspect != none || v.decimals >= 2 || v.decimals == 1 && n > 2 && len(rows) > 1
	aboveDecimals := v.decimals == v.numbers && len(rows) > 2
	switch {
	case namesLabel, counting && n > 0 && aboveIndex, counting && n >= 2 && unlikeRows:
		return true, nil
	case counting && (n >= 3 || v.decimals > 0 && (n == 2 || len(rows) > 8)):
		return false, doubt("it counts from 0, as pandas names columns")
	case aboveDecimals && ascending(numbers) && (v.decimals >= 3 || v.decimals == 2 && v.names+v.novel > 0):
		return false, doubt("it has ascending whole numbers above decimals")
	case v.suspect != none:
		return false, doubt(fmt.Sprintf("%q may be a label or a column's name", r.cell(v.suspect)))
	}
	return false, nil
}
