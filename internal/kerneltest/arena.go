package kerneltest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/localcode/localcode/internal/fp"
)

// An Arena hands out one buffer at a time, surrounded by NaNs and then by
// guard pages, so that a stray read or write shows.
type Arena[T fp.Float] struct {
	mem    []T
	lo, hi int
	Rand   *rand.Rand
}

// NewArena returns an arena for buffers of up to capacity elements, at any of the [Placements].
func NewArena[T fp.Float](t *testing.T, capacity int) *Arena[T] {
	a := &Arena[T]{mem: guarded[T](t, capacity+16), Rand: rand.New(rand.NewPCG(1, uint64(capacity)))}
	a.hi = len(a.mem)
	return a
}

// Placements are the offsets 0 to 15 from the first guard page, and [AtEnd].
var Placements = []int{AtEnd, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// AtEnd places a buffer against the last guard page.
const AtEnd = -1

// Random returns a buffer of n normal deviates at a placement, and takes back the one before.
func (a *Arena[T]) Random(n, placement int) []T {
	for i := a.lo; i < a.hi; i++ {
		a.mem[i] = T(math.NaN())
	}
	a.lo = placement
	if placement == AtEnd {
		a.lo = len(a.mem) - n
	}
	a.hi = a.lo + n
	x := a.mem[a.lo:a.hi:a.hi]
	for i := range x {
		x[i] = T(a.Rand.NormFloat64())
	}
	return x
}

// CheckUntouched fails if anything was written around the buffer.
func (a *Arena[T]) CheckUntouched(t *testing.T) {
	t.Helper()
	for i, v := range a.mem {
		if (i < a.lo || i >= a.hi) && !math.IsNaN(float64(v)) {
			t.Fatalf("element %d of a buffer of %d was written", i-a.lo, a.hi-a.lo)
		}
	}
}
