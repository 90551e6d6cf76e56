package dataset

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// sampleCells is the number of cells from which the kinds of the columns are judged.
const sampleCells = 1 << 17

// A delimitedReader reads a table of delimited text.
type delimitedReader struct {
	*decoder
	records *recordReader
	ahead   []record // the sample, which is read again as rows
	failure error    // that ended it
	header  record
	width   int
	paths   []fastPath // of each column
	labels  *labelCache
	totals  runningTotals

	ragged     bool            // a row may omit its last cells
	firstWords map[string]bool // with which it may then start
	short      int             // rows that did

	empty, comments int      // lines skipped among the rows
	pendingEmpty    int      // empty rows that have been read but not returned
	firstEmpty      position // of those
	nextFilled      *record  // the row that waits behind them
}

func openDelimited(in *input, lines *lineReader, opt Options) (*dataFile, error) {
	sep := separators[opt.Format]
	if sep == 0 {
		sep = detectSeparator(lines.ahead, matchesNames(opt))
	}
	t := &delimitedReader{records: newRecordReader(lines, sep), labels: newLabelCache(opt)}
	cells, widest := 0, 0
	for t.failure == nil && (len(lines.ahead) > 0 || !opt.forModel() && cells < sampleCells) {
		var r *record
		if r, t.failure = t.records.next(); t.failure == nil {
			r.cells, widest = slices.Clone(r.cells), max(widest, len(r.cells))
			t.ahead = append(t.ahead, *r)
			cells += widest + len(r.comment)/8 + 4 // a record and its comment take room too
		}
	}
	h := newHeaderFinder(t.ahead, sep, opt)
	header, rows, err := h.split()
	switch {
	case err != nil: // another encoding may be the cause
		return nil, cmp.Or(checkUTF8(t.ahead...), err)
	case len(rows) == 0 && t.failure != nil && !errors.Is(t.failure, io.EOF):
		return nil, t.failure
	case len(rows) == 0:
		return nil, inFile(in.name, ErrNoRows)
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
	s := preview{at: h.records[0].at, width: t.width, sep: sep, rows: rows}
	if header.cells != nil {
		s.at, s.header = header.at, header.cells[:t.width]
	}
	if t.decoder, err = s.newDecoder(opt); err != nil {
		return nil, err
	}
	t.paths = make([]fastPath, len(t.columns))
	if t.label != none {
		t.labels.detectNumbers(columnOf(rows, t.label))
	}
	return &dataFile{read: t.read, decoder: t.decoder, labelled: t.label != none, rows: unknown}, nil
}

// fits reports whether r is as wide as a row may be. A single word that starts no other row is
// more likely a footnote.
func (t *delimitedReader) fits(r *record) bool {
	if len(r.cells) >= t.width {
		return len(r.cells) == t.width || r.filled() <= t.width
	}
	footnote := len(r.cells) <= 1 && isWord(r.cell(0)) && !t.firstWords[cell.Normalize(r.cell(0))]
	return t.ragged && r.endsBefore(t.width) && !footnote
}

// repeatsHeader reports whether r is the header again, as where files have been joined.
func (t *delimitedReader) repeatsHeader(r *record) bool {
	for c, name := range t.header.cells {
		if !strings.EqualFold(strings.TrimPrefix(r.cell(c), "\ufeff"), name) {
			return false
		}
	}
	return t.width > 1 && slices.ContainsFunc(t.header.cells, isWord)
}

// nextRecord returns the next record of any sort, which is valid until the next call.
func (t *delimitedReader) nextRecord() (*record, error) {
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
func (t *delimitedReader) nextRow() (*record, error) {
	aligned := t.opt.forModel() && !t.opt.NeedLabels || t.opt.LabelFile != ""
	for withSeparators := 0; t.nextFilled == nil; {
		r, err := t.nextRecord()
		empty := err == nil && (len(r.cells) == 0 || r.cell(0) == "" && r.filled() == 0)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case err != nil && withSeparators == 1 && t.pendingEmpty > 0:
			t.pendingEmpty, t.failure = 0, err
			return &record{at: t.firstEmpty, cells: make([]string, t.width)}, nil
		case err != nil:
			t.noteCount("took the absent last cells of %s for gaps", t.short, "row")
			t.noteCount("skipped %s of empty cells", t.empty+withSeparators, "row")
			t.noteCount("skipped %s among the rows", t.comments, "comment")
			return nil, err
		case r.blank && t.width > 1:
		case empty && !aligned:
			t.empty += min(len(r.cells), 1)
		case empty:
			if t.pendingEmpty++; t.pendingEmpty == 1 {
				t.firstEmpty = r.at
			}
			withSeparators += min(len(r.cells), 1)
		case r.comment != "" && isComment(*r, t.sep, t.width):
			if aligned && t.mayBeRow(r) {
				return nil, r.at.errorf(0,
					"the line may be a comment or a row; remove it, or put this cell in quotes")
			}
			t.comments++
		case t.repeatsHeader(r):
			t.opt.note("%v: skipped a repeat of the header", r.at)
		case t.pendingEmpty == 0:
			return r, nil
		default:
			t.nextFilled = r
		}
	}
	if t.pendingEmpty > 0 {
		r := &record{at: t.firstEmpty, cells: make([]string, t.width)}
		t.pendingEmpty, t.firstEmpty.row = t.pendingEmpty-1, t.firstEmpty.row+1
		return r, nil
	}
	r := t.nextFilled
	t.nextFilled = nil
	return r, nil
}

// mayBeRow reports whether a comment could be a row whose first cell starts with #.
func (t *delimitedReader) mayBeRow(r *record) bool {
	j := slices.Index(t.columns, 0)
	wordy := j < 0 || t.schema.Kind(j) == column.Category || t.schema.Kind(j) == column.LeftOut
	return wordy && len(r.cells) == t.width
}

func (t *delimitedReader) read(dst *row) error {
	r, err := t.nextRow()
	if err != nil {
		return err
	}
	if dst.at = r.at; !t.fits(r) {
		return r.at.errorf(min(len(r.cells), t.width),
			"the line has %d columns and the table has %d; correct or remove it", len(r.cells), t.width)
	}
	if len(r.cells) < t.width {
		t.short++
	}
	if r.spans {
		if err := r.checkQuotes(t.sep); err != nil {
			return err
		}
	}
	if err := t.decodeRecord(dst, r); err != nil {
		return err
	}
	// Where each row must get a result, so does a total.
	title := cmp.Or(summaryTitle(r.cell(0)), summaryTitle(r.cell(t.label)))
	if !t.opt.forModel() && title != "" {
		t.summaries = append(t.summaries, summaryRow{title, r.at})
	} else if t.opt.forModel() && t.opt.NeedLabels && t.totals.skips(title, dst.values[:len(t.columns)], &t.schema) {
		t.opt.note("%v: skipped this row, which sums up the others", r.at)
		return t.read(dst)
	}
	dst.group, dst.weight, dst.kept = r.cell(t.group), r.cell(t.weight), nil
	for _, c := range t.kept {
		dst.kept = append(dst.kept, r.cell(c))
	}
	if t.label != none {
		dst.label, err = t.labels.text(r.cell(t.label))
	}
	return r.at.wrapColumn(t.label, err)
}

// A fastPath says which cells of a column can skip the full parser, since they have
// one reading and nothing new to show of its notation.
type fastPath uint8

const (
	noCells fastPath = iota
	wholeCells
	decimalCells // and whole ones
)

func (d *decoder) fastPathOf(j int) fastPath {
	switch n := &d.notations[j]; {
	case d.schema.Kind(j) != column.Number, n.Unit == "%":
		return noCells
	case n.Decimal == column.Point && n.Unit == "" && !n.Thousands:
		return decimalCells
	}
	return wholeCells
}

// number reads a number that is too long for [cell.ParseShort], or has an exponent or blanks around it.
func (p fastPath) number(text string) (v float64, hasPoint, ok bool) {
	text = strings.TrimSpace(text)
	if p != decimalCells || text == "" || text[len(text)-1]-'0' > 9 {
		return cell.ParseShort(text)
	}
	v, ok = cell.ParseFloat(text)
	return v, true, ok && math.Abs(v) <= check.MaxMagnitude
}

// decodeRecord sets the values of a row from its cells.
func (t *delimitedReader) decodeRecord(dst *row, r *record) error {
	cells, values, paths := r.cells, dst.values[:len(t.columns)], t.paths[:len(t.columns)]
	for j, c := range t.columns {
		if path := paths[j]; path != noCells && c < len(cells) {
			v, hasPoint, ok := cell.ParseShort(cells[c])
			if !ok {
				v, hasPoint, ok = path.number(cells[c])
			}
			if values[j] = v; ok && (path == decimalCells || !hasPoint) {
				continue
			}
		}
		if c == none {
			values[j] = 0
		} else if err := t.decodeCell(dst, j, r.cell(c)); err != nil {
			return err
		}
		paths[j] = t.fastPathOf(j)
	}
	return nil
}
