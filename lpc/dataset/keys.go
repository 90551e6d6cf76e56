package dataset

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/localcode/localcode/lpc/column"
)

// A keyDetector follows the columns of numbers that may identify their rows. It sees them as they are
// read, since float32 would merge long ones.
type keyDetector struct {
	named   []namedColumn
	runs    []*monotoneRun // of the other columns
	running []*monotoneRun // those that have not ended
}

// A namedColumn is named like a key.
type namedColumn struct {
	j      int
	values []float64
}

// A monotoneRun is the start of a column, for as long as it is whole numbers that only rise or only fall.
type monotoneRun struct {
	j            int
	rows, values int // so far; a gap is no value
	last         float64
	rising       bool
}

// minMonotoneRun is the fewest values that are not in order by chance, or just as an example.
const minMonotoneRun = 10

// extend reports whether the run goes on to v.
func (r *monotoneRun) extend(v float64) bool {
	if !math.IsNaN(v) {
		stalls, turns := r.values > 0 && v == r.last, r.values > 1 && r.rising != (v > r.last)
		if v != math.Trunc(v) || stalls || turns {
			return false
		}
		r.values, r.last, r.rising = r.values+1, v, v > r.last
	}
	r.rows++
	return true
}

// watchKey starts to follow column j.
func (d *decoder) watchKey(j int) {
	k := &d.keys
	if c := d.columns[j]; d.header != nil && (isKeyName(d.header[c]) || isIndexName(d.header[c], c)) {
		k.named = append(k.named, namedColumn{j: j})
		return
	}
	r := &monotoneRun{j: j}
	k.runs, k.running = append(k.runs, r), append(k.running, r)
}

func (k *keyDetector) add(row []float64) {
	for i := range k.named {
		k.named[i].values = append(k.named[i].values, row[k.named[i].j])
	}
	if len(k.running) > 0 { // which spares most rows a call
		k.running = slices.DeleteFunc(k.running, func(r *monotoneRun) bool { return !r.extend(row[r.j]) })
	}
}

// nearlyUnique reports whether values are whole numbers of which nearly all differ.
func nearlyUnique(values []float64) bool {
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	n := len(values)
	whole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	return whole && n > 1 && 10*len(slices.Compact(values)) >= 9*n
}

// leaveOutKeys leaves out the keys that are named so, among a number of rows. It refuses any
// other column that may be one, since in a sorted file a key would decide every prediction.
func (d *decoder) leaveOutKeys(rows int) error {
	for _, k := range d.keys.named {
		c := d.columns[k.j]
		if d.schema.Kind(k.j) == column.Number && (isIndexName(d.header[c], c) || nearlyUnique(k.values[:rows])) {
			d.leaveOut(k.j, "it is a key for each row")
		}
	}
	runs := slices.DeleteFunc(d.keys.runs, func(r *monotoneRun) bool {
		return r.rows < rows || r.values < minMonotoneRun || d.schema.Kind(r.j) != column.Number
	})
	if len(runs) == 0 || d.schema.Used() == 1 {
		return nil
	}
	var names []string
	for _, r := range runs[:min(len(runs), fewLevels)] {
		names = append(names, d.reference(d.columns[r.j]))
	}
	way := "fall"
	if runs[0].rising {
		way = "rise"
	}
	return d.at.errorf(d.columns[runs[0].j], "its whole numbers all differ and only %s, so it may be a key; "+
		"add %[2]s to Options.Ignore for a key, or add %[2]s to Options.Use for a feature",
		way, strings.Join(names, ", "))
}

// isKeyName reports whether a name is that of a key, such as PassengerId or "ticket no.". A last word
// such as "number" or "index" is not enough, since a Reynolds number is a measurement.
func isKeyName(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if isOneOf(word, "id", "uid", "uuid", "rowid", "rowname", "rownames") {
			return true
		}
	}
	bare := strings.TrimSuffix(name, ".")
	last := bare[len(strings.TrimRightFunc(bare, unicode.IsLetter)):]
	return isOneOf(last, "idx", "key", "no", "nr", "serial", "row", "rownum", "seq", "rec", "record") ||
		(last != "" || strings.HasSuffix(name, "#")) && compoundKey.MatchString(name)
}

// compoundKey matches names such as OrderNo, customerid and "row #". It is slow, and a table may have a
// million names. So those that end in a number, as most of them then do, are not tried.
var compoundKey = regexp.MustCompile(`\p{Ll}(Id|ID|No|Nr|Key)$|^(?i:([a-z]{4,}(er|ent|ct)|user|item|case)id|` +
	`((` + numberedThings + `)[^\pL]?)?(number|num|index|#))$`)

const numberedThings = "row|line|record|serial|sequence|case|sample|patient|employee|customer|member|" +
	"account|policy|claim|order|invoice|receipt|ticket|transaction|reference"
