package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/localcode/localcode/lpc/column"
)

// Normalize returns the normal form of a word, without the ways in which people and programs respell
// it: letter case, spacing, a last full stop, typographic marks, and 7.0 or 7e+00 for 7.
func Normalize(word string) string { return string(appendNormalized(nil, word, true)) }

// IsNumeric reports whether a word is a number, and so is normalized by its value.
func IsNumeric(word string) bool {
	_, ok := wordValue(word, true)
	return ok
}

// MaxExact bounds the whole numbers that a float64 tells apart.
const MaxExact = 1 << 53

// wordValue returns the value of a word that is a number, unless it is a code too long for a float.
func wordValue(word string, synonyms bool) (v float64, ok bool) {
	if v, _, ok = ParseShort(word); ok || !synonyms || !IsFloat(word) {
		return v, ok
	}
	v, _ = ParseFloat(word)
	return v, math.Abs(v) < MaxExact
}

func appendNormalized(dst []byte, word string, synonyms bool) []byte {
	if v, ok := wordValue(word, synonyms); ok {
		return strconv.AppendFloat(dst, v+0, 'f', -1, 64)
	}
	spaced := false
	for _, r := range strings.TrimSuffix(word, ".") {
		switch {
		case unicode.IsSpace(r):
			spaced = true
			continue
		case '！' <= r && r <= '～': // full-width forms of ASCII
			r += '!' - '！'
		case r == '’':
			r = '\''
		case r == '–':
			r = '-'
		}
		if spaced {
			dst, spaced = append(dst, ' '), false
		}
		dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
	}
	return dst
}

// A Vocabulary maps a category's words, and their normal forms, to their values.
type Vocabulary struct {
	values   map[string]int32
	synonyms bool
}

// NewVocabulary returns that of a category. With synonyms, 1e+05 also matches 100000, and true matches t.
func NewVocabulary(t column.Type, synonyms bool) Vocabulary {
	w := Vocabulary{make(map[string]int32, len(t.Words)), synonyms}
	add := func(spelling string, value int32) {
		if w.values[spelling] == 0 {
			w.values[spelling] = value
		}
	}
	normalize := func(word string) string { return string(appendNormalized(nil, word, synonyms)) }
	for _, respell := range []func(string) string{func(word string) string { return word }, normalize} {
		for _, list := range [][]string{t.Words, t.Decomposed} {
			for i, word := range list {
				add(respell(word), int32(i+1))
			}
		}
	}
	// Among more words than yes, no and a third, T and F are likely just letters. A
	// flag may have only one of them, beside gaps.
	for _, pair := range booleans {
		no, yes := w.values[pair[0]], w.values[pair[1]]
		if synonyms && (len(t.Words) == 1 || len(t.Words) <= 3 && no != 0 && yes != 0) {
			for _, other := range booleans {
				add(other[0], no)
				add(other[1], yes)
			}
		}
	}
	return w
}

// Find returns the value of a word, which is 0 if it is not known.
func (w Vocabulary) Find(word string) int32 {
	if value, ok := w.values[word]; ok || len(word) > column.MaxWordSize {
		return value
	}
	var buffer [3 * column.MaxWordSize / 2]byte // a letter of two bytes may have three in lower case
	return w.values[string(appendNormalized(buffer[:0], word, w.synonyms))]
}

// booleans are the ways to write false and true.
var booleans = [...][2]string{{"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"0", "1"}}

// parseBoolean returns 0 or 1 for one of those.
func parseBoolean(text string) (v float64, ok bool) {
	for _, pair := range booleans {
		for v, word := range pair {
			if strings.EqualFold(text, word) {
				return float64(v), true
			}
		}
	}
	return 0, false
}
