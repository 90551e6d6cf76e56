package special

import (
	"math"
	"slices"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
)

// fanOut is the number of keys in a node of the trees in which [Knots] searches.
const fanOut = 16

// MaxCurves is the greatest number of curves in [Knots].
const MaxCurves = 32

// Knots finds where the elements of a row lie among the knots of piecewise linear curves. The zero
// value has no curves.
//
// A curve's knots are the leaves of a tree, whose other levels have every 16th key of the
// level below. A search compares with a whole node at once, and takes no branch.
type Knots[T fp.Float] struct {
	curves, dim int
	keys        []T // half of each knot, so that no difference overflows
	// For each curve: its element, the number of its first knot, its number of levels, and where each begins in keys.
	plan []int32
}

// Add adds a curve on an element of the row. Its knots are finite and ascend, and are numbered from first on.
func (c *Knots[T]) Add(element int, knots []T, first int) {
	if element < 0 || len(knots) == 0 || c.curves == MaxCurves {
		panic(simd.BadShape)
	}
	c.curves, c.dim = c.curves+1, max(c.dim, element+1)
	var levels []int32
	for step := 1; step == 1 || step < len(knots); step *= fanOut {
		levels = append(levels, int32(len(c.keys)))
		for k := 0; k < len(knots); k += step {
			c.keys = append(c.keys, knots[k]/2)
		}
		// The last knot needs a key after it.
		c.keys = append(c.keys, slices.Repeat([]T{T(math.Inf(1))}, fanOut-len(c.keys)%fanOut)...)
	}
	slices.Reverse(levels)
	c.plan = append(append(c.plan, int32(element), int32(first), int32(len(levels))), levels...)
}

// Locate gives each curve two consecutive knots and the weights that interpolate between them at x,
// and returns the number of those. Beyond the knots the nearer end has all the weight, and among
// equal knots the first. NaN counts as −∞. A knot without weight may be the one after the last.
func (c *Knots[T]) Locate(index *[2 * MaxCurves]int32, weight *[2 * MaxCurves]T, x []T) (n int) {
	if len(x) < c.dim || c.curves == 0 {
		panic(simd.BadLength)
	}
	return locate(index[:], weight[:], x, c.keys, c.plan)
}

// locateGo gives each curve two knots and their weights, and returns the number of those.
func locateGo[T fp.Float](index []int32, weight, x, keys []T, plan []int32) (n int) {
	for ; len(plan) > 0; n += 2 {
		v, first, levels := x[plan[0]]/2, plan[1], plan[3:][:plan[2]]
		var k int32
		for _, level := range levels {
			k *= fanOut
			for half := int32(fanOut / 2); half > 0; half /= 2 {
				if keys[level+k+half] < v {
					k += half
				}
			}
		}
		low, high := keys[levels[len(levels)-1]+k], keys[levels[len(levels)-1]+k+1]
		var fraction T
		if share := (v - low) / (high - low); share > 0 {
			fraction = share
		}
		index[n], index[n+1], weight[n], weight[n+1] = first+k, first+k+1, 1-fraction, fraction
		plan = plan[3+len(levels):]
	}
	return n
}
