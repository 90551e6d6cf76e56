package dataset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/lpc/column"
)

// Targets returns the labels as numbers, for regression. They may have the file's decimal commas.
func (t *Table[T]) Targets() ([]float64, error) {
	targets := make([]float64, len(t.Labels))
	for i, label := range t.Labels {
		text, err := t.data.decimals.pointed(label)
		if label == "" {
			err = errors.New("it is missing; fill it in or remove the row")
		} else if err == nil {
			targets[i], err = cell.Value(column.Type{Kind: column.Number}, text)
		}
		if err != nil {
			return nil, t.position(i).wrap(fmt.Errorf("its target: %w", err))
		}
	}
	return targets, nil
}

// Measured reports whether the labels are measurements, to be given to [Table.Targets], and not
// classes. Words are classes, and so are a few numbers that repeat, and whole numbers that count
// well-filled classes from 0 or 1. Many different fractions are measurements. Anything between,
// such as whole prices, is an error.
func (t *Table[T]) Measured() (bool, error) {
	rows := map[string]int{}
	for _, label := range t.Labels {
		rows[label]++
	}
	var fractions, numeric int
	low, high, marks := math.Inf(1), math.Inf(-1), decimals{}
	for label, n := range rows {
		marks.mark = 0
		text, _ := marks.pointed(label)
		padded := len(label) > 1 && label[0] == '0' && isWhole(label) // a code, such as 007
		if v, ok := cell.Number(text); ok && !padded {
			numeric, low, high = numeric+n, min(low, v), max(high, v)
			if v != math.Trunc(v) {
				fractions++
			}
		} else if !padded && len(rows) > fewLevels && dressed.MatchString(label) {
			numeric, low = numeric+n, math.Inf(-1)
		}
	}
	different, sizes := len(rows), slices.Sorted(maps.Values(rows))
	repeating := different <= max(4, len(t.Labels)/2)
	switch {
	case 2*numeric <= len(t.Labels) && (repeating || different <= fewLevels), repeating && different <= fewLevels:
		return false, nil
	case 2*numeric > len(t.Labels) && fractions > fewLevels:
		return true, nil
	case fractions == 0 && (low == 0 || low == 1) && high < 1.1*float64(different)+1 && sizes[0] >= 3 && 50*sizes[0] >= sizes[different-1]:
		return false, nil
	}
	return false, fmt.Errorf("%s: the %d different labels in %s, such as %s, may be classes or measurements; check the label column, and give --task classify or --task regress",
		t.data.at.file, different, plural(len(t.Labels), "row"), cell.Quote(t.Labels[0]))
}
