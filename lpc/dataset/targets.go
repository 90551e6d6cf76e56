package dataset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// Targets returns the labels as numbers, for regression. They may be written as any
// column's numbers are, such as $1,043.84.
func (t *Table[T]) Targets() ([]float64, error) {
	notations := t.data.notations
	j := len(notations.shown) - 1
	notations.survey(j, t.Labels)
	notations.findPercent(j, t.Labels)
	targets := make([]float64, len(t.Labels))
	for i, label := range t.Labels {
		err := errors.New("it is missing; fill it in or remove the row")
		if label != "" {
			targets[i], err = notations.number(j, label)
		}
		if err != nil {
			return nil, t.atLabel(i, fmt.Errorf("its target: %w", withDecimalFlag(err)))
		}
	}
	return targets, nil
}

// atLabel places an error at the label of row i.
func (t *Table[T]) atLabel(i int, err error) error {
	if t.data.label == none {
		return t.position(i).wrap(err)
	}
	return t.position(i).wrapColumn(t.data.label, err)
}

// manyClasses is the most whole numbers that may be the codes of classes, though some are rare.
const manyClasses = 100

// Measured reports whether the labels are measurements, to be given to [Table.Targets], and not
// classes. Words are classes, and so are a few numbers that repeat, and whole numbers that count
// well-filled classes from 0 or 1. Money and percentages are measurements, and so are many
// different fractions, and whole numbers that seldom repeat. Anything between, such as ages or
// the codes of many classes, is an error.
func (t *Table[T]) Measured() (bool, error) {
	rows := map[string]int{}
	for _, label := range t.Labels {
		rows[label]++
	}
	var numbers frequencies
	low, high, amounts, quantities := math.Inf(1), math.Inf(-1), 0, 0
	for label, n := range rows {
		switch x, ok := cell.Scan(label); {
		case len(label) > 1 && label[0] == '0' && isWhole(label): // a code, such as 007
		case ok:
			numbers.add(n, x.Value)
			if low, high = min(low, x.Value), max(high, x.Value); x.Unit != "" {
				amounts += n
			}
		case quantity.MatchString(label):
			quantities += n
		}
	}
	different, sizes := len(rows), slices.Sorted(maps.Values(rows))
	few, repeating := different <= fewLevels, different <= max(4, len(t.Labels)/2)
	numeric := 2*numbers.cells > len(t.Labels)
	counting := numbers.fractions == 0 && (low == 0 || low == 1) && high < 2*float64(different)
	rowNumbers := counting && high <= float64(different)
	scattered := 2*numbers.singletons > len(t.Labels) && !rowNumbers ||
		different > manyClasses && 10*numbers.singletons > different && !counting
	switch {
	case 2*amounts > len(t.Labels) && (numbers.different == different || !few):
		return true, nil
	case few && (repeating || !numeric), repeating && 2*(numbers.cells+quantities) <= len(t.Labels):
		return false, nil
	case numeric && !few && (numbers.fractions > fewLevels || scattered):
		return true, nil
	case counting && high < 1.1*float64(different)+1 && sizes[0] >= 3 && 50*sizes[0] >= sizes[different-1]:
		return false, nil
	}
	return false, fmt.Errorf("%s: the %d different labels in %s, such as %s, may be classes or measurements; "+
		"check the label column, and give --task classify or --task regress",
		t.data.at.file, different, plural(len(t.Labels), "row"), cell.Quote(t.Labels[0]))
}
