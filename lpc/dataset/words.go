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

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/lpc/column"
)

// spellings numbers the different cells of a category from 1, as they first appear.
type spellings struct {
	numbers  map[string]int32
	cells    int   // that have been numbered
	stray    error // about the first, if that alone made the column a category
	unusable error // about the first that is not UTF-8
}

func newSpellings() *spellings { return &spellings{numbers: map[string]int32{}} }

// fromWord returns the number of a cell. That of one too long to keep is 0.
func (d *decoder) fromWord(j int, text string, at position) (float64, error) {
	s := d.spellings[j]
	s.cells++
	if n, ok := s.numbers[text]; ok || len(text) > column.MaxWordSize {
		return float64(n), nil
	}
	if len(s.numbers) == column.MaxWords {
		if d.flagged[d.columns[j]] == "" && !repeats(2*(s.cells-column.MaxWords), s.cells) {
			d.leaveOut(j, whyWords)
			return 0, nil
		}
		return 0, fmt.Errorf("the column has more than the limit of %d different words; group them, or give %s", column.MaxWords, d.flag("--ignore", j))
	}
	if s.unusable == nil && !utf8.ValidString(text) {
		s.unusable = at.wrapColumn(d.columns[j], cell.ErrNotUTF8)
	}
	s.numbers[strings.Clone(text)] = int32(len(s.numbers) + 1)
	return float64(len(s.numbers)), nil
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
		if _, _, numeric := cell.Plain(text); seen && (numeric || utf8.RuneCountInString(key) <= 2) && composed[text] > 1 && 20*composed[text] > first.cells {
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
	cells, filled := make([]int, len(s.numbers)+1), 0
	for i := range t.Rows.Rows {
		if v := float64(t.Rows.Row(i)[j]); !math.IsNaN(v) {
			cells[int(v)]++
			filled++
		}
	}
	if s.stray != nil {
		var sample []string
		for text, n := range s.numbers {
			sample = append(sample, slices.Repeat([]string{text}, min(cells[n], sampleLines))...)
		}
		if slices.Sort(sample); typeOf(sample, "").Kind == column.Number {
			return s.stray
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
	if s.unusable != nil {
		return s.unusable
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
	words, values := cell.NewWords(*category), make([]T, len(cells))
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
