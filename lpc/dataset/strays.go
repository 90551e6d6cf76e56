package dataset

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unique"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// frequencies counts some cells, and their different spellings.
type frequencies struct {
	cells, different int
	singletons       int // spellings that occur once
	fractions        int // spellings of numbers that are not whole
}

func (f *frequencies) add(cells int, value float64) {
	f.cells, f.different = f.cells+cells, f.different+1
	if cells == 1 {
		f.singletons++
	}
	if value != math.Trunc(value) {
		f.fractions++
	}
}

// quantity matches a number with a unit, such as 12 kg, which is its last group.
var quantity = regexp.MustCompile(`^[-+−<>~]?\p{Nd}+(?:[,.．'’\p{Zs}]\p{Nd}+)*\p{Zs}?([°\pL][\pL/²³]{0,9})?$`)

// checkStrays refuses a column of words that is rather one of numbers with some bad cells.
// Words among numbers make a category if they repeat, as in 1, 2 and 3+, and so do many
// different words, as among the codes of tickets. But a word that occurs once is a mistake,
// and measurements would be lost as a category.
func (d *decoder) checkStrays(j int) error {
	if d.flagged[d.columns[j]] == "--categorical" {
		return nil
	}
	var numbers, words frequencies
	var first, singleton *spelling
	quantities, units := 0, map[string]bool{}
	for i := range d.spellings[j].all {
		s := &d.spellings[j].all[i]
		if x, ok := cell.Scan(s.text); ok {
			numbers.add(s.cells, x.Value)
			continue
		}
		if cell.Placeholder(s.text) {
			continue
		}
		words.add(s.cells, 0)
		if first = cmp.Or(first, s); s.cells == 1 {
			singleton = cmp.Or(singleton, s)
		}
		if m := quantity.FindStringSubmatch(s.text); m != nil {
			quantities, units[m[1]] = quantities+1, true
		}
	}
	cells := numbers.cells + words.cells
	mostly := 2*numbers.cells >= cells
	measured := numbers.fractions > fewLevels || 5*numbers.singletons > numbers.cells
	codes := words.different > fewLevels && 10*words.cells >= cells && numbers.fractions <= fewLevels
	withUnits := 10*quantities >= 9*words.different && len(units) <= 3 &&
		(words.different > fewLevels || 2*words.singletons > cells)
	var stray *spelling
	switch {
	case first == nil:
	case withUnits:
		stray = first
	case codes:
	case mostly && singleton != nil:
		stray = singleton
	case measured && (mostly || numbers.different > fewLevels):
		stray = first
	case mostly:
		d.opt.note("%s: %s is a category, since words such as %s repeat among its numbers",
			d.at.file, d.title(j), cell.Quote(first.text))
	}
	if stray == nil {
		return nil
	}
	return d.strayError(j, *stray)
}

// strayError returns the error for a word in a column of numbers.
func (d *decoder) strayError(j int, s spelling) error {
	return d.cellError(j, s.text, s.at, cell.Unreadable(s.text, cell.ErrNoNumber))
}

// A placeholder is a cell such as None, on some line.
type placeholder struct {
	line int
	text unique.Handle[string]
}

// respell turns into words the values that column j had before its first word, which
// came after the sample. Only small whole numbers still tell how they were written.
func (t *Table[T]) respell(j int) error {
	d := t.data
	s, placeholders := d.spellings[j], d.placeholders[j]
	for i := 0; i < t.Rows.Rows && t.position(i).row < s.since; i++ {
		v, text := float64(t.Rows.Row(i)[j]), ""
		k, found := slices.BinarySearchFunc(placeholders, t.position(i).row, func(p placeholder, line int) int {
			return p.line - line
		})
		if found {
			text = placeholders[k].text.Value()
		} else if !math.IsNaN(v) {
			if v != math.Trunc(v) || math.Abs(v) >= 1<<24 {
				return d.strayError(j, s.all[0])
			}
			text = strconv.Itoa(int(v))
		}
		if text == "" {
			continue
		}
		n, ok := s.add(text, t.position(i))
		if !ok {
			return d.strayError(j, s.all[0])
		}
		t.Rows.Row(i)[j] = T(n)
	}
	return nil
}

// hidesNumber reports whether text is a number but for bytes that are not UTF-8, and
// that are signs such as € and £ in the common encodings of one byte.
func hidesNumber(text string) bool {
	bare := slices.DeleteFunc([]byte(text), func(b byte) bool { return 0x80 <= b && b < 0xc0 })
	return classOf(string(bytes.TrimSpace(bare))) == number
}
