package dataset

import (
	"math"
	"strings"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A plainness says which cells of a column can be read the short way, since they have
// one reading and nothing new to show of its notation.
type plainness uint8

const (
	noCells plainness = iota
	wholeCells
	pointedCells // and whole ones
)

func (d *decoder) plainnessOf(j int) plainness {
	switch n := &d.notations.shown[j]; {
	case d.schema.Kind(j) != column.Number, n.Unit == "%":
		return noCells
	case n.Decimal == column.Point && n.Unit == "" && !n.Thousands:
		return pointedCells
	}
	return wholeCells
}

// number reads a number that is too long for [cell.Plain], or has an exponent or blanks around it.
func (p plainness) number(text string) (v float64, pointed, ok bool) {
	text = strings.TrimSpace(text)
	if p != pointedCells || text == "" || text[len(text)-1]-'0' > 9 {
		return cell.Plain(text)
	}
	v, ok = cell.Number(text)
	return v, true, ok && math.Abs(v) <= check.MaxMagnitude
}

// fromRecord sets the values of a row from its cells.
func (t *text) fromRecord(dst *row, r *record) error {
	cells, values, plainness := r.cells, dst.values[:len(t.columns)], t.plain[:len(t.columns)]
	for j, c := range t.columns {
		if plain := plainness[j]; plain != noCells && c < len(cells) {
			v, pointed, ok := cell.Plain(cells[c])
			if !ok {
				v, pointed, ok = plain.number(cells[c])
			}
			if values[j] = v; ok && (plain == pointedCells || !pointed) {
				continue
			}
		}
		if c == none {
			values[j] = 0
		} else if err := t.fromText(dst, j, r.cell(c)); err != nil {
			return err
		}
		plainness[j] = t.plainnessOf(j)
	}
	return nil
}
