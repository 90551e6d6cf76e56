package transform

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc/column"
)

// A table makes finite features of a table's values. Each row of its parameters is
// the fields of a feature.
type table[T kernel.Float] struct {
	values   blas.Matrix[T]
	features []feature[T]
}

// A feature is a function of one column.
type feature[T kernel.Float] struct {
	column int
	op     operation
	fills  bool // a gap gives fill, and not NaN
	fill   T
	words  T // a category's greatest value
	word   T // that opIs looks for
}

type operation int

const (
	opValue   operation = iota
	opGap               // 0, so that with a fill of 1 it marks the gaps
	opHour              // of a Unix time, with its fraction
	opWeekday           // from 0 for Monday
	opWord              // a category's value
	opIs                // 1 for one word and 0 for another; an unseen word gives the fill
	operations
)

func restoreTable[T kernel.Float](values blas.Matrix[T], dim int) (_ *table[T], ok bool) {
	t := &table[T]{values: values}
	for i := 0; i < values.Rows && values.Cols == 6; i++ {
		v := values.Row(i)
		if v[0] < 0 || v[0] >= T(dim) || v[1] < 0 || v[1] >= T(operations) || v[4] > column.MaxWords {
			return nil, false
		}
		t.features = append(t.features, feature[T]{int(v[0]), operation(v[1]), v[2] != 0, v[3], v[4], v[5]})
	}
	return t, t.features != nil
}

func (t *table[T]) Width(int) int { return len(t.features) }

func (t *table[T]) Parameters() (string, blas.Matrix[T]) { return "table", t.values }

func (t *table[T]) Apply(dst, x []T) {
	for i := range t.features {
		f := &t.features[i]
		if v := x[f.column]; f.op == opValue && !math.IsNaN(float64(v)) {
			dst[i] = v
		} else {
			dst[i] = f.of(v)
		}
	}
}

func (f *feature[T]) of(v T) T {
	const day = 24 * 3600
	switch x := float64(v); {
	case math.IsNaN(x) && f.fills:
		return f.fill
	case f.op == opValue:
		return v
	case f.op == opGap:
		return 0
	case f.op == opHour:
		return T((x - day*math.Floor(x/day)) / 3600)
	case f.op == opWeekday:
		days := math.Floor(x/day) + 3 // 1970 began on a Thursday
		return T(days - 7*math.Floor(days/7))
	case v < 0 || v > f.words || T(int32(v)) != v:
		return T(math.NaN())
	case f.op == opWord:
		return v
	case v == f.word:
		return 1
	case v == 0:
		return f.fill
	}
	return 0
}

// Table returns the stage that makes finite features of rows that follow a schema.
//
// It drops the columns that are left out. A date also gives its hour and weekday, where those
// vary. A gap counts as its column's median, and if the rows have any, one more feature marks it.
//
// A category gives an indicator for each of its commonest words, up to the given number. If that
// is 0 it stays one feature, for a learned metric, in which a gap is one more word. The second
// result has the number of values that each such feature takes, and 0 for any other.
func Table[T kernel.Float](rows blas.Matrix[T], s column.Schema, indicators int) (_ Stage[T], sizes []int) {
	t := &table[T]{values: blas.NewMatrix[T](0, 6)}
	known := make([]T, 0, rows.Rows)
	for j := range rows.Cols {
		if s.Kind(j) == column.LeftOut {
			continue
		}
		known = known[:0]
		for i := range rows.Rows {
			if v := rows.Row(i)[j]; !math.IsNaN(float64(v)) {
				known = append(known, v)
			}
		}
		gaps := len(known) < rows.Rows
		var made []feature[T]
		switch s.Kind(j) {
		case column.Category:
			made = wordFeatures(known, len(s.Types[j].Words), indicators, gaps)
		case column.Date:
			made = numberFeatures(known, opValue, opHour, opWeekday)
		default:
			made = numberFeatures(known, opValue)
		}
		if gaps && made[0].op != opWord {
			made = append(made, feature[T]{op: opGap, fill: 1})
		}
		for _, f := range made {
			f.column, f.fills = j, s.Missing
			t.add(f)
			if sizes = append(sizes, 0); f.op == opWord {
				sizes[len(sizes)-1] = int(max(f.words, f.fill)) + 1
			}
		}
	}
	return t, sizes
}

func (t *table[T]) add(f feature[T]) {
	fills := T(0)
	if f.fills {
		fills = 1
	}
	t.features = append(t.features, f)
	t.values.Rows, t.values.Data = t.values.Rows+1, append(t.values.Data, T(f.column), T(f.op), fills, f.fill, f.words, f.word)
}

// numberFeatures returns one for the first operation, and for each other whose result varies.
func numberFeatures[T kernel.Float](known []T, ops ...operation) (made []feature[T]) {
	for _, op := range ops {
		f := feature[T]{op: op}
		var sample []T
		for i := 0; i < len(known); i += 1 + len(known)/4096 {
			sample = append(sample, f.of(known[i]))
		}
		if slices.Sort(sample); len(sample) > 0 {
			f.fill = sample[len(sample)/2]
		}
		if made == nil || slices.ContainsFunc(known, func(v T) bool { return f.of(v) != f.fill }) {
			made = append(made, f)
		}
	}
	return made
}

// wordFeatures returns those of a category. An indicator's fill is its mean, so that a gap or
// an unseen word lies amid the others.
func wordFeatures[T kernel.Float](known []T, words, indicators int, gaps bool) (made []feature[T]) {
	if indicators == 0 {
		f := feature[T]{op: opWord, words: T(words)}
		if gaps {
			f.fill = f.words + 1
		}
		return append(made, f)
	}
	counts, order := make([]int, words+1), make([]int, words+1)
	for _, v := range known {
		counts[int(v)]++
	}
	for word := range order {
		order[word] = word
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	for _, word := range order[:min(indicators, len(order))] {
		f := feature[T]{op: opIs, words: T(words), word: T(word)}
		if word > 0 {
			f.fill = T(counts[word]) / T(max(1, len(known)-counts[0]))
		}
		if made == nil || counts[word] > len(known)/1000 {
			made = append(made, f)
		}
	}
	return made
}
