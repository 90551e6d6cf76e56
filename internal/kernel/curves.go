package kernel

import (
	"math"
	"slices"
)

// fan is the number of keys in a node of the trees in which [Curves] searches.
const fan = 16

// Curves are functions of the elements of a row, with values that are vectors. Each is linear
// between knots and constant beyond them. At equal knots the first counts. They are immutable.
//
// A curve's knots are the leaves of a tree, whose other levels have every 16th key of the
// level below. A search compares with a whole node at once, and takes no branch.
type Curves[T Float] struct {
	dim, width, stride int
	vectors            []T // at every knot, and then one of zeros
	keys               []T // half of each knot, so that no difference overflows
	// For each curve: its element, its first vector, its number of levels, and where in the keys each begins.
	plan []int32
	ends []int // of each group of curves in the plan
}

// curveGroup is the number of curves whose vectors are added in one call.
const curveGroup = 32

// A Curve says which element of a row it reads, and has its knots, which ascend.
type Curve[T Float] struct {
	Element int
	Knots   []T
}

// NewCurves returns curves on rows of dim elements. The vector at the i-th of all their knots
// is vectors[i*stride:][:width]. Knots and vectors must be finite.
func NewCurves[T Float](curves []Curve[T], dim int, vectors []T, stride, width int) *Curves[T] {
	c := &Curves[T]{dim: dim, width: width, stride: width}
	if padded := (width + 7) &^ 7; padded < 2*width {
		c.stride = padded
	}
	knots := 0
	for n, curve := range curves {
		if curve.Element < 0 || curve.Element >= dim || len(curve.Knots) == 0 {
			panic(badShape)
		}
		c.add(curve, knots)
		if knots += len(curve.Knots); (n+1)%curveGroup == 0 || n+1 == len(curves) {
			c.ends = append(c.ends, len(c.plan))
		}
	}
	checkRows(len(vectors), knots, width, stride)
	c.vectors = make([]T, (knots+1)*c.stride)
	for i := range knots {
		copy(c.vectors[i*c.stride:], vectors[i*stride:][:width])
	}
	return c
}

func (c *Curves[T]) add(curve Curve[T], first int) {
	var levels []int32
	for step := 1; step == 1 || step < len(curve.Knots); step *= fan {
		levels = append(levels, int32(len(c.keys)))
		for k := 0; k < len(curve.Knots); k += step {
			c.keys = append(c.keys, curve.Knots[k]/2)
		}
		// The last knot needs a key after it.
		c.keys = append(c.keys, slices.Repeat([]T{T(math.Inf(1))}, fan-len(c.keys)%fan)...)
	}
	slices.Reverse(levels)
	c.plan = append(append(c.plan, int32(curve.Element), int32(first), int32(len(levels))), levels...)
}

// Sum sets dst to the sum of the curves at x. An element that is NaN counts as −∞.
func (c *Curves[T]) Sum(dst, x []T) {
	if len(dst) != c.width || len(x) != c.dim {
		panic(badLength)
	}
	var index [2 * curveGroup]int32
	var weight [2 * curveGroup]T
	clear(dst)
	start := 0
	for _, end := range c.ends {
		n := locate(index[:], weight[:], x, c.keys, c.plan[start:end])
		if start = end; len(dst) > longRow/4 {
			AddRows(dst, weight[:n], c.vectors, c.stride, index[:n])
		} else {
			addRows(dst, weight[:n], c.vectors, c.stride, index[:n])
		}
	}
}

// locateGo gives each curve two vectors and their weights, and returns the number of those.
func locateGo[T Float](index []int32, weight, x, keys []T, plan []int32) (n int) {
	for ; len(plan) > 0; n += 2 {
		v, first, levels := x[plan[0]]/2, plan[1], plan[3:][:plan[2]]
		var k int32
		for _, level := range levels {
			k *= fan
			for half := int32(fan / 2); half > 0; half /= 2 {
				if keys[level+k+half] < v {
					k += half
				}
			}
		}
		low, high := keys[levels[len(levels)-1]+k], keys[levels[len(levels)-1]+k+1]
		var beyond T
		if share := (v - low) / (high - low); share > 0 {
			beyond = share
		}
		index[n], index[n+1], weight[n], weight[n+1] = first+k, first+k+1, 1-beyond, beyond
		plan = plan[3+len(levels):]
	}
	return n
}
