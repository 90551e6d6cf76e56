package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// head is the start of a table, in which the header is told from the titles and the rows.
type head struct {
	opt     Options
	sep     rune
	width   int
	records []record // neither comments nor empty
	comment record   // the last one above them
	isNamed func(record) bool
	words   map[string]bool // the keys of the model's
}

func newHead(sample []record, sep rune, opt Options) *head {
	h := &head{opt: opt, sep: sep, isNamed: namedBy(opt), words: map[string]bool{}}
	for _, t := range opt.Schema.Types {
		for _, word := range t.Words {
			h.words[cell.Key(word)] = true
		}
	}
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
	if sep != space {
		h.widenToHeader()
	}
	return h
}

// widenToHeader lets a header give the width where most rows omit their last cells.
// A title may be as wide, but has a header below it.
func (h *head) widenToHeader() {
	hasNames := func(i int) bool {
		return h.isNamed(h.records[i]) || h.vote(h.records[i], h.records[i+1:]).forHeader()
	}
	wide := slices.IndexFunc(h.records, func(r record) bool { return r.filled() > h.width })
	if wide < 0 || wide >= min(len(h.records)-1, sampleLines) || h.opt.Header != nil && !*h.opt.Header {
		return
	}
	told := h.opt.Header != nil
	for i, r := range h.records[:wide] {
		if h.isNamed(r) || r.filled() > 1 && !hasNames(i) {
			return // the table has begun
		}
		told = told && r.filled() == 1
	}
	if h.isNamed(h.records[wide]) || (told || hasNames(wide)) && !hasNames(wide+1) {
		h.width = h.records[wide].filled()
	}
}

// firstWords returns the keys of the words that may start a row: the model's, and those that do.
func (h *head) firstWords() map[string]bool {
	words := maps.Clone(h.words)
	for _, r := range h.records {
		if len(r.cells) > 1 && classOf(r.cell(0)) == word {
			words[cell.Key(r.cell(0))] = true
		}
	}
	return words
}

// ragged reports whether several rows omit their last cells. Without a header, one alone is
// more likely damaged.
func (h *head) ragged() bool {
	return h.sep != space && count(h.records, func(r record) bool { return r.filled() > 1 && r.endsBefore(h.width) }) > 1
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
	// The names that are expected show the header, even below titles that have numbers.
	for i := 0; i < len(all) && i < sampleLines && (h.opt.Header == nil || *h.opt.Header); i++ {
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
	ragged := h.ragged()
	top := slices.IndexFunc(h.records, func(r record) bool {
		return h.fits(r) || ragged && r.endsBefore(h.width) && censusOf(trimmed(r.cells))[number] > 0
	})
	for _, r := range h.records[:top] {
		title := h.width > 2 && r.filled() == 1 && classOf(r.cell(0)) == word && !h.words[cell.Key(r.cell(0))]
		if r.comment == "" && !title {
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

// commentHeader returns the header that numpy.savetxt writes as a comment, unless that reads as prose.
func (h *head) commentHeader() (header record) {
	text := strings.TrimLeft(h.comment.comment, "# \t")
	for _, sep := range []rune{h.sep, ','} {
		records, _ := splitAll([]line{{text, h.comment.at}}, sep)
		for _, r := range records {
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
