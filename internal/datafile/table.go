package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// table reads delimited text.
type table struct {
	layout
	lines    *lines
	sep      separator
	width    int
	decimals decimals
	cells    []string
	seen     labelSet
	begun    bool // the lines being read are the rows
}

func openTable(in *input, opt Options) (*dataset, error) {
	t := &table{lines: newLines(in.name, in), seen: labelSet{}}
	sample, err := t.lines.sample()
	if err != nil {
		return nil, err
	}
	t.measure(sample, opt.Format)
	head, err := t.survey(sample)
	if err != nil {
		return nil, err
	}
	s, body, err := head.schema(opt)
	if err != nil {
		return nil, err
	}
	t.lines.ahead = sample[slices.IndexFunc(sample, func(l line) bool { return l.at == body[0].at }):]
	if err := t.checkLastColumn(s, body[0], opt); err != nil {
		return nil, err
	}
	if t.layout, err = s.arrange(opt); err != nil {
		return nil, err
	}

	if opt.Format == "" {
		t.decimals.doubt = ','
		if t.sep == ';' {
			t.decimals.doubt = '.'
		}
	}
	// A later row may settle the decimal mark for the first.
	for _, r := range body {
		for _, c := range t.columns {
			if t.decimals.mark == 0 && c < len(r.cells) {
				_, _ = t.decimals.parse(r.cells[c]) // read reports the errors
			}
		}
	}
	t.begun = true
	return &dataset{source: t, layout: t.layout, labelled: t.label != none, rows: unknown}, nil
}

// checkLastColumn refuses to take a feature for the label when the real last
// column is empty, unless something shows that lines just end in a separator.
func (t *table) checkLastColumn(s schema, first tableRow, opt Options) error {
	if opt.LabelColumn != "last" || s.header != nil || opt.Dim != 0 || s.example[t.width-1] != "" {
		return nil
	}
	if cells, _ := t.sep.split(nil, first.text); len(cells) > t.width {
		return first.at.wrapColumn(t.width, errors.New("the last column is empty; fill in the labels, or remove the separator that ends each line"))
	}
	return nil
}

// measure sets the separator and the width by a vote of the lines that hold
// numbers, so that neither a title nor one bad row decides them.
func (t *table) measure(sample []line, format string) {
	if plain := slices.DeleteFunc(slices.Clone(sample), line.hashed); len(plain) > 1 || len(plain) == 1 && strings.ContainsAny(plain[0].text, "0123456789") {
		sample = plain
	}
	if t.sep = separators[format]; t.sep == 0 {
		var votes []separator
		for _, l := range sample {
			if sep, ok := separatorOf(l.text); ok {
				votes = append(votes, sep)
			} else if isNumber(strings.TrimSpace(l.text)) {
				votes = append(votes, ',') // one column
			}
		}
		t.sep = commonest(votes, ',')
	}
	var votes []int
	for _, l := range sample {
		if t.cells, _ = t.sep.split(t.cells, l.text); slices.ContainsFunc(t.cells, isNumber) {
			votes = append(votes, len(trimEmpty(t.cells, 0)))
		}
	}
	t.width = commonest(votes, 0)
}

// divide returns the cells of l, reusing the storage of cells. A comment has
// none, and neither has a spreadsheet's empty row.
func (t *table) divide(cells []string, l line) ([]string, error) {
	cells, err := t.sep.split(cells, l.text)
	cells = trimEmpty(cells, t.width)
	switch {
	case l.hashed() && !t.isHashedRow(cells), err == nil && len(trimEmpty(cells, 0)) == 0:
		return cells[:0], nil
	case err != nil:
		return nil, l.at.wrapColumn(len(cells), err)
	}
	return cells, nil
}

// isHashedRow tells a row that starts with a label such as #ff0000, or with a
// spreadsheet's #N/A, from a comment.
func (t *table) isHashedRow(cells []string) bool {
	if len(cells) == 0 || strings.HasPrefix(cells[0], "# ") {
		return false
	}
	// Among the rows, whatever has cells is one, so that a bad row is not lost.
	if t.begun && len(cells) > 1 && (t.sep != space || slices.ContainsFunc(cells, isNumber)) {
		return true
	}
	if len(cells) != t.width {
		return false
	}
	if cells[0] == "#" && t.sep != space || !slices.ContainsFunc(cells, func(c string) bool { return !strings.HasPrefix(c, "#") }) && t.width > 1 {
		return true // a header that starts with a counter, or a row of error values
	}
	words := count(cells[1:], isWord)
	if strings.HasPrefix(cells[0], "#N") || strings.HasSuffix(cells[0], "!") {
		return words <= 1 // an error value; the label may be elsewhere
	}
	return words == 0 && len(cells) > 1
}

func (t *table) read(row []float64) (label string, at position, err error) {
	var empty *position // of a line that is separators alone
	for t.cells = t.cells[:0]; len(t.cells) == 0; {
		l, err := t.lines.next()
		if err != nil {
			return "", at, err
		}
		if t.cells, err = t.divide(t.cells, l); err != nil {
			return "", at, err
		}
		if at = l.at; len(t.cells) == 0 && empty == nil && !l.hashed() && strings.ContainsAny(l.text, `,;"`) {
			empty = new(l.at)
		}
	}
	// Without even a label to miss, it may be a row of NaNs as pandas writes it,
	// and skipping it would put the results out of line with the rows.
	if empty != nil && t.label == none {
		return "", at, empty.wrapColumn(0, errors.New("every cell is empty; fill in the row or remove it"))
	}
	if len(t.cells) != t.width {
		return "", at, ragged(at, len(t.cells), t.width)
	}
	for j, c := range t.columns {
		if row[j], err = t.decimals.parse(t.cells[c]); err != nil {
			return "", at, at.wrapColumn(c, err)
		}
	}
	if t.label != none {
		if label, err = t.seen.text(t.cells[t.label]); err != nil {
			return "", at, at.wrapColumn(t.label, err)
		}
	}
	return label, at, nil
}

func ragged(at position, cells, width int) error {
	return at.wrapColumn(min(cells, width), fmt.Errorf("the line has %d columns and the table has %d; correct or remove it", cells, width))
}
