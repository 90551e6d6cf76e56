package dataset

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unique"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// A dictionary numbers the different cells of a category from 1, as they first appear.
type dictionary struct {
	numbers map[string]int32
	entries []entry // by those numbers
	long    bool    // one of them stands for the cells that are too long
	since   int     // the line of the first, if the rows above it were not read as words
}

// An entry is the text of some cells.
type entry struct {
	text  string
	cells int
	at    position // of the first
}

func newDictionary(since int) *dictionary {
	return &dictionary{numbers: map[string]int32{}, since: since}
}

// add counts a cell and returns its number, unless there is no room for another spelling.
// A cell that is too long to keep gets 0, and only the first such counts.
func (s *dictionary) add(text string, at position) (n int32, ok bool) {
	if n, ok = s.numbers[text]; ok {
		s.entries[n-1].cells++
		return n, true
	}
	switch long := len(text) > column.MaxWordSize; {
	case long && !s.long:
		start := strings.ToValidUTF8(text[:column.MaxWordSize], "") + "…"
		s.entries, s.long = append(s.entries, entry{start, 1, at}), true
		return 0, true
	case long, len(s.numbers) == column.MaxWords:
		return 0, long
	}
	s.entries = append(s.entries, entry{strings.Clone(text), 1, at})
	n = int32(len(s.entries))
	s.numbers[s.entries[n-1].text] = n
	return n, true
}

// decodeWord returns the number of a cell in its column's dictionary. A column that overflows that is left
// out if its words cannot repeat enough, and is otherwise an error.
func (d *decoder) decodeWord(j int, text string, at position) (float64, error) {
	s := d.dictionaries[j]
	if !utf8.ValidString(text) && hidesNumber(text) {
		return 0, at.wrapColumn(d.columns[j], errNotUTF8)
	}
	if n, ok := s.add(text, at); ok {
		return float64(n), nil
	}
	if err := d.checkWordsAmongNumbers(j); err != nil {
		return 0, err
	}
	cells := 0
	for _, w := range s.entries {
		cells += w.cells
	}
	mostShared := 2 * (cells - column.MaxWords) // if each repeat is of another word
	if d.overrides[d.columns[j]] == "" && !repeats(mostShared, cells) {
		d.leaveOut(j, fewRepeats)
		return 0, nil
	}
	return 0, at.errorf(d.columns[j], "the column has more than the limit of %d different words; "+
		"group them, or add %s to Options.Ignore", column.MaxWords, d.reference(d.columns[j]))
}

const fewRepeats = "few of its words repeat"

// repeats reports whether a fifth of the cells share their word with another, as those of a category do.
func repeats(shared, cells int) bool { return shared > 0 && 5*shared >= cells }

// A wordCount is a word, its normal form, and how often it occurs.
type wordCount struct {
	word  string
	key   string
	cells int
}

// countWords counts the words, given the cells with each number. Spellings with one normal form are one
// word, and go by the commonest. But short codes and numbers, such as aa and AA or 1.1 and 1.10, may well differ.
func (s *dictionary) countWords(cells []int) []wordCount {
	composed := map[string]int{}
	for text, n := range s.numbers {
		composed[norm.NFC.String(text)] += cells[n]
	}
	merged := map[string]wordCount{}
	commonestFirst := func(a, b string) int { return cmp.Or(composed[b]-composed[a], cmp.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(composed), commonestFirst) {
		key := cell.Normalize(text)
		first, seen := merged[key]
		common := composed[text] > 1 && 20*composed[text] > first.cells
		if seen && common && (cell.IsNumeric(text) || utf8.RuneCountInString(key) <= 2) {
			merged[key+"\x00"+text] = wordCount{text, key, composed[text]}
		} else {
			merged[key] = wordCount{cmp.Or(first.word, text), key, first.cells + composed[text]}
		}
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b wordCount) int {
		return cmp.Or(cmp.Compare(a.key, b.key), b.cells-a.cells, cmp.Compare(a.word, b.word))
	})
}

// finishCategory chooses the words of a category, which are those that repeat, and renumbers its cells.
func (t *Table[T]) finishCategory(j int) error {
	d := t.data
	s := d.dictionaries[j]
	if err := t.backfillWords(j); err != nil {
		return err
	}
	if err := d.checkWordsAmongNumbers(j); err != nil {
		return err
	}
	cells, filled := make([]int, len(s.entries)+1), 0
	for i := range t.Rows.Rows {
		if v := float64(t.Rows.Row(i)[j]); !math.IsNaN(v) {
			cells[int(v)]++
			filled++
		}
	}
	all, shared := s.countWords(cells), 0
	for _, w := range all {
		if w.cells > 1 {
			shared += w.cells
		}
	}
	switch {
	case d.overrides[d.columns[j]] != "":
	case !repeats(shared, filled):
		d.leaveOut(j, fewRepeats)
		return nil
	case len(all) == 1 && shared == t.Rows.Rows:
		d.leaveOut(j, "it has only one word")
		return nil
	}
	if i := slices.IndexFunc(s.entries, func(w entry) bool { return !utf8.ValidString(w.text) }); i >= 0 {
		return s.entries[i].at.wrapColumn(d.columns[j], errNotUTF8)
	}
	category := &d.schema.Types[j]
	for _, w := range all {
		if w.cells > 1 || !repeats(shared, filled) && w.cells > 0 {
			category.Words = append(category.Words, w.word)
			category.Decomposed = append(category.Decomposed, norm.NFD.String(w.word))
		}
	}
	if slices.Equal(category.Words, category.Decomposed) {
		category.Decomposed = nil
	}
	words, values := cell.NewVocabulary(*category, true), make([]T, len(cells))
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

// valueCounts counts some cells, and their different spellings.
type valueCounts struct {
	cells, distinct int
	singletons      int // spellings that occur once
	fractions       int // spellings of numbers that are not whole
}

func (f *valueCounts) add(cells int, value float64) {
	f.cells, f.distinct = f.cells+cells, f.distinct+1
	if cells == 1 {
		f.singletons++
	}
	if value != math.Trunc(value) {
		f.fractions++
	}
}

// quantity matches a number with a unit, such as 12 kg, which is its last group.
var quantity = regexp.MustCompile(`^[-+−<>~]?\p{Nd}+(?:[,.．'’\p{Zs}]\p{Nd}+)*\p{Zs}?([°\pL][\pL/²³]{0,9})?$`)

// checkWordsAmongNumbers refuses a column of words that is rather one of numbers with some bad cells.
// Words among numbers make a category if they repeat, as in 1, 2 and 3+, and so do many
// different words, as among the codes of tickets. But a word that occurs once is a mistake,
// and measurements would be lost as a category.
func (d *decoder) checkWordsAmongNumbers(j int) error {
	if d.overrides[d.columns[j]] == byCategorical {
		return nil
	}
	var numbers, words valueCounts
	var first, singleton *entry
	quantities, units := 0, map[string]bool{}
	for i := range d.dictionaries[j].entries {
		s := &d.dictionaries[j].entries[i]
		if x, ok := cell.ParseNumeral(s.text); ok {
			numbers.add(s.cells, x.Value)
			continue
		}
		if cell.IsPlaceholder(s.text) {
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
	mostlyNumbers := 2*numbers.cells >= cells
	measured := numbers.fractions > fewLevels || 5*numbers.singletons > numbers.cells
	codes := words.distinct > fewLevels && 10*words.cells >= cells && numbers.fractions <= fewLevels
	withUnits := 10*quantities >= 9*words.distinct && len(units) <= 3 &&
		(words.distinct > fewLevels || 2*words.singletons > cells)
	switch {
	case first == nil, codes && !withUnits:
	case mostlyNumbers && singleton != nil && !withUnits:
		return d.wordError(j, *singleton)
	case withUnits, measured && (mostlyNumbers || numbers.distinct > fewLevels):
		return d.wordError(j, *first)
	case mostlyNumbers:
		d.opt.note("%s: %s is a category, since words such as %s repeat among its numbers",
			d.at.file, d.describe(j), cell.Quote(first.text))
	}
	return nil
}

// wordError returns the error for a word in a column of numbers.
func (d *decoder) wordError(j int, s entry) error {
	return d.cellError(j, s.text, s.at, cell.ParseError(s.text, cell.ErrNoNumber))
}

// A placeholder is a cell such as None, on some line.
type placeholder struct {
	line int
	text unique.Handle[string]
}

// backfillWords turns into words the values that column j had before its first word, which
// came after the sample. Only small whole numbers still tell how they were written.
func (t *Table[T]) backfillWords(j int) error {
	d := t.data
	s, placeholders := d.dictionaries[j], d.placeholders[j]
	for i := 0; i < t.Rows.Rows && t.position(i).row < s.since; i++ {
		v, text := float64(t.Rows.Row(i)[j]), ""
		k, found := slices.BinarySearchFunc(placeholders, t.position(i).row, func(p placeholder, line int) int {
			return p.line - line
		})
		if found {
			text = placeholders[k].text.Value()
		} else if !math.IsNaN(v) {
			if v != math.Trunc(v) || math.Abs(v) >= maxExact32 {
				return d.wordError(j, s.entries[0])
			}
			text = strconv.Itoa(int(v))
		}
		if text == "" {
			continue
		}
		n, ok := s.add(text, t.position(i))
		if !ok {
			return d.wordError(j, s.entries[0])
		}
		t.Rows.Row(i)[j] = T(n)
	}
	return nil
}

// hidesNumber reports whether text is a number but for bytes that are not UTF-8, and
// that are signs such as € and £ in the common encodings of one byte.
func hidesNumber(text string) bool {
	bare := slices.DeleteFunc([]byte(text), func(b byte) bool { return 0x80 <= b && b < 0xc0 })
	return isNumber(string(bytes.TrimSpace(bare)))
}
