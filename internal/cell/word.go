package cell

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/localcode/localcode/lpc/column"
)

// Key returns what is left of a word without the ways in which people and programs respell
// it: letter case, spacing, a last full stop, typographic marks, and 7.0 for 7.
func Key(word string) string { return string(appendKey(nil, word)) }

func appendKey(dst []byte, word string) []byte {
	if v, _, ok := Plain(word); ok {
		return strconv.AppendFloat(dst, v+0, 'f', -1, 64)
	}
	spaced := false
	for _, r := range strings.TrimSuffix(word, ".") {
		switch {
		case unicode.IsSpace(r):
			spaced = true
			continue
		case '！' <= r && r <= '～':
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

// Words maps the spellings of a category's words, and their keys, to their values.
type Words map[string]int32

// NewWords returns those of a category.
func NewWords(t column.Type) Words {
	w := make(Words, len(t.Words))
	for _, respell := range []func(string) string{func(word string) string { return word }, Key} {
		for _, list := range [][]string{t.Words, t.Decomposed} {
			for i, word := range list {
				if spelling := respell(word); w[spelling] == 0 {
					w[spelling] = int32(i + 1)
				}
			}
		}
	}
	return w
}

// Find returns the value of a word, which is 0 if it is not known.
func (w Words) Find(word string) int32 {
	if value, ok := w[word]; ok || len(word) > column.MaxWordSize {
		return value
	}
	var key [3 * column.MaxWordSize / 2]byte // a letter of two bytes may have three in lower case
	return w[string(appendKey(key[:0], word))]
}
