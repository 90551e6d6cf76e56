package dataset

import (
	"errors"
	"regexp"
	"strings"

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/lpc/column"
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
	if _, _, ok := cell.Plain(text); ok {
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
	if !strings.ContainsAny(text[:1], "0123456789+-.,tTfFiI") { // a failed parse allocates
		return word
	}
	if _, ok := cell.Number(text); ok || commaNumeral.MatchString(text) {
		return number
	}
	return word
}

// A census counts the cells of each class.
type census [word + 1]int

func censusOf(cells []string) (c census) {
	for _, text := range cells {
		c[classOf(text)]++
	}
	return c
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
// A column that is nearly numbers is of numbers, so that each stray word in it is an error.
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
	if c[number] == c.filled() || nearlyNumbers(cells, c) {
		return column.Type{Kind: column.Number}
	}
	return column.Type{Kind: column.Category}
}

// dressed matches a number with thousands separators, a currency, an odd sign or a unit, which is its last group.
var dressed = regexp.MustCompile(`^[-+−(<>~]?\p{Sc}?\p{Zs}?-?(?:\p{Nd}{1,3}(?:[,.'’\p{Zs}]\p{Nd}{3})+|\p{Nd}+)(?:[.,．]\p{Nd}+)?[-)]?\p{Zs}?([%°\p{Sc}\pL][\pL/²³]{0,9})?$`)

func nearlyNumbers(cells []string, c census) bool {
	numbers, words, units, undressed := map[string]bool{}, map[string]bool{}, map[string]bool{}, 0
	fractions, codes := false, 0
	for _, text := range cells {
		switch k := classOf(text); {
		case k == number:
			numbers[text], fractions = true, fractions || strings.ContainsAny(text, ".,")
		case k != gap && !words[text]:
			if words[text] = true; strings.ContainsAny(text, "0123456789") {
				codes++
			}
			if undressed > 2 {
				break
			}
			if m := dressed.FindStringSubmatch(text); m != nil {
				units[m[1]] = true
			} else {
				undressed++
			}
		}
	}
	strays, different := c.filled()-c[number], len(numbers)+len(words)
	switch {
	case undressed <= min(2, len(words)/10) && len(units) <= 3 && (different > fewLevels || 2*different > c.filled()):
		return true // measurements as people write them
	case len(numbers) > fewLevels && len(words) <= 5 && codes <= 3:
		return true // measurements, with a word for a gap
	case strays > c[number]:
		return false
	case !fractions && len(numbers) <= fewLevels && 20*strays >= c.filled() && strays >= 3*len(words):
		return false // levels such as 1, 2 and 3+
	}
	return fractions || 10*strays < c.filled() || 2*codes < len(words) || codes <= 10 && (codes < 3 || 5*strays < c.filled()) // or else codes, of which some have letters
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
