package descent

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// Inputs are rows as the metric reads them. They are immutable, so runs may share them.
type Inputs[T kernel.Float] struct {
	Dim int // the columns of the rows

	// The linear part of the metric multiplies (values − origin)·factor.
	values blas.Matrix[T]
	origin []T
	factor T
	basis  blas.Matrix[T] // that gave the values, if they are projected

	curves []curve
	places []uint32 // for each row, its place in each level
	levels []level
	points int // in all the levels
}

// sampleRows is enough rows for a statistic of the columns.
const sampleRows = 4096

// Plain returns inputs for a metric without curves. They keep the rows, and give their columns mean 0
// and, on average, variance 1. Here and below, only the first known rows set any statistic.
func Plain[T kernel.Float](rows blas.Matrix[T], known int) *Inputs[T] {
	in := &Inputs[T]{Dim: rows.Cols, values: rows, origin: dense.TrimmedMean(rows.Slice(0, known)), factor: 1}
	var mean float64
	some := sample.Indices(known, sampleRows)
	for _, i := range some {
		mean += kernel.SqDist64(rows.Row(i), in.origin) / float64(len(some)*rows.Cols)
	}
	if mean > 0 {
		in.factor = T(min(1/math.Sqrt(mean), fp.Huge[T]()))
	}
	return in
}

// Projected is [Plain] for centred rows that a projection on a basis has made. The linear
// metric that is learnt on them includes that projection, which saves a product for each row.
func Projected[T kernel.Float](rows blas.Matrix[T], known int, basis blas.Matrix[T]) *Inputs[T] {
	in := Plain(rows, known)
	in.basis = basis
	clear(in.origin)
	return in
}

// normalize sets the first elements of dst to a row as the linear part reads it.
func (in *Inputs[T]) normalize(dst, x []T) {
	dst = dst[:copy(dst, x)]
	if in.curves == nil {
		kernel.Axpy(dst, -1, in.origin)
		kernel.Rescale(dst, dst, 0, in.factor)
	}
}

// A curve is a column of the data as a function that is linear between knots.
type curve struct {
	column int
	knots  []float64 // ascending
	values []float64 // at each knot, what the linear part of the metric multiplies

	firstLevel, levels int
	counts             []float64 // for a category, the rows with each of its values, which are the knots
}

// A level is one resolution of a curve: a vector at every so many of its knots. The
// curve is the sum of its levels, and each is penalised as a whole. So a column gets
// fine detail only where the data bear it out.
type level struct {
	first, points int       // its vectors among those of all the levels
	step          float64   // the knots from one vector to the next
	counts        []float64 // those of a category, which has this one level
}

const (
	maxSegments = 216  // of a curve
	maxKnots    = 8192 // of all the curves
	levelRatio  = 6    // between the segments of one level and the next
	coarsest    = 9    // the most points in the last level
)

// Curved returns inputs for a metric with a curve on each of the given columns. Sizes is
// nil, or has for each category of the rows its number of values, and 0 for the other columns.
func Curved[T kernel.Float](
	ctx context.Context, rows blas.Matrix[T], known int, sizes, columns []int, workers int,
) (*Inputs[T], error) {
	in := &Inputs[T]{
		Dim: rows.Cols, values: blas.NewMatrix[T](rows.Rows, len(columns)), curves: make([]curve, len(columns)),
	}
	// Every knot costs time at every step, so many columns get coarser curves.
	for segments, knots := maxSegments, math.MaxInt; knots > maxKnots; segments /= levelRatio {
		err := parallel.For(ctx, len(columns), 1, workers, func(j, _ int) error {
			if c := columns[j]; sizes != nil && sizes[c] > 0 {
				in.curves[j] = newCategory(rows.Slice(0, known), c, sizes[c])
			} else {
				in.curves[j] = newCurve(rows.Slice(0, known), c, segments)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		knots = 0
		for _, c := range in.curves {
			knots += len(c.knots) - len(c.counts)
		}
	}
	for j, c := range in.curves {
		in.curves[j].firstLevel = len(in.levels)
		add := func(l level) {
			l.first, in.points = in.points, in.points+l.points
			in.levels = append(in.levels, l)
			in.curves[j].levels++
		}
		if c.counts != nil {
			add(level{points: len(c.knots) + 1, step: 1, counts: c.counts})
			continue
		}
		for step, points := 1, math.MaxInt; len(c.knots) > 2 && points > coarsest; step *= levelRatio {
			points = (len(c.knots)-1)/step + 2
			add(level{points: points, step: float64(step)})
		}
	}
	in.places = make([]uint32, rows.Rows*len(in.levels))
	return in, parallel.For(ctx, rows.Rows, 1024, workers, func(lo, hi int) error {
		for j, c := range in.curves {
			for i := lo; i < hi; i++ {
				k, beyond := locate(c.knots, float64(rows.Row(i)[c.column]))
				value := (1-beyond)*c.values[k] + beyond*c.values[min(k+1, len(c.knots)-1)]
				in.values.Row(i)[j] = T(value)
				in.place(in.placesOf(i)[c.firstLevel:], c, float64(k)+beyond)
			}
		}
		return nil
	})
}

// newCurve puts knots at a column's quantiles, or at all its values if they are few.
// The linear part gets asinh of the column, which draws long tails in, at unit variance.
// The outermost segments keep their length, up to a limit.
func newCurve[T kernel.Float](rows blas.Matrix[T], column, segments int) curve {
	all := make([]float64, rows.Rows)
	for i := range all {
		all[i] = float64(rows.Data[i*rows.Stride+column])
	}
	low, high, sorted := slices.Min(all), slices.Max(all), sample.Of(all, 2*sampleRows)
	slices.Sort(sorted)
	last := len(sorted) - 1
	sorted[0], sorted[last] = low, high
	c := curve{column: column, knots: slices.Compact(slices.Clone(sorted))}
	if len(c.knots) > segments+1 {
		c.knots = c.knots[:0]
		for k := range segments + 1 {
			c.knots = append(c.knots, sorted[k*last/segments])
		}
		c.knots = slices.Compact(c.knots)
	}

	spread := sorted[last-last/10] - sorted[last/10]
	if spread == 0 { // most rows are alike, so look at the others
		n := len(c.knots) - 1
		spread = cmp.Or(c.knots[n-n/10]-c.knots[n/10], 1)
	}
	spread *= 0.8 // about two deviations, if the column is normal
	squash := func(v float64) float64 { return min(max(math.Asinh((v-sorted[last/2])/spread), -4), 4) }
	var mean, variance float64
	for _, v := range sorted {
		mean += squash(v) / float64(len(sorted))
	}
	for _, v := range sorted {
		variance += (squash(v) - mean) * (squash(v) - mean) / float64(len(sorted))
	}
	// Unit variance would make a rare flag huge.
	unit := cmp.Or(max(math.Sqrt(variance), (squash(high)-squash(low))/float64(min(len(c.knots), 16))), 1)
	for _, knot := range c.knots {
		c.values = append(c.values, (squash(knot)-mean)/unit)
	}
	// Few rows lie in the outermost segments. Drawn in, they would be lost in the noise on z.
	if n := len(c.knots) - 1; n >= coarsest {
		length := func(k int) float64 { return min((c.knots[k+1]-c.knots[k])/spread, 3) / unit }
		c.values[0], c.values[n] = c.values[1]-length(0), c.values[n-1]+length(n-1)
	}
	return c
}

// place sets the places in a curve's levels for a position among its knots.
func (in *Inputs[T]) place(dst []uint32, c curve, position float64) {
	for k, l := range in.levels[c.firstLevel:][:c.levels] {
		dst[k] = special.FixedPoint(float64(l.first) + position/l.step)
	}
}

func (in *Inputs[T]) placesOf(row int) []uint32 {
	return in.places[row*len(in.levels):][:len(in.levels)]
}

// locate returns the last of some ascending knots that is at most x, and how far x lies
// towards the next as a fraction. Outside the knots it gives the nearer end and 0.
func locate(knots []float64, x float64) (k int, beyond float64) {
	// The search has no branch to mispredict.
	for n := len(knots); n > 1; n -= n / 2 {
		k += n / 2 &^ int(int64(math.Float64bits(x+0-knots[k+n/2]))>>63)
	}
	if k+1 < len(knots) && x > knots[k] {
		beyond = (x - knots[k]) / (knots[k+1] - knots[k])
	}
	return k, beyond
}
