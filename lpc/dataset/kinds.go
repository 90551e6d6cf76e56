package dataset

import (
	"errors"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A class is what one cell looks like.
type class int

const (
	gap class = iota
	number
	date
	clock
	word
)

func classOf(text string) class {
	if _, _, ok := cell.Plain(text); ok || cell.IsFloat(text) {
		return number
	}
	if cell.Missing(text) {
		return gap
	}
	if _, err := cell.Date(text, ""); !errors.Is(err, cell.ErrNoDate) {
		return date
	}
	if _, ok := cell.Time(text); ok {
		return clock
	}
	if _, ok := cell.Scan(text); ok {
		return number
	}
	return word
}

// A census counts the cells of each class. Those that may be gaps, such as None, count as such.
type census [word + 1]int

func censusOf(cells []string) (c census) {
	for _, text := range cells {
		c.add(text)
	}
	return c
}

func (c *census) add(text string) {
	if cell.Placeholder(text) {
		c[gap]++
	} else {
		c[classOf(text)]++
	}
}

func (c census) filled() int { return c[number] + c[date] + c[clock] + c[word] }

// majority returns the class of at least half the filled cells, or else word. It is gap if none is filled.
func (c census) majority() class {
	for _, k := range []class{number, date, clock} {
		if c[k] > 0 && 2*c[k] >= c.filled() {
			return k
		}
	}
	if c.filled() == 0 {
		return gap
	}
	return word
}

// fewLevels is the most different numbers that still look like the levels of a category.
const fewLevels = 20

// typeOf judges a column by a sample of its cells. The kind is "" if they are all gaps.
//
// Words among numbers count as a category until the whole column shows whether they are strays.
func typeOf(cells []string, order column.Order) column.Type {
	c := censusOf(cells)
	switch c.majority() {
	case gap:
		return column.Type{}
	case date:
		return column.Type{Kind: column.Date, Order: orderOf(cells, order)}
	case clock:
		return column.Type{Kind: column.Time}
	}
	if c[number] == c.filled() {
		return column.Type{Kind: column.Number}
	}
	return column.Type{Kind: column.Category}
}

// orderOf returns the order of day and month that is given, or else that which the first telling cell has.
func orderOf(cells []string, given column.Order) column.Order {
	for i := 0; i < len(cells) && given == ""; i++ {
		_, dayFirst := cell.Date(cells[i], column.DayFirst)
		switch _, monthFirst := cell.Date(cells[i], column.MonthFirst); {
		case dayFirst == nil && monthFirst != nil:
			return column.DayFirst
		case dayFirst != nil && monthFirst == nil:
			return column.MonthFirst
		}
	}
	return given
}
