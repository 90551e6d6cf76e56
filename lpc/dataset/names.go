package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/cell"
)

// nameKey returns what is left of a column's name without letter case and the ways of parting words.
func nameKey(name string) string {
	if _, _, ok := cell.Plain(name); ok {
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
	for _, respell := range []func(string) string{strings.TrimSpace, nameKey} {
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

// isIndexName reports whether column c is named like row names. Each round trip
// through pandas adds another such column.
func isIndexName(name string, c int) bool {
	return c == 0 && (name == "" || name == "#") || strings.HasPrefix(name, "Unnamed: 0")
}

// isKeyName reports whether name matches keyName. A table may have a million names, so it
// first looks for a stem, one of which each match has.
func isKeyName(name string) bool {
	lower := strings.ToLower(name)
	hasStem := func(stem string) bool { return strings.Contains(lower, stem) }
	stems := []string{"id", "index", "key", "no", "nr", "num", "rec", "row", "seq", "serial", "#"}
	return slices.ContainsFunc(stems, hasStem) && keyName.MatchString(name)
}

// keyName matches the names of keys, such as PassengerId and ticket no. A last word such as
// "number" or "index" is not enough, since a Reynolds number is a measurement.
var keyName = regexp.MustCompile(strings.Join([]string{
	`(?i:(^|[^\pL])(id|uid|uuid|rowid|rownames?)($|[^\pL]))`,
	`(?i:(^|[^\pL])(idx|key|no|nr|serial|row|rownum|seq|rec|record)\.?$)`,
	`\p{Ll}(Id|ID|No|Nr|Key)$`,
	`^(?i:[a-z]{4,}(er|ent|ct)id|userid|itemid|caseid)$`,
	`^(?i:((` + numberedThings + `)[^\pL]?)?(number|num|index|#))$`,
}, "|"))

const numberedThings = "row|line|record|serial|sequence|case|sample|patient|employee|customer|member|" +
	"account|policy|claim|order|invoice|receipt|ticket|transaction|reference"

// list quotes the first few names.
func list(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, cell.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var plainName = regexp.MustCompile(`^\pL[\pL\pN_.]*$`)

// argument returns how a flag can give column c.
func argument(header []string, c int) string {
	if header != nil && plainName.MatchString(header[c]) {
		return header[c]
	}
	if n := strconv.Itoa(c + 1); len(findName(header, n)) == 0 {
		return n
	}
	return strconv.Quote(header[c])
}

// namedBy returns a test for a record that has the name of the label column, or those of the model's columns.
func namedBy(opt Options) func(record) bool {
	names, label := map[string]bool{}, opt.labelName()
	for j, name := range opt.Schema.Names {
		if opt.Schema.Kind(j) != column.LeftOut {
			names[nameKey(name)] = true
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
		if key := nameKey(r.cell(c)); names[key] && !found[key] && key != "" {
			if found[key] = true; classOf(r.cell(c)) == word {
				words++
			}
		}
	}
	return words > 0 && 2*len(found) >= len(names) || len(found) == len(names) && (len(names) > 2 || len(names) == 2 && counts(trimmed(r.cells[:2]), 0))
}
