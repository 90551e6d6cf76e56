package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/localcode/localcode/lpc/column"
)

// keys follows the columns of numbers that may identify their rows. It sees them as they are
// read, since float32 would merge long ones.
type keys struct {
	named   []namedColumn
	runs    []*progression // of the other columns
	running []*progression // those that have not ended
}

// A namedColumn is named like a key.
type namedColumn struct {
	j      int
	values []float64
}

// A progression is the start of a column, for as long as it is whole numbers that only rise or only fall.
type progression struct {
	j            int
	rows, values int // so far; a gap is no value
	last         float64
	rising       bool
}

// minProgression is the fewest values that are not in order by chance, or just as an example.
const minProgression = 10

// extend reports whether the progression goes on to v.
func (r *progression) extend(v float64) bool {
	if !math.IsNaN(v) {
		if v != math.Trunc(v) || r.values > 0 && v == r.last || r.values > 1 && r.rising != (v > r.last) {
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
	r := &progression{j: j}
	k.runs, k.running = append(k.runs, r), append(k.running, r)
}

func (k *keys) add(row []float64) {
	for i := range k.named {
		k.named[i].values = append(k.named[i].values, row[k.named[i].j])
	}
	if len(k.running) > 0 {
		k.running = slices.DeleteFunc(k.running, func(r *progression) bool { return !r.extend(row[r.j]) })
	}
}

// identify reports whether values are whole numbers of which nearly all differ.
func identify(values []float64) bool {
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	n := len(values)
	whole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	return whole && n > 1 && 10*len(slices.Compact(values)) >= 9*n
}

// settleKeys leaves out the keys that are named so, among a number of rows. It refuses any
// other column that may be one, since in a sorted file a key would decide every prediction.
func (d *decoder) settleKeys(rows int) error {
	for _, k := range d.keys.named {
		c := d.columns[k.j]
		if d.schema.Kind(k.j) == column.Number && (isIndexName(d.header[c], c) || identify(k.values[:rows])) {
			d.leaveOut(k.j, "it is a key for each row")
		}
	}
	runs := slices.DeleteFunc(d.keys.runs, func(r *progression) bool {
		return r.rows < rows || r.values < minProgression || d.schema.Kind(r.j) != column.Number
	})
	if len(runs) == 0 || usedCount(d.schema) == 1 {
		return nil
	}
	var names []string
	for _, r := range runs[:min(len(runs), fewLevels)] {
		names = append(names, argument(d.header, d.columns[r.j]))
	}
	way := "fall"
	if runs[0].rising {
		way = "rise"
	}
	return d.at.wrapColumn(d.columns[runs[0].j], fmt.Errorf(
		"its whole numbers all differ and only %s, so it may be a key; give --ignore %[2]s for a key, or --use %[2]s for a feature",
		way, strings.Join(names, ",")))
}
