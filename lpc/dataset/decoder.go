package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A decoder turns cells into values. With a model it follows the model's schema. Without, it
// starts from the kinds that a sample suggests, and gathers what [Table.finishSchema] needs.
type decoder struct {
	layout
	schema  column.Schema
	offsets []int // the columns whose offsets end a row
	// notations has what the cells so far show, for each column of text, the weights and the labels.
	notations []column.Notation
	trained   column.Schema // the model's, if the file is text and so has notations to compare
	groups    *labelCache

	// With a model.
	parser *cell.Parser
	unseen []int // cells of each category

	// Without.
	dictionaries []*dictionary         // of each category
	placeholders map[int][]placeholder // the gaps in a column that are words if it becomes a category
	streaming    bool                  // so that no column can become one
	timeForms    map[int]*timeForms    // of each column of times
	keys         keyDetector
	summaries    []summaryRow
}

func (s preview) newDecoder(opt Options) (d *decoder, err error) {
	d = &decoder{schema: opt.Schema, offsets: opt.Schema.Offsets()}
	if d.layout, err = s.findLayout(opt); err != nil {
		return nil, err
	}
	d.rows = nil // the sample is needed only here
	d.initNotations()
	d.startGroupsAndWeights(s.rows)
	if !opt.forModel() {
		return d, d.inferSchema(s.rows)
	}
	reordered := opt.Schema
	reordered.Types = slices.Clone(reordered.Types)
	for j, c := range d.columns {
		if kind := d.schema.Kind(j); kind == column.Number {
			d.findDecimalMark(j, columnOf(s.rows, c))
		} else if kind == column.Date && opt.DateOrder != "" {
			reordered.Types[j].Order = opt.DateOrder
		}
	}
	d.parser, d.unseen = cell.NewParser(reordered), make([]int, len(reordered.Types))
	return d, nil
}

// describe names the column of value j in a message.
func (d *decoder) describe(j int) string {
	if c := d.columns[j]; d.header == nil || d.header[c] == "" {
		return fmt.Sprint("column ", c+1)
	}
	return "column " + cell.Quote(d.header[d.columns[j]])
}

// noteCount tells of n things, unless there are none. The format has a %s for them.
func (d *decoder) noteCount(format string, n int, noun string) {
	if n > 0 {
		d.opt.note("%s: "+format, d.at.file, plural(n, noun))
	}
}

// decodeCell sets value j of a row from its cell.
func (d *decoder) decodeCell(r *row, j int, text string) (err error) {
	if d.parser == nil {
		return d.decodeAndInfer(r, j, text)
	}
	kind, offset := d.schema.Kind(j), 0.0
	switch {
	case kind == column.Number && !cell.IsMissingIn(kind, text):
		r.values[j], err = d.parseNumber(j, text)
	case kind == column.Category:
		if r.values[j], _, err = d.parser.Parse(j, norm.NFC.String(text)); r.values[j] == 0 {
			d.unseen[j]++
		}
	default:
		r.values[j], offset, err = d.parser.Parse(j, text)
	}
	if k, ok := slices.BinarySearch(d.offsets, j); ok {
		r.values[len(d.columns)+k] = offset
	}
	if err != nil {
		return d.cellError(j, text, r.at, err)
	}
	return nil
}

// cellError places an error about a cell that does not fit column j.
func (d *decoder) cellError(j int, text string, at position, err error) error {
	if err = d.advise(j, text, err); d.header == nil && at == d.at && isWord(text) {
		err = fmt.Errorf("%w; if the line is a header, set Options.Header to true", err)
	}
	return at.wrapColumn(d.columns[j], err)
}

// advise adds the fixes to such an error.
func (d *decoder) advise(j int, text string, err error) error {
	fix := "correct or empty the cell"
	switch {
	case !utf8.ValidString(text):
		return errNotUTF8
	case errors.Is(err, cell.ErrOrder):
		return fmt.Errorf(`%w; set Options.DateOrder to "dmy" or "mdy"`, err)
	case d.parser != nil, errors.Is(err, cell.ErrMark):
		return err
	case isNumber(text) && d.schema.Kind(j) == column.Number:
		if !errors.Is(err, cell.ErrUnit) {
			return err
		}
		fix = "use one unit"
	case quantity.MatchString(text):
		fix = "write the number plainly, with no unit"
	}
	return fmt.Errorf("%w; %s, or add %s to Options.Categorical or Options.Ignore", err, fix, d.reference(d.columns[j]))
}

// decodeNumbers turns the numbers of a file that has no words into the values of its row.
func (d *decoder) decodeNumbers(r *row) (err error) {
	if d.schema.Types == nil && check.Row(r.values, 0) == nil {
		return nil
	}
	for j, v := range r.values[:len(d.columns)] {
		switch kind := d.schema.Kind(j); {
		case kind == column.LeftOut:
			r.values[j] = 0
		case math.IsNaN(v) && d.schema.Missing:
		case math.IsNaN(v) && d.parser != nil:
			err = cell.GapError("NaN")
		case math.IsNaN(v):
			err = fmt.Errorf("%w; replace it, or set Options.Missing if it marks a gap", cell.InRange(v))
		case kind == column.Category:
			if err := d.decodeCell(r, j, strconv.FormatFloat(v, 'f', -1, 64)); err != nil {
				return err
			}
		default:
			err = cell.InRange(v)
		}
		if err != nil {
			return r.at.wrapColumn(d.columns[j], err)
		}
	}
	return nil
}

// noteUnseen tells of each category with more unseen words than is natural, as when they are coded otherwise.
func (d *decoder) noteUnseen(rows int) {
	for j, n := range d.unseen {
		nearlyAll, many := 10*n > 9*rows, 10*n > rows
		if nearlyAll || many && len(d.schema.Types[j].Words) <= fewLevels {
			d.opt.note("%s: in %s, %d of %s are words that the model saw rarely or never",
				d.at.file, d.describe(j), n, plural(rows, "cell"))
		}
	}
}
