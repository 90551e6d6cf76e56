package dataset

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// normalizeName returns what is left of a column's name without letter case and the ways of parting words.
func normalizeName(name string) string {
	if _, _, ok := cell.ParseShort(name); ok {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(strings.TrimLeft(name, "#\ufeff")))
}

// findName returns the columns that have a name, or else those that have it in another spelling.
func findName(header []string, name string) (found []int) {
	for _, respell := range []func(string) string{strings.TrimSpace, normalizeName} {
		want := respell(name)
		for c, other := range header {
			if want != "" && respell(other) == want {
				found = append(found, c)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// isLabelName reports whether name is customary for a column of labels.
func isLabelName(name string) bool {
	switch strings.ToLower(name) {
	case "y", "label", "labels", "class", "classes", "target", "targets", "category", "outcome",
		"class_label", "class_id", "class_name", "label_id":
		return true
	}
	return false
}

// isLabelWord is isLabelName without "y", which may also be a label or a coordinate.
func isLabelWord(name string) bool { return len(name) > 1 && isLabelName(name) }

// isIndexName reports whether column c is named like row names. Each round trip
// through pandas adds another such column.
func isIndexName(name string, c int) bool {
	return c == 0 && (name == "" || name == "#") || strings.HasPrefix(name, "Unnamed: 0")
}

// plainName matches a name that is easy to type.
var plainName = regexp.MustCompile(`^\pL[\pL\pN_.]*$`)

// reference returns how an option can give column c, in quotes.
func (s *preview) reference(c int) string {
	n := strconv.Itoa(c + 1)
	if s.header == nil || !plainName.MatchString(s.header[c]) && findName(s.header, n) == nil {
		return strconv.Quote(n)
	}
	return strconv.Quote(s.header[c])
}

// matchesNames returns a test for a record that has the name of the label column, or those of the model's columns.
func matchesNames(opt Options) func(record) bool {
	names, label := map[string]bool{}, opt.labelName()
	for j, name := range opt.Schema.Names {
		if opt.Schema.Kind(j) != column.LeftOut {
			names[normalizeName(name)] = true
		}
	}
	return func(r record) bool {
		return label != "" && len(findName(trimmed(r.cells), label)) > 0 || hasNames(r, names)
	}
}

// hasNames reports whether r has half of some names. Since a row may have any numbers, it needs all
// that are numbers, and then they must be several.
func hasNames(r record, names map[string]bool) bool {
	found, words := map[string]bool{}, 0
	for c := 0; c < len(r.cells) && len(names) > 0; c++ {
		if key := normalizeName(r.cell(c)); names[key] && !found[key] && key != "" {
			if found[key] = true; isWord(r.cell(c)) {
				words++
			}
		}
	}
	all := len(found) == len(names) && (len(names) > 2 || len(names) == 2 && countsFrom(trimmed(r.cells[:2]), 0))
	return all || words > 0 && 2*len(found) >= len(names)
}
