package descent

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// Seasonal reports whether what a loss is to learn repeats from year to year, along a column of
// Unix times. Where it does not, a model would take the season for the trend, and replay last year.
//
// It is the F test for stable seasonality, at the level of 1%, on the changes from month to
// month in the mean gradient at zero scores. Taking changes removes any trend.
func Seasonal[T kernel.Float](rows blas.Matrix[T], column int, loss Loss[T]) bool {
	const day = 24 * 3600
	months := monthlyMeans(rows, column, loss)
	var byMonth [12][][]float64
	var all [][]float64
	for k := 1; k < len(months); k++ {
		last, m := months[k-1], months[k]
		// It is a rate, or a steep trend would have a dip every February.
		change := floats.SubTo(make([]float64, loss.outputs), m.gradient, last.gradient)
		floats.Scale(day/max(m.seconds-last.seconds, 15*day), change)
		all, byMonth[m.inYear-1] = append(all, change), append(byMonth[m.inYear-1], change)
	}
	within, groups := 0.0, 0
	for _, changes := range byMonth {
		within, groups = within+scatter(changes), groups+min(len(changes), 1)
	}
	total := scatter(all)
	if groups < 2 || len(all) == groups || total == 0 {
		return false
	}
	return mathext.RegIncBeta(float64(len(all)-groups)/2, float64(groups-1)/2, min(within/total, 1)) < 0.01
}

// A month has the means over its rows.
type month struct {
	inYear        time.Month
	rows, seconds float64
	gradient      []float64
}

// monthlyMeans returns, in order, the months that have rows.
func monthlyMeans[T kernel.Float](rows blas.Matrix[T], column int, loss Loss[T]) []*month {
	months, gradient := map[int]*month{}, make([]T, loss.outputs)
	for i := range rows.Rows {
		seconds := float64(rows.Row(i)[column])
		if !(math.Abs(seconds) < 1e12) { // a gap, or beyond any calendar
			continue
		}
		year, inYear, _ := time.Unix(int64(seconds), 0).UTC().Date()
		m := months[12*year+int(inYear)]
		if m == nil {
			m = &month{inYear: inYear, gradient: make([]float64, len(gradient))}
			months[12*year+int(inYear)] = m
		}
		clear(gradient)
		loss.gradient(gradient, i)
		m.rows++
		m.seconds += (seconds - m.seconds) / m.rows
		for k, g := range gradient {
			m.gradient[k] += (float64(g)*float64(loss.visits[i]) - m.gradient[k]) / m.rows
		}
	}
	return slices.SortedFunc(maps.Values(months), func(a, b *month) int { return cmp.Compare(a.seconds, b.seconds) })
}

// scatter returns the sum of the squared distances of some vectors from their mean.
func scatter(vectors [][]float64) (sum float64) {
	if vectors == nil {
		return 0
	}
	mean := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		floats.AddScaled(mean, 1/float64(len(vectors)), v)
	}
	for _, v := range vectors {
		sum += kernel.SqDist(v, mean)
	}
	return sum
}
