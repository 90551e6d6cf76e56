package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// sampleCells is the number of cells from which the kinds of the columns are judged.
const sampleCells = 1 << 17

// text reads a table of delimited text.
type text struct {
	*decoder
	records *records
	ahead   []record
	failure error // that ended them
	header  record
	width   int
	plain   []plainness // of each column
	seen    *labelSet
	totals  totals

	ragged     bool            // a row may omit its last cells
	firstWords map[string]bool // with which it may then start
	short      int             // rows that did

	empty, comments int      // lines skipped among the rows
	held            []record // a row that waits behind some empty ones
	owed            int      // the number of those
	firstEmpty      position
}

func openText(in *input, lines *lines, opt Options) (*content, error) {
	sep := separators[opt.Format]
	if sep == 0 {
		sep = separatorOf(lines.ahead, namedBy(opt))
	}
	t := &text{records: newRecords(lines, sep), seen: newLabelSet(opt)}
	for cells, widest := 0, 0; t.failure == nil && (len(lines.ahead) > 0 || !opt.forModel() && cells < sampleCells); {
		var r *record
		if r, t.failure = t.records.next(); t.failure == nil {
			r.cells, widest = slices.Clone(r.cells), max(widest, len(r.cells))
			t.ahead, cells = append(t.ahead, *r), cells+widest+len(r.comment)/8+4
		}
	}
	h := newHead(t.ahead, sep, opt)
	header, rows, err := h.split()
	if err != nil { // another encoding may be the cause
		err = cmp.Or(checkUTF8(t.ahead...), err)
	} else if len(rows) == 0 {
		err = inFile(in.name, ErrNoRows)
		if h.records == nil && header.cells == nil || t.failure != io.EOF { //nolint:errorlint // it is never wrapped
			err = cmp.Or(notEOF(t.failure), err)
		}
	}
	if err != nil {
		return nil, err
	}
	t.header, t.width = header, h.width
	if t.ragged = sep != space && (header.cells != nil || h.ragged()); t.ragged {
		t.firstWords = h.firstWords()
	}
	start := rows[0].at.row // a row of gaps may come first, if a header shows that it is no spacing
	if header.cells != nil {
		t.width = min(t.width, len(header.cells))
		for t.width > header.filled() && h.blankFrom(t.width-1) {
			t.width--
		}
		start = header.at.row + 1
	} else if len(h.records) == len(rows) {
		start = 0
	}
	t.ahead = slices.DeleteFunc(t.ahead, func(r record) bool {
		likeRow := len(r.cells) == t.width && (t.width > 1 || header.cells != nil)
		return r.at.row < start || r.at.row < rows[0].at.row && (r.blank || r.comment != "" && !likeRow)
	})

	rows = slices.DeleteFunc(rows, func(r record) bool { return !t.fits(&r) || t.repeatsHeader(&r) })
	s := sheet{at: h.records[0].at, width: t.width, rows: rows}
	if header.cells != nil {
		s.at, s.header = header.at, header.cells[:t.width]
	}
	if t.decoder, err = s.decoder(opt); err != nil {
		return nil, err
	}
	// Between commas, "25,649" has thousands far more often than decimals.
	if t.notations.sep = sep; opt.Format != "" && sep != ',' {
		t.notations.confirmed = func(text string) {
			opt.note("%s: with --format, the mark in %s counts as a decimal one; --decimal overrules that", in.name, cell.Quote(text))
		}
	}
	t.plain = make([]plainness, len(t.columns))
	if t.label != none {
		t.seen.survey(columnOf(rows, t.label))
	}
	return &content{source: t, decoder: t.decoder, labelled: t.label != none, rows: unknown}, nil
}

func notEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fits reports whether r is as wide as a row may be. A lone word that starts no other row is
// more likely a footnote.
func (t *text) fits(r *record) bool {
	if len(r.cells) >= t.width {
		return len(r.cells) == t.width || r.filled() <= t.width
	}
	return t.ragged && r.endsBefore(t.width) && (len(r.cells) > 1 || classOf(r.cell(0)) != word || t.firstWords[cell.Key(r.cell(0))])
}

// repeatsHeader reports whether r is the header again, as where files have been joined.
func (t *text) repeatsHeader(r *record) bool {
	for c, name := range t.header.cells {
		if !strings.EqualFold(strings.TrimPrefix(r.cell(c), "\ufeff"), name) {
			return false
		}
	}
	return t.width > 1 && t.header.cells != nil && slices.ContainsFunc(t.header.cells, func(name string) bool { return classOf(name) == word })
}

func (t *text) take() (*record, error) {
	switch {
	case len(t.ahead) > 0:
		t.records.last, t.ahead[0] = t.ahead[0], record{}
		t.ahead = t.ahead[1:]
		return &t.records.last, nil
	case t.failure != nil:
		return nil, t.failure
	}
	return t.records.next()
}

// nextRow returns the next record that is a row, or io.EOF.
//
// A line of empty cells may be a row of gaps, as pandas writes one, or a spreadsheet's spacing. Where
// each row must get a result it counts as a row, unless it is one of several at the end.
func (t *text) nextRow() (*record, error) {
	aligned := t.opt.forModel() && !t.opt.NeedLabels || t.opt.LabelFile != ""
	for separated := 0; t.held == nil; {
		r, err := t.take()
		empty := err == nil && (len(r.cells) == 0 || r.cell(0) == "" && r.filled() == 0)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case err != nil && separated == 1 && t.owed > 0:
			t.owed, t.held, t.failure = 1, []record{}, err
		case err != nil:
			t.noteSkipped(separated)
			return nil, err
		case r.blank && t.width > 1:
		case empty && !aligned:
			t.empty += min(len(r.cells), 1)
		case empty:
			if t.owed++; t.owed == 1 {
				t.firstEmpty = r.at
			}
			separated += min(len(r.cells), 1)
		case r.comment != "" && isComment(*r, t.records.csv.Comma, t.width):
			if aligned && t.mayBeRow(r) {
				return nil, r.at.wrapColumn(0, errors.New("the line may be a comment or a row; remove it, or put this cell in quotes"))
			}
			t.comments++
		case t.repeatsHeader(r):
			t.opt.note("%v: skipped a repeat of the header", r.at)
		case t.owed == 0:
			return r, nil
		default:
			t.held = []record{*r}
		}
	}
	if t.owed > 0 {
		r := &record{at: t.firstEmpty, cells: make([]string, t.width)}
		t.owed, t.firstEmpty.row = t.owed-1, t.firstEmpty.row+1
		if t.owed == 0 && len(t.held) == 0 {
			t.held = nil
		}
		return r, nil
	}
	r := &t.held[0]
	t.held = nil
	return r, nil
}

// mayBeRow reports whether a comment could be a row whose first cell starts with #.
func (t *text) mayBeRow(r *record) bool {
	j := slices.Index(t.columns, 0)
	wordy := j < 0 || t.schema.Kind(j) == column.Category || t.schema.Kind(j) == column.LeftOut
	return wordy && len(r.cells) == t.width
}

func (t *text) noteSkipped(atEnd int) {
	if t.short > 0 {
		t.opt.note("%s: took the absent last cells of %s for gaps", t.records.lines.at.file, plural(t.short, "row"))
	}
	if n := t.empty + atEnd; n > 0 {
		t.opt.note("%s: skipped %s of empty cells", t.records.lines.at.file, plural(n, "row"))
	}
	if t.comments > 0 {
		t.opt.note("%s: skipped %s among the rows", t.records.lines.at.file, plural(t.comments, "comment"))
	}
}

func (t *text) read(dst *row) error {
	r, err := t.nextRow()
	if err != nil {
		return err
	}
	if dst.at = r.at; !t.fits(r) {
		return r.at.wrapColumn(min(len(r.cells), t.width), fmt.Errorf("the line has %d columns and the table has %d; correct or remove it", len(r.cells), t.width))
	}
	if len(r.cells) < t.width {
		t.short++
	}
	if r.spans {
		if err := r.checkQuotes(t.records.csv.Comma); err != nil {
			return err
		}
	}
	if err := t.fromRecord(dst, r); err != nil {
		return err
	}
	// Where each row must get a result, so does a total.
	title := cmp.Or(summaryIn(r.cell(0)), summaryIn(r.cell(max(t.label, 0))))
	if !t.opt.forModel() && title != "" {
		t.summaries = append(t.summaries, summary{title, r.at})
	} else if t.opt.forModel() && t.opt.NeedLabels && t.totals.skips(title, dst.values[:len(t.columns)], t.numeric) {
		t.opt.note("%v: skipped this row, which sums up the others", r.at)
		return t.read(dst)
	}
	dst.kept = nil
	for _, c := range t.kept {
		dst.kept = append(dst.kept, r.cell(c))
	}
	if t.label != none {
		if dst.label, err = t.seen.text(r.cell(t.label)); err != nil {
			return r.at.wrapColumn(t.label, err)
		}
	}
	return nil
}
