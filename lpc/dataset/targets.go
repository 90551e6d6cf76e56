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
	d, j := t.data, t.data.labelNotation()
	d.findNotation(j, t.Labels)
	targets := make([]float64, len(t.Labels))
	for i, label := range t.Labels {
		err := errors.New("it is missing; fill it in or remove the row")
		if label != "" {
			targets[i], err = d.parseNumber(j, label)
		}
		if err != nil {
			return nil, t.position(i).errorf(d.label, "its target: %w", err)
		}
	}
	return targets, nil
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
	var numbers valueCounts
	low, high, amounts, quantities := math.Inf(1), math.Inf(-1), 0, 0
	for label, n := range rows {
		switch x, ok := cell.ParseNumeral(label); {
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
	most := func(n int) bool { return 2*n > len(t.Labels) }
	few, repeating := different <= fewLevels, different <= max(4, len(t.Labels)/2)
	counting := numbers.fractions == 0 && (low == 0 || low == 1) && high < 2*float64(different)
	rowNumbers := counting && high <= float64(different)
	scattered := most(numbers.singletons) && !rowNumbers ||
		different > manyClasses && 10*numbers.singletons > different && !counting
	consecutive := counting && high < 1.1*float64(different)+1
	switch {
	case most(amounts) && (numbers.distinct == different || !few):
		return true, nil
	case few && (repeating || !most(numbers.cells)), repeating && !most(numbers.cells+quantities):
		return false, nil
	case most(numbers.cells) && !few && (numbers.fractions > fewLevels || scattered):
		return true, nil
	case consecutive && sizes[0] >= 3 && 50*sizes[0] >= sizes[different-1]: // and no class is nearly empty
		return false, nil
	}
	return false, fmt.Errorf("%s: the %d different labels in %s, such as %s, may be classes or measurements; "+
		"check the label column, and set Data.Labels or Data.Targets",
		t.data.at.file, different, plural(len(t.Labels), "row"), cell.Quote(t.Labels[0]))
}

// Fractional reports whether any label is a number with a fraction or a unit, such as 0.5 or $2.
func (t *Table[T]) Fractional() bool {
	return slices.ContainsFunc(t.Labels, func(label string) bool {
		x, ok := cell.ParseNumeral(label)
		return ok && (x.Value != math.Trunc(x.Value) || x.Unit != "")
	})
}
