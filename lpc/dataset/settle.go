package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// settle completes the schema of a table, now that all its rows are known, and the
// offsets of its dates.
func (t *Table[T]) settle(dates []dateOffset) error {
	d := t.data
	s := &d.schema
	if s.Types == nil {
		return t.checkSpellings()
	}
	if err := t.dropTotals(); err != nil {
		return err
	}
	for j := range s.Types {
		switch kind := s.Kind(j); {
		case kind == column.Category:
			if err := t.settleWords(j); err != nil {
				return err
			}
		case kind == column.Time && d.clocks[j].ambiguous():
			return d.at.wrapColumn(d.columns[j], errMixedTimes)
		case kind == "":
			s.Types[j].Kind = column.LeftOut
			d.opt.note("%s: left out %s: it is empty", d.at.file, d.title(j))
		}
	}
	if err := d.settleKeys(t.Rows.Rows); err != nil {
		return err
	}
	if usedCount(*s) == 0 {
		return fmt.Errorf("%s: every column is left out, as a key, as empty or by --ignore; --use keeps a key", d.at.file)
	}

	words := 0
	for _, kind := range s.Types {
		words, s.Missing = words+len(kind.Words), s.Missing || kind.Kind == column.Category
	}
	if words > column.MaxWords {
		return fmt.Errorf("%s: the categories have %d words in all, and the limit is %d; group them, or give some columns to --ignore", d.at.file, words, column.MaxWords)
	}
	t.findGaps()
	s.Notations = make([]column.Notation, s.Dim)
	for j := range s.Notations {
		if d.at.text && s.Kind(j) != column.Category && s.Kind(j) != column.LeftOut {
			s.Notations[j] = d.notations.shown[j]
		}
	}
	t.appendOffsets(dates)
	if !slices.ContainsFunc(s.Types, func(t column.Type) bool { return t.Kind != column.Number }) {
		s.Types = nil
	}
	t.Schema = *s
	return t.checkSpellings()
}

func (d *decoder) leaveOut(j int, why string) {
	d.schema.Types[j], d.spellings[j] = column.Type{Kind: column.LeftOut}, nil
	d.opt.note("%s: left out %s: %s; %s keeps it", d.at.file, d.title(j), why, d.flag("--use", j))
}

// findGaps clears the columns that are left out, and notes whether the others have gaps.
func (t *Table[T]) findGaps() {
	s := &t.data.schema
	for j, kind := range s.Types {
		for i := 0; i < t.Rows.Rows && kind.Kind == column.LeftOut; i++ {
			t.Rows.Row(i)[j] = 0
		}
	}
	s.Missing = s.Missing || slices.ContainsFunc(t.Rows.Data, func(v T) bool { return math.IsNaN(float64(v)) })
}

// checkSpellings refuses labels that are most likely one class.
func (t *Table[T]) checkSpellings() error {
	if t.data.opt.LiteralLabels {
		return nil
	}
	byKey, seen := map[string]string{}, map[string]bool{}
	for i, label := range t.Labels {
		if seen[label] || len(seen) > maxRemembered {
			continue
		}
		seen[label] = true
		key := cell.Key(label)
		if cell.Numeric(label) || len([]rune(key)) < 2 { // a and A are different letters
			continue
		}
		if other, ok := byKey[key]; ok {
			return t.position(i).wrap(fmt.Errorf("the labels %q and %q differ only in letter case, spacing or a full stop; spell them alike, or give --literal-labels", other, label))
		}
		byKey[key] = label
	}
	return nil
}
