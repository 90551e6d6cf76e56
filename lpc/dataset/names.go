package dataset

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/localcode/localcode/internal/cell"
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
	}, norm.NFKC.String(name))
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

// keyName matches the likes of id, row_number and PassengerId.
var keyName = regexp.MustCompile(`(?i:(^|[^\pL])(id|idx|index|key|no|nr|num|number|serial|row|rowid|rownames?)\.?$|^id[^\pL])|\p{Ll}(Id|ID|No|Key|Index|Number)$|^(?i:[a-z]{4,}(er|ent|ct)id|userid|itemid|caseid)$`)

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
