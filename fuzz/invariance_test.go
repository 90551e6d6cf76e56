package fuzz

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

var invariance = property.Property{
	Single: codesAreInvariant[float32], Double: codesAreInvariant[float64],
	Cases: 1000, Guards: invarianceGuards(),
}

func invarianceGuards() map[string]float64 {
	guards := map[string]float64{"translation applies": 0.5, "scaling applies": 0.5, "reordering applies": 0.5}
	maps.Copy(guards, judgeGuards)
	return guards
}

func TestInvariance(t *testing.T) { invariance.Check(t) }
func FuzzInvariance(f *testing.F) { invariance.Fuzz(f) }

// The codes of translated, scaled or reordered data are right for the original.
// Put that way, the property also covers codes that are not unique.
func codesAreInvariant[T kernel.Float](c *property.Case) {
	original := drawRecipe[T](c, false)
	changed, order := original, make([]int, original.anchors.Rows) // the original place of each anchor
	for i := range order {
		order[i] = i
	}
	var applies bool
	changes := []string{"scaling", "reordering", "translation"}
	if slices.Contains([]scheme.Name{scheme.LCC, scheme.GRSC, scheme.GOCC, scheme.COCC}, original.name) {
		changes = changes[:2] // these measure from the origin
	}
	change := property.Pick(c, "change", changes...)
	switch change {
	case "translation":
		applies = translate(c, &original, &changed)
	case "scaling":
		applies = changed.scale(c.Size("doublings", 1, 400) * property.Pick(c, "or halvings", 1, -1) / (128 / kernel.Bits[T]()))
	case "reordering":
		c.Rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		changed.anchors, applies = original.anchors.Select(order), !original.graphHasTies()
	}
	if !c.Guard(change+" applies", applies) {
		return
	}
	before, after := original.build(c), changed.build(c)
	if before == nil || after == nil {
		return
	}

	j := newJudge(c, before)
	for i, moved := range encodeBatch(c, after, changed.rows) {
		x, restored := widen(original.rows.Row(i)), code{slices.Clone(moved.index), slices.Clone(moved.weight)}
		for k, w := range moved.weight {
			if moved.index == nil {
				restored.weight[order[k]] = w
			} else {
				restored.index[k] = int32(order[moved.index[k]])
			}
		}
		if change != "reordering" || moved.index == nil || c.Guard("reordering applies", !original.hasTies(x, 0, len(moved.index))) {
			j.check(x, restored)
		}
	}
}

// translate shifts one recipe, and rounds the other so that the shift is exact. It
// reports whether both are within the limits.
func translate[T kernel.Float](c *property.Case, original, changed *recipe[T]) (ok bool) {
	v := original.anchors
	_, power := math.Frexp(math.Sqrt(kernel.SqDist64(v.Row(0), v.Row(v.Rows-1))))
	power += c.Size("shift's power", 0, kernel.Bits[T]()-12)
	shift := testkit.Generate[T](1, v.Cols, func(int, int) float64 { return math.Ldexp(float64(c.Rand.IntN(15)-7), power) }).Data
	move := func(m blas.Matrix[T]) (here, there blas.Matrix[T]) {
		here, there = m.Clone(), m.Clone()
		for at, value := range here.Data {
			s := shift[at%m.Cols]
			here.Data[at] = (value + s) - s
			there.Data[at] = here.Data[at] + s
			var sum oracle.Sum
			sum.Add(float64(here.Data[at]))
			sum.Add(float64(s))
			if sum.Miss(float64(there.Data[at])) != 0 { // the value is too large to feel the shift
				here.Data[at], there.Data[at] = 0, s
			}
		}
		return here, there
	}
	original.anchors, changed.anchors = move(original.anchors)
	original.rows, changed.rows = move(original.rows)
	return errors.Join(check.Points(original.anchors), check.Points(original.rows),
		check.Points(changed.anchors), check.Points(changed.rows)) == nil
}

// scale multiplies all lengths by a power of two. It reports whether that was
// exact, for their squares too, and left the default bandwidth something to follow.
func (r *recipe[T]) scale(power int) (ok bool) {
	ok = true
	times := func(v float64, power int, least, most float64) float64 {
		scaled := math.Ldexp(v, power)
		ok = ok && (v == 0 || least <= min(math.Abs(v), math.Abs(scaled)) && math.Abs(scaled) <= most)
		return scaled
	}
	bandwidth := r.bandwidth()
	for _, m := range []*blas.Matrix[T]{&r.anchors, &r.rows} {
		*m = m.Clone()
		for at, v := range m.Data {
			m.Data[at] = T(times(float64(v), power, max(fp.Tiny[T](), 1e-130), min(fp.Huge[T](), knn.MaxMagnitude)))
		}
	}
	parameter := func(p **float64, power int) {
		if *p != nil {
			*p = new(times(**p, power, 1e-280, 1e288))
		}
	}
	parameter(&r.params.Sigma, power)
	if parameter(&r.params.Beta, 2*power); !r.lambdaIsRelative() {
		parameter(&r.params.Lambda, 2*power)
	}
	return ok && (power == 0 || r.bandwidth() != bandwidth)
}

// links returns the number of links that each anchor chooses.
func (r recipe[T]) links() int {
	if r.params.GraphNeighbors == 0 {
		return 5
	}
	return r.params.GraphNeighbors
}

// bandwidth returns the default t.
func (r recipe[T]) bandwidth() float64 { return oracle.New(testkit.Dense(r.anchors), r.links()).T }

// graphHasTies reports whether the order of the anchors decides any link.
func (r recipe[T]) graphHasTies() bool {
	for i := range r.anchors.Rows {
		if r.name.Uses(0).Graph && r.hasTies(widen(r.anchors.Row(i)), r.links(), r.links()+1) {
			return true
		}
	}
	return false
}

// hasTies reports whether two anchors, of ranks from lo to hi, are equally far from x.
func (r recipe[T]) hasTies(x []float64, lo, hi int) bool {
	d := make([]float64, r.anchors.Rows)
	for i := range d {
		d[i] = oracle.SqDist(x, widen(r.anchors.Row(i)))
	}
	slices.Sort(d)
	d = d[min(lo, len(d)):min(hi+1, len(d))]
	return len(slices.Compact(d)) < len(d)
}
