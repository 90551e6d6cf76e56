package fuzz

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/testkit"
)

// drawCloud returns points in one of the shapes that hurt, and rows among and
// around them. Every value is within the limits, and NaNs lie between the rows.
func drawCloud[T kernel.Float](c *property.Case, points, rows, dim int) (v, x blas.Matrix[T]) {
	all := testkit.Draw[float64](property.Pick(c, "shape", testkit.Shapes...), c.Rand, points+rows, dim)
	cloud, around := all.Slice(0, points), all.Slice(points, all.Rows)
	distort(c, cloud)
	for i := range rows {
		place(c, around.Row(i), cloud)
	}

	largest := math.SmallestNonzeroFloat64
	for i := range points {
		for _, value := range cloud.Row(i) {
			largest = max(largest, math.Abs(value))
		}
	}
	offset, limit, power := make([]float64, dim), min(fp.Huge[T](), knn.MaxMagnitude), 0
	if c.OneIn("offset", 3) {
		size := math.Ldexp(largest, c.Size("offset's power", 0, kernel.Bits[T]()+16))
		for j := range c.Size("offset columns", 1, dim) {
			offset[j] = size * (1 + c.Rand.Float64())
		}
	}
	if c.OneIn("rescale", 3) {
		top := math.Ilogb(limit)
		power = drawPower(c, -top-24, top) - math.Ilogb(largest+offset[0])
	}
	narrow := func(m blas.Matrix[float64]) blas.Matrix[T] {
		return testkit.Generate[T](m.Rows, dim, func(i, j int) float64 {
			return max(-limit, min(math.Ldexp(m.Row(i)[j]+offset[j], power), limit))
		})
	}
	return narrow(cloud), narrow(around)
}

// drawPower chooses an exponent, often near the ends or near their halves, where
// squares leave the range.
func drawPower(c *property.Case, lo, hi int) int {
	if c.OneIn("any power", 3) {
		return c.Between("power", lo, hi)
	}
	return max(lo, min(property.Pick(c, "edge", lo, lo/2, hi/2, hi)+c.Between("off the edge", -16, 16), hi))
}

// distort may flatten the points, or gather some of them into tight clusters.
func distort(c *property.Case, v blas.Matrix[float64]) {
	switch how := property.Pick(c, "distortion", "none", "none", "flatten", "gather"); how {
	case "flatten":
		kept, factor := c.Size("columns kept", 0, v.Cols-1), math.Ldexp(1, -c.Size("flatness", 1, 60))
		for i := range v.Rows {
			kernel.Rescale(v.Row(i)[kept:], v.Row(i)[kept:], 0, factor)
		}
	case "gather":
		centers, factor := c.Size("clusters", 1, v.Rows), math.Ldexp(1, -c.Size("tightness", 1, 70))
		for i := centers; i < v.Rows; i++ {
			for j, center := range v.Row(i % centers) {
				v.Row(i)[j] = center + factor*(v.Row(i)[j]-center)
			}
		}
	}
}

// place may move x to somewhere awkward for the points.
func place(c *property.Case, x []float64, v blas.Matrix[float64]) {
	point := func() []float64 { return v.Row(c.Rand.IntN(v.Rows)) }
	stretch := func(power int) {
		for j, from := range point() {
			x[j] = from + math.Ldexp(x[j]-from, power)
		}
	}
	switch c.Rand.IntN(10) {
	case 0:
		copy(x, point())
	case 1: // the mean, where eq. 12 is singular
		clear(x)
		for i := range v.Rows {
			kernel.Axpy(x, 1/float64(v.Rows), v.Row(i))
		}
	case 2: // a tie
		kernel.Rescale(x, point(), 0, 0.5)
		kernel.Axpy(x, 0.5, point())
	case 3:
		stretch(-c.Rand.IntN(60))
	case 4:
		stretch(c.Rand.IntN(1 << c.Rand.IntN(8)))
	case 5:
		clear(x)
	}
}

// widen returns a float64 copy of x.
func widen[T kernel.Float](x []T) []float64 { return blas.Convert[float64](blas.RowVector(x)).Data }

// quantum returns the spacing of T's denormal numbers, which bounds what one
// operation loses to underflow.
func quantum[T kernel.Float]() float64 { return 2 * fp.Roundoff[T]() * fp.Tiny[T]() }

func finite[T kernel.Float](x []T) bool {
	for _, v := range x {
		if v*0 != 0 {
			return false
		}
	}
	return true
}

// must stops the case at an error that nothing in it justifies.
func must(c *property.Case, err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("unexpected error: %v", err)
	}
}
