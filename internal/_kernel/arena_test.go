package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func both(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

// trimmed reports whether to leave out a slow case. That happens under -short,
// which is for emulators.
func trimmed(slow bool) bool { return slow && testing.Short() }

// An arena hands out one buffer at a time, surrounded by NaNs and then by
// guard pages, so that a stray read or write shows.
type arena[T Float] struct {
	mem    []T
	lo, hi int
	rng    *rand.Rand
}

func newArena[T Float](t *testing.T, capacity int) *arena[T] {
	a := &arena[T]{mem: guarded[T](t, capacity+16), rng: rand.New(rand.NewPCG(1, uint64(capacity)))}
	a.hi = len(a.mem)
	return a
}

// placements are the offsets 0 to 15 from the first guard page, and atEnd.
var placements = []int{atEnd, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// atEnd places a buffer against the last guard page.
const atEnd = -1

// random returns n normal deviates.
func (a *arena[T]) random(n, placement int) []T {
	for i := a.lo; i < a.hi; i++ {
		a.mem[i] = T(math.NaN())
	}
	a.lo = placement
	if placement == atEnd {
		a.lo = len(a.mem) - n
	}
	a.hi = a.lo + n
	x := a.mem[a.lo:a.hi:a.hi]
	for i := range x {
		x[i] = T(a.rng.NormFloat64())
	}
	return x
}

// checkUntouched fails if anything was written around the buffer.
func (a *arena[T]) checkUntouched(t *testing.T) {
	t.Helper()
	for i, v := range a.mem {
		if (i < a.lo || i >= a.hi) && !math.IsNaN(float64(v)) {
			t.Fatalf("element %d of a buffer of %d was written", i-a.lo, a.hi-a.lo)
		}
	}
}

// checkClose fails unless every got[i] is within tol of want[i].
func checkClose[T, U Float](t *testing.T, what string, got []T, want []U, tol float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i])-float64(w)) <= tol) {
			t.Fatalf("%s: element %d of %d is %v, want %v ± %.2g", what, i, len(want), got[i], w, tol)
		}
	}
}

// exactDot returns Σ x·y and Σ |x·y| in float64.
func exactDot[T Float](x, y []T) (sum, magnitude float64) {
	for j := range x {
		p := float64(x[j]) * float64(y[j])
		sum, magnitude = sum+p, magnitude+math.Abs(p)
	}
	return sum, magnitude
}

// lane returns lane l of a panel.
func lane[T Float](panel []T, l int) []T { return every(panel, l, Lanes[T]()) }

// every returns x[first], x[first+step] and so on.
func every[E Float | int32](x []E, first, step int) (picked []E) {
	for ; first < len(x); first += step {
		picked = append(picked, x[first])
	}
	return picked
}
