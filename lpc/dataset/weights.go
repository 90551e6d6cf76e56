package dataset

import (
	"errors"
	"fmt"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// startGroupsAndWeights learns from a sample how they are written.
func (d *decoder) startGroupsAndWeights(sample []record) {
	if d.group != none {
		d.groups = newLabelCache(d.opt)
		d.groups.noun, d.groups.fix, d.groups.needed = "group", "fill it in or remove the row", true
		d.groups.detectNumbers(columnOf(sample, d.group))
	}
	if j := d.weightNotation(); !d.at.text {
		d.notations[j].Decimal = column.Point
	} else if d.weight != none {
		d.findNotation(j, columnOf(sample, d.weight))
	}
}

// parseGroup returns the group in a cell. It is text, since a float would merge long numbers.
func (d *decoder) parseGroup(text string) (string, error) {
	group, err := d.groups.text(text)
	if from := d.opt.training; err == nil && from != nil && from.groups[group] {
		err = fmt.Errorf("the group %s is in %s too; remove it from one of the files, or leave out Options.GroupColumn",
			cell.Quote(group), from.name)
	}
	return group, err
}

// parseWeight returns the weight in a cell.
func (d *decoder) parseWeight(text string) (float64, error) {
	if cell.IsMissingIn(column.Number, text) {
		return 0, errors.New("the weight is missing; fill it in or remove the row")
	}
	w, err := d.parseNumber(d.weightNotation(), text)
	if err != nil {
		return 0, fmt.Errorf("its weight: %w", err)
	} else if w < 0 {
		return 0, fmt.Errorf("the weight %s is negative, but must be 0 or more", cell.Quote(text))
	}
	return w, nil
}
