package transform

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/column"
)

// A table makes finite features of a table's values. Each row of its parameters is one
// feature: column, op, fills, fill, words and arg.
type table[T kernel.Float] struct {
	parameters[T]
	features []feature[T]
}

// A feature is a function of one column.
type feature[T kernel.Float] struct {
	column int
	op     operation
	fills  bool // a gap gives fill, and not NaN
	fill   T
	words  T // a category's greatest value
	// arg is the word that opIs looks for. For a date it is the place of its offset, counting
	// from 1 at the end of the row, or 0 if it has none.
	arg T
}

type operation int

const (
	opValue   operation = iota
	opGap               // 0, so that with a fill of 1 it marks the gaps
	opHour              // of a Unix time, with its fraction
	opWeekday           // from 0 for Monday
	opWord              // a category's value
	opIs                // 1 for one word and 0 for another; an unseen word gives the fill
	opCosine            // of the phase of a Unix time in its year
	opSine              // likewise
	operations
)

const (
	featureFields = 6
	day           = 24 * 3600 // seconds
)

func restoreTable[T kernel.Float](p parameters[T], dim int) (_ *table[T], ok bool) {
	t := &table[T]{parameters: p}
	for i := 0; i < p.values.Rows && p.values.Cols == featureFields; i++ {
		v := p.values.Row(i)
		if v[0] < 0 || v[0] >= T(dim) || v[1] < 0 || v[1] >= T(operations) || v[4] > column.MaxWords {
			return nil, false
		}
		f := feature[T]{int(v[0]), operation(v[1]), v[2] != 0, v[3], v[4], v[5]}
		if f.op != opIs && (f.arg < 0 || f.arg > T(dim)) {
			return nil, false
		}
		t.features = append(t.features, f)
	}
	return t, t.features != nil
}

func (t *table[T]) Width(int) int { return len(t.features) }

func (t *table[T]) Apply(dst, x []T) {
	for i := range t.features {
		f := &t.features[i]
		if v := x[f.column]; f.op == opValue && !math.IsNaN(float64(v)) {
			dst[i] = v
		} else {
			dst[i] = f.of(x)
		}
	}
}

// of returns the feature of a row.
func (f *feature[T]) of(row []T) T {
	v := row[f.column]
	if f.op != opIs && f.arg >= 1 {
		v = localTime(v, row[len(row)-int(f.arg)])
	}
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
	case f.op == opCosine:
		return T(rounded(math.Cos(yearPhase(x))))
	case f.op == opSine:
		return T(rounded(math.Sin(yearPhase(x))))
	case v < 0 || v > f.words || T(int32(v)) != v:
		return T(math.NaN())
	case f.op == opWord:
		return v
	case v == f.arg:
		return 1
	case v == 0:
		return f.fill
	}
	return 0
}

// localTime returns an instant as the clocks of its zone show it.
func localTime[T kernel.Float](instant, offset T) T {
	if kernel.Bits[T]() == 32 {
		offset++ // or a midnight that lies halfway between two floats may round to the day before
	}
	return instant + offset
}

// yearPhase returns the angle, from 0 to 2π, that a Unix time has covered of its calendar year.
func yearPhase(x float64) float64 {
	const cycle = 146097 * day // the 400 years after which the calendar repeats
	x = math.Mod(x, cycle)
	year := time.Unix(int64(math.Floor(x)), 0).UTC().Year()
	start := func(year int) float64 { return float64(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Unix()) }
	return 2 * math.Pi * (x - start(year)) / (start(year+1) - start(year))
}

// rounded makes days that mirror each other equal. Otherwise a curve could learn a step
// between values that differ only in their last bit, which no two platforms would agree on.
func rounded(v float64) float64 { return math.Round(v*0x1p20) / 0x1p20 }

// Table returns the stage that makes finite features of rows that follow a schema.
//
// It drops the columns that are left out. A date also gives its hour and weekday as they were
// written, where those vary. One in the seasonal columns gives the season too, as the cosine and
// sine of the year's phase, if its dates span a year. A gap counts as its column's median, and
// if the rows have any, one more feature marks it.
//
// A category gives an indicator for each of its commonest words, up to the given number. If that
// is 0 it stays one feature, for a learned metric, in which a gap is one more word. The second
// result has the number of values that each such feature takes, and 0 for any other.
func Table[T kernel.Float](
	rows blas.Matrix[T], s column.Schema, indicators int, seasonal ...int,
) (_ Stage[T], sizes []int) {
	var values []T
	fills := T(0)
	if s.Missing {
		fills = 1
	}
	known, offsets := make([][]T, 0, rows.Rows), s.Offsets()
	for j := range rows.Cols - len(offsets) {
		if s.Kind(j) == column.LeftOut {
			continue
		}
		known = known[:0]
		for i := range rows.Rows {
			if row := rows.Row(i); !math.IsNaN(float64(row[j])) {
				known = append(known, row)
			}
		}
		gaps := len(known) < rows.Rows
		var made []feature[T]
		switch s.Kind(j) {
		case column.Category:
			made = wordFeatures(known, j, len(s.Types[j].Words), indicators, gaps)
		case column.Date:
			made = append(made, valueFeature(known, j))
			made = append(made, calendarFeatures(known, j, offsets, slices.Contains(seasonal, j))...)
		default:
			made = append(made, valueFeature(known, j))
		}
		if gaps && made[0].op != opWord {
			made = append(made, feature[T]{op: opGap, fill: 1})
		}
		for _, f := range made {
			values = append(values, T(j), T(f.op), fills, f.fill, f.words, f.arg)
			if sizes = append(sizes, 0); f.op == opWord {
				sizes[len(sizes)-1] = int(max(f.words, f.fill)) + 1
			}
		}
	}
	fields := blas.Matrix[T]{Rows: len(sizes), Cols: featureFields, Stride: featureFields, Data: values}
	return newStage("table", fields, rows.Cols), sizes
}

// median estimates that of the feature on some rows.
func (f *feature[T]) median(rows [][]T) T {
	var values []T
	for _, row := range sample.Of(rows, 4096) {
		if v := f.of(row); !math.IsNaN(float64(v)) {
			values = append(values, v)
		}
	}
	return median(values)
}

// valueFeature returns column j itself.
func valueFeature[T kernel.Float](known [][]T, j int) feature[T] {
	f := feature[T]{column: j, op: opValue}
	f.fill = f.median(known)
	return f
}

// calendarFeatures returns those of the dates in column j that vary.
func calendarFeatures[T kernel.Float](known [][]T, j int, offsets []int, seasonal bool) (made []feature[T]) {
	first, last := T(math.Inf(1)), T(math.Inf(-1))
	for _, row := range known {
		first, last = min(first, row[j]), max(last, row[j])
	}
	ops := []operation{opHour, opWeekday}
	// In less than the span from 1 January to 31 December, the season only restates the instant.
	if seasonal && last-first >= 364*day {
		ops = append(ops, opCosine, opSine)
	}
	for _, op := range ops {
		f := feature[T]{column: j, op: op}
		if k := slices.Index(offsets, j); k >= 0 {
			f.arg = T(len(offsets) - k)
		}
		f.fill = f.median(known)
		if slices.ContainsFunc(known, func(row []T) bool { return f.of(row) != f.fill }) {
			made = append(made, f)
		}
	}
	return made
}

// wordFeatures returns those of a category. An indicator's fill is its mean, so that a gap or
// an unseen word lies amid the others.
func wordFeatures[T kernel.Float](known [][]T, j, words, indicators int, gaps bool) (made []feature[T]) {
	if indicators == 0 {
		f := feature[T]{op: opWord, words: T(words)}
		if gaps {
			f.fill = f.words + 1
		}
		return append(made, f)
	}
	counts, order := make([]int, words+1), sample.All[int](words+1)
	for _, row := range known {
		counts[int(row[j])]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	for _, word := range order[:min(indicators, len(order))] {
		f := feature[T]{op: opIs, words: T(words), arg: T(word)}
		if word > 0 {
			f.fill = T(counts[word]) / T(max(1, len(known)-counts[0]))
		}
		if made == nil || counts[word] > len(known)/1000 {
			made = append(made, f)
		}
	}
	return made
}
