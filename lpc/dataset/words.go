package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// spellings numbers the different cells of a category from 1, as they first appear.
type spellings struct {
	numbers map[string]int32
	all     []spelling // by those numbers
	long    bool       // one of them stands for the cells that are too long
	since   int        // the line of the first, if the rows above it were not read as words
}

// A spelling is the text of some cells.
type spelling struct {
	text  string
	cells int
	at    position // of the first
}

func newSpellings(since int) *spellings {
	return &spellings{numbers: map[string]int32{}, since: since}
}

// add counts a cell and returns its number, unless there is no room for another spelling.
// A cell that is too long to keep gets 0, and only the first such counts.
func (s *spellings) add(text string, at position) (n int32, ok bool) {
	if n, ok = s.numbers[text]; ok {
		s.all[n-1].cells++
		return n, true
	}
	switch long := len(text) > column.MaxWordSize; {
	case long && !s.long:
		s.all, s.long = append(s.all, spelling{strings.ToValidUTF8(text[:column.MaxWordSize], "") + "…", 1, at}), true
		return 0, true
	case long, len(s.numbers) == column.MaxWords:
		return 0, long
	}
	s.all = append(s.all, spelling{strings.Clone(text), 1, at})
	n = int32(len(s.all))
	s.numbers[s.all[n-1].text] = n
	return n, true
}

// fromWord returns the number of a cell.
func (d *decoder) fromWord(j int, text string, at position) (float64, error) {
	s := d.spellings[j]
	if !utf8.ValidString(text) && hidesNumber(text) {
		return 0, at.wrapColumn(d.columns[j], errNotUTF8)
	}
	if n, ok := s.add(text, at); ok {
		return float64(n), nil
	}
	if err := d.checkStrays(j); err != nil {
		return 0, err
	}
	cells := 0
	for _, w := range s.all {
		cells += w.cells
	}
	if d.flagged[d.columns[j]] == "" && !repeats(2*(cells-column.MaxWords), cells) {
		d.leaveOut(j, whyWords)
		return 0, nil
	}
	return 0, at.wrapColumn(d.columns[j], fmt.Errorf(
		"the column has more than the limit of %d different words; group them, or give %s", column.MaxWords, d.flag("--ignore", j)))
}

const whyWords = "few of its words repeat"

// repeats reports whether enough cells share their word with another for a column to be a category.
func repeats(shared, cells int) bool { return shared > 0 && 5*shared >= cells }

// A tally is a word, and how often it occurs.
type tally struct {
	word  string
	key   string
	cells int
}

// tallies counts the words, given the cells with each number. Spellings with one key are one word, and go by
// the commonest. But short codes and numbers, such as aa and AA or 1.1 and 1.10, may well differ.
func (s *spellings) tallies(cells []int) []tally {
	composed := map[string]int{}
	for text, n := range s.numbers {
		composed[norm.NFC.String(text)] += cells[n]
	}
	merged := map[string]tally{}
	for _, text := range slices.SortedFunc(maps.Keys(composed), func(a, b string) int { return cmp.Or(composed[b]-composed[a], cmp.Compare(a, b)) }) {
		key := cell.Key(text)
		first, seen := merged[key]
		if seen && (cell.Numeric(text) || utf8.RuneCountInString(key) <= 2) && composed[text] > 1 && 20*composed[text] > first.cells {
			merged[key+"\x00"+text] = tally{text, key, composed[text]}
		} else {
			merged[key] = tally{cmp.Or(first.word, text), key, first.cells + composed[text]}
		}
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.key, b.key), b.cells-a.cells, cmp.Compare(a.word, b.word))
	})
}

// settleWords chooses the words of a category, which are those that repeat, and renumbers its cells.
func (t *Table[T]) settleWords(j int) error {
	d := t.data
	s := d.spellings[j]
	if err := t.respell(j); err != nil {
		return err
	}
	if err := d.checkStrays(j); err != nil {
		return err
	}
	cells, filled := make([]int, len(s.all)+1), 0
	for i := range t.Rows.Rows {
		if v := float64(t.Rows.Row(i)[j]); !math.IsNaN(v) {
			cells[int(v)]++
			filled++
		}
	}
	all, shared := s.tallies(cells), 0
	for _, w := range all {
		if w.cells > 1 {
			shared += w.cells
		}
	}
	if !repeats(shared, filled) && d.flagged[d.columns[j]] == "" {
		d.leaveOut(j, whyWords)
		return nil
	}
	if len(all) == 1 && shared == t.Rows.Rows && d.flagged[d.columns[j]] == "" {
		d.leaveOut(j, "it has only one word")
		return nil
	}
	if i := slices.IndexFunc(s.all, func(w spelling) bool { return !utf8.ValidString(w.text) }); i >= 0 {
		return s.all[i].at.wrapColumn(d.columns[j], errNotUTF8)
	}
	category := &d.schema.Types[j]
	for _, w := range all {
		if w.cells > 1 || !repeats(shared, filled) && w.cells > 0 {
			category.Words, category.Decomposed = append(category.Words, w.word), append(category.Decomposed, norm.NFD.String(w.word))
		}
	}
	if slices.Equal(category.Words, category.Decomposed) {
		category.Decomposed = nil
	}
	words, values := cell.NewWords(*category, true), make([]T, len(cells))
	for text, n := range s.numbers {
		values[n] = T(words.Find(norm.NFC.String(text)))
	}
	for i := range t.Rows.Rows {
		if v := &t.Rows.Row(i)[j]; !math.IsNaN(float64(*v)) {
			*v = values[int(*v)]
		}
	}
	return nil
}
