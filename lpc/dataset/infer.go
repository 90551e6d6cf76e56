package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unique"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// inferSchema makes a first schema from the options and a sample of the rows.
func (d *decoder) inferSchema(sample []record) error {
	s := &d.schema
	s.Dim, s.Missing = len(d.columns), d.opt.Missing
	if d.label != none {
		if option := d.overrides[d.label]; option.leavesOut() || option == byUse {
			return d.at.errorf(d.label, "the column holds the labels, so %s cannot name it", option)
		}
		if s.LabelAt = max(0, d.label-d.indexColumns+1); d.header != nil {
			s.Label = d.header[d.label]
		}
	}
	d.noteCount("skipped %s of row names", d.indexColumns, "column")
	if !d.at.text && len(d.overrides) == 0 {
		return nil
	}
	d.placeholders, d.timeForms = map[int][]placeholder{}, map[int]*timeForms{}
	s.Types, d.dictionaries = make([]column.Type, s.Dim), make([]*dictionary, s.Dim)
	for j, c := range d.columns {
		if d.header != nil {
			s.Names = append(s.Names, d.header[c])
		}
		switch cells := columnOf(sample, c); {
		case d.overrides[c].leavesOut():
			s.Types[j].Kind = column.LeftOut
		case d.overrides[c] == byCategorical:
			s.Types[j].Kind, d.dictionaries[j] = column.Category, newDictionary(0)
		case d.at.text:
			if d.inferType(j, cells); d.overrides[c] == "" {
				d.watchKey(j)
			}
		default:
			s.Types[j].Kind = column.Number
		}
	}
	return nil
}

// inferType gives column j the type and the notation that some of its cells suggest. The kind stays "" if
// they are all gaps. Words among numbers make a category, until [decoder.checkWordsAmongNumbers] sees them all.
func (d *decoder) inferType(j int, cells []string) {
	t, n := &d.schema.Types[j], &d.notations[j]
	switch counts := countKinds(cells); {
	case counts.filled() == 0:
	case counts.majority() == dateCell:
		t.Kind, t.Order, *n = column.Date, orderOf(cells, d.opt.DateOrder), column.Notation{Zone: column.Local}
	case counts.majority() == timeCell:
		d.timeForms[j] = new(timeForms)
		for _, text := range cells {
			d.timeForms[j].add(text)
		}
		t.Kind, *n = column.Time, column.Notation{Minutes: d.timeForms[j].minutes}
	case counts[numberCell] == counts.filled():
		t.Kind = column.Number
		d.findNotation(j, cells)
	default:
		t.Kind, d.dictionaries[j] = column.Category, newDictionary(0)
	}
}

// decodeAndInfer is decodeCell without a model. It notes what the cell shows of its column.
func (d *decoder) decodeAndInfer(r *row, j int, text string) (err error) {
	v, kind := &r.values[j], d.schema.Kind(j)
	switch {
	case kind == column.LeftOut:
		*v = 0
	case cell.IsMissingIn(kind, text):
		if *v = math.NaN(); cell.IsPlaceholder(text) && !d.streaming {
			d.placeholders[j] = append(d.placeholders[j], placeholder{r.at.row, unique.Make(text)})
		}
	case kind == column.Category:
		*v, err = d.decodeWord(j, text, r.at)
		return err
	case kind == "" && !isWord(text): // the sample had only gaps
		d.inferType(j, []string{text})
		return d.decodeAndInfer(r, j, text)
	case kind == column.Date:
		*v, err = d.decodeDate(r, j, text)
	case kind == column.Time:
		*v, err = d.decodeTime(j, text)
	default:
		*v, err = d.parseNumber(j, text)
		// Numbers with a unit or thousands no longer tell how they were written.
		n := d.notations[j]
		if errors.Is(err, cell.ErrNoNumber) && !d.streaming && n == (column.Notation{Decimal: n.Decimal}) {
			d.schema.Types[j].Kind, d.dictionaries[j] = column.Category, newDictionary(r.at.row)
			return d.decodeAndInfer(r, j, text)
		}
	}
	if err != nil {
		return d.cellError(j, text, r.at, err)
	}
	return nil
}

// finishSchema completes the schema of a table, now that all its rows are known, and the
// offsets of its dates.
func (t *Table[T]) finishSchema(dates []dateOffset) error {
	d := t.data
	s := &d.schema
	if s.Types == nil {
		return t.checkLabelSpellings()
	}
	if err := t.dropTotals(); err != nil {
		return err
	}
	for j := range s.Types {
		switch kind := s.Kind(j); {
		case kind == column.Category:
			if err := t.finishCategory(j); err != nil {
				return err
			}
		case kind == column.Time && d.timeForms[j].ambiguous():
			return d.at.wrapColumn(d.columns[j], errMixedTimes)
		case kind == "":
			s.Types[j].Kind = column.LeftOut
			d.opt.note("%s: left out %s: it is empty", d.at.file, d.describe(j))
		}
	}
	if err := d.leaveOutKeys(t.Rows.Rows); err != nil {
		return err
	}
	if s.Used() == 0 {
		return fmt.Errorf("%s: every column is left out, as a key, as empty or by Options.Ignore; "+
			"Options.Use keeps a key", d.at.file)
	}

	words := 0
	for _, typ := range s.Types {
		words, s.Missing = words+len(typ.Words), s.Missing || typ.Kind == column.Category
	}
	if words > column.MaxWords {
		return fmt.Errorf("%s: the categories have %d words in all, and the limit is %d; "+
			"group them, or give some columns to Options.Ignore", d.at.file, words, column.MaxWords)
	}
	t.findGaps()
	s.Notations = make([]column.Notation, s.Dim)
	for j := range s.Notations {
		if d.at.text && s.Kind(j) != column.Category && s.Kind(j) != column.LeftOut {
			s.Notations[j] = d.notations[j]
		}
	}
	t.appendOffsets(dates)
	if !slices.ContainsFunc(s.Types, func(t column.Type) bool { return t.Kind != column.Number }) {
		s.Types = nil
	}
	t.Schema = *s
	return t.checkLabelSpellings()
}

// leaveOut leaves column j out of the schema, and tells why.
func (d *decoder) leaveOut(j int, why string) {
	d.schema.Types[j], d.dictionaries[j] = column.Type{Kind: column.LeftOut}, nil
	d.opt.note("%s: left out %s: %s; to keep it, add %s to Options.Use",
		d.at.file, d.describe(j), why, d.reference(d.columns[j]))
}

// findGaps clears the columns that are left out, and notes whether the others have gaps.
func (t *Table[T]) findGaps() {
	s := &t.data.schema
	for j, typ := range s.Types {
		for i := 0; i < t.Rows.Rows && typ.Kind == column.LeftOut; i++ {
			t.Rows.Row(i)[j] = 0
		}
	}
	s.Missing = s.Missing || slices.ContainsFunc(t.Rows.Data, func(v T) bool { return math.IsNaN(float64(v)) })
}
