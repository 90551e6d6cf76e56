package dataset

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/cell"
	"github.com/localcode/localcode/lpc/column"
)

// A suspect is a column of numbers that may be a key or a counter. It has its own copy of
// them, since float32 would merge long ones.
type suspect struct {
	j      int
	name   string
	named  bool // like a key or a counter
	values []float64
}

func allWhole(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool {
		v, ok := cell.Number(text)
		return ok && v != math.Trunc(v)
	})
}

// maxSuspects bounds those copies, but for columns that ascend or are named like keys.
const maxSuspects = 16

// suspect starts to watch value j, if the sample of its cells allows it to be a key.
func (d *decoder) suspect(j int, cells []string) {
	c, k := d.columns[j], suspect{j: j}
	if d.schema.Kind(j) != column.Number || d.flagged[c] != "" {
		return
	}
	if d.header != nil {
		k.name = d.header[c]
		k.named = keyName.MatchString(k.name) || rowName.MatchString(k.name) || isIndexName(k.name, c)
	}
	few := cells[:min(len(cells), sampleLines)]
	if k.named || allWhole(few) && (len(d.suspects) < maxSuspects || ascending(few)) && 10*len(slices.Compact(slices.Sorted(slices.Values(few)))) >= 9*len(few) {
		d.suspects = append(d.suspects, k)
	}
}

func (d *decoder) watch(values []float64) {
	for i := range d.suspects {
		d.suspects[i].values = append(d.suspects[i].values, values[d.suspects[i].j])
	}
}

// why returns the reason to leave out a suspect that has a number of rows, or "".
//
// Measurements repeat by chance, sorted or not, unless they are spread far wider than they are many.
// So whole numbers that hardly repeat and still fill their range are a counter.
func (s suspect) why(rows int, indexed bool) string {
	values := slices.DeleteFunc(s.values[:rows], math.IsNaN)
	if len(values) < 2 || slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		return ""
	}
	n, ascending := float64(len(values)), slices.IsSorted(values)
	slices.Sort(values)
	low, high, different := values[0], values[len(values)-1], float64(len(slices.Compact(values)))
	span, years := high-low+1, 1750 < low && high < 2100
	switch {
	case indexed, keyName.MatchString(s.name) && different >= max(min(0.9*n, 20), 0.4*n), s.named && different >= 0.9*n && (ascending || span <= 3*n):
		return "it is a key for each row"
	case different < 0.98*n || years || low < 0:
	case ascending && span == different && (n >= 5 && low <= 1 || n >= 100),
		span <= 2*n && n >= 30 && low <= 1+span/10, span <= 1.4*n && n >= 200:
		return "it counts the rows"
	}
	return ""
}
