package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// tableRow is a line divided into cells.
type tableRow struct {
	line
	cells []string
}

// head is the start of a table, from which its header is told from its rows.
type head struct {
	sep     separator
	width   int
	comment line       // the last one above the rows
	above   []tableRow // titles and a header of words
	rows    []tableRow // from the first line of full width with a number in it
}

// survey sorts the sample into the parts of a head.
func (t *table) survey(sample []line) (*head, error) {
	h := &head{sep: t.sep, width: t.width}
	for _, l := range sample {
		cells, err := t.divide(nil, l)
		if err != nil {
			return nil, err
		}
		switch r := (tableRow{l, cells}); {
		case len(cells) == 0:
			if h.rows == nil && l.hashed() {
				h.comment = l
			}
		case h.rows != nil || len(cells) == t.width && slices.ContainsFunc(cells, isNumber):
			h.rows = append(h.rows, r)
		default:
			h.above = append(h.above, r)
		}
	}
	switch {
	case h.rows != nil:
		return h, nil
	case len(h.above) > 1:
		r := h.above[1]
		return nil, r.at.wrapColumn(0, fmt.Errorf("found no numbers in %s or the lines near it; separate plain numbers by commas, semicolons, tabs or spaces", quote(r.text)))
	}
	return nil, inFile(t.lines.at.file, errNoRows)
}

// schema describes the columns, and returns the rows below the header.
func (h *head) schema(opt Options) (schema, []tableRow, error) {
	header, err := h.takeHeader(opt)
	if err != nil {
		return schema{}, nil, err
	}
	if len(h.rows) == 0 {
		return schema{}, nil, inFile(header.at.file, errNoRows)
	}
	s := schema{at: h.rows[0].at, width: h.width, example: make([]string, h.width)}
	for c := range s.example {
		if cells := column(h.rows, c); holdsWords(cells) {
			s.example[c] = cells[slices.IndexFunc(cells, isWord)]
		}
	}
	if header.cells == nil {
		return s, h.rows, nil
	}
	s.at, s.header = header.at, header.cells
	if c := slices.IndexFunc(s.header, func(name string) bool { return !utf8.ValidString(name) }); c >= 0 {
		return schema{}, nil, s.at.wrapColumn(c, errNotUTF8)
	}
	// Row names never repeat, whereas labels under a blank name do.
	for s.first < s.width-1 && isIndexName(s.header[s.first], s.first) && distinct(column(h.rows, s.first)) {
		s.first++
	}
	return s, h.rows, nil
}

// isIndexName reports whether column c is named like row names. Each round trip
// through pandas adds another such column.
func isIndexName(name string, c int) bool {
	return c == 0 && (name == "" || name == "#") || strings.HasPrefix(name, "Unnamed: 0")
}

// takeHeader returns the header, with no cells if there is none, and leaves
// only data in h.rows.
func (h *head) takeHeader(opt Options) (header tableRow, err error) {
	titles := h.above
	if n := len(h.above); n > 0 && h.fits(&h.above[n-1]) {
		header, titles = h.above[n-1], h.above[:n-1]
	} else if numbered, err := h.hasNumberedHeader(opt); err != nil {
		return header, err
	} else if numbered {
		header, h.rows = h.rows[0], h.rows[1:]
	}

	for _, r := range titles {
		switch cells := trimEmpty(r.cells, 0); {
		case header.cells != nil && len(cells) == h.width && h.sep != space:
			return header, r.at.wrap(errors.New("the table has more than one header line; keep one"))
		case header.cells != nil:
		case count(cells, isNumber) >= max(1, count(cells, isWord)):
			return header, ragged(r.at, len(r.cells), h.width)
		default:
			return header, r.at.wrapColumn(min(len(cells), h.width), fmt.Errorf(`the line has %d columns and the rows fill %d; if it is the header make them agree, and if it is a title delete it or start it with "# "`, len(cells), h.width))
		}
	}
	if header.cells == nil {
		header = h.commentHeader(opt)
	}
	return header, nil
}

// fits reports whether r, which is above the rows, is their header. It
// completes the header of R's write.table, which leaves out the row names.
func (h *head) fits(r *tableRow) bool {
	if len(r.cells) == h.width {
		// A spreadsheet pads a title with empty cells.
		return count(r.cells, isWord) > 1 || r.cells[h.width-1] != ""
	}
	names := column(h.rows, 0)
	quoted := strings.HasPrefix(r.text, `"`) && strings.HasPrefix(h.rows[0].text, `"`) && distinct(names)
	// In a small table, 1,5 above 2,5 may count by chance.
	numbered := (counts(names, 0) || counts(names, 1)) && (h.sep == space || h.width > 2 && len(names) > 2)
	if len(r.cells) != h.width-1 || !quoted && !numbered {
		return false
	}
	if slices.ContainsFunc(r.cells, isNumber) && !counts(filter(r.cells, isNumber), 0) {
		return false
	}
	r.cells = slices.Insert(r.cells, 0, "")
	return true
}

// hasNumberedHeader reports whether the first of h.rows is a header although
// it has numbers in it, as when pandas names columns 0, 1, 2, ….
func (h *head) hasNumberedHeader(opt Options) (bool, error) {
	first, rest := h.rows[0], h.rows[1:]
	var wordOverNumbers, numberOverWords, wholeOverDecimals bool
	suspect := none // a column headed by the likes of "class"
	for c, cell := range first.cells {
		below := column(rest, c)
		switch {
		case len(below) == 0:
		case isNumber(cell):
			numberOverWords = numberOverWords || !slices.ContainsFunc(below, isNumber)
			wholeOverDecimals = wholeOverDecimals || count(below, hasDecimals) == len(below)
		case slices.Contains(below, cell):
		case cell != "" && cell == opt.LabelColumn && !slices.Contains([]string{"first", "last", "none"}, cell):
			return true, nil
		case !slices.ContainsFunc(below, isWord):
			if isLabelName(cell) && (len(cell) > 1 || len(below) > 8) {
				return true, nil
			}
			wordOverNumbers = true
		case isLabelName(cell) && len(cell) > 1:
			suspect = c
		}
	}

	numbers := filter(first.cells, isNumber)
	if n := len(numbers); n > 3 && numbers[n-1] == "0" {
		numbers = numbers[:n-1] // pandas.concat of the features and the labels
	}
	n, counting := len(numbers), counts(numbers, 0)
	switch {
	case len(opt.Names) > 2 && containsAll(first.cells, opt.Names),
		counting && first.cells[0] == "" && wordOverNumbers,
		counting && n >= 2 && (wordOverNumbers || suspect != none),
		counting && n >= 3 && (numberOverWords || wholeOverDecimals):
		return true, nil
	case counting && (n >= 3 || wholeOverDecimals && len(rest) > 8):
		return false, first.at.wrap(errors.New(`the line counts from 0, so it may be a header as pandas writes it; if so start it with "# ", and if it is data write its 0 as 0.0`))
	case suspect != none:
		name := first.cells[suspect]
		return false, first.at.wrapColumn(suspect, fmt.Errorf("%q may be a label or a column's name; if the line is a header give --label-column %s, and if it is data add a header", name, name))
	}
	return false, nil
}

// commentHeader returns the header that numpy.savetxt writes as a comment.
func (h *head) commentHeader(opt Options) tableRow {
	text := strings.TrimLeft(h.comment.text, "# \t")
	for _, sep := range []separator{h.sep, ','} {
		cells, err := sep.split(nil, text)
		if err != nil || len(cells) != h.width || slices.Contains(cells, "") {
			continue
		}
		if numbers := filter(cells, isNumber); len(numbers) > 0 && !counts(numbers, 0) && !slices.Contains(cells, opt.LabelColumn) {
			continue // a row that is commented out
		}
		if len(opt.Names) > 0 && sep == space && !slices.Contains(cells, opt.Names[0]) {
			continue // prose that happens to have a word for each column
		}
		return tableRow{h.comment, cells}
	}
	return tableRow{}
}

// column returns the cells that rows have in column c.
func column(rows []tableRow, c int) (cells []string) {
	for _, r := range rows {
		if c < len(r.cells) {
			cells = append(cells, r.cells[c])
		}
	}
	return cells
}

// holdsWords reports whether most cells are words. A few are just bad cells.
func holdsWords(cells []string) bool { return 2*count(cells, isWord) > len(cells) }

func hasDecimals(cell string) bool { return strings.ContainsAny(cell, ".,") && isNumber(cell) }

// counts reports whether cells are the integers from start up.
func counts(cells []string, start int) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

func distinct(cells []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

func containsAll(cells, names []string) bool {
	sorted := slices.Sorted(slices.Values(cells))
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return !found
	})
}
