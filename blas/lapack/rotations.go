package lapack

import (
	"sync"

	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

const (
	sweeps = special.Sweeps

	// maxGroups is the number of groups of sweeps that are saved up. Their waves stay in the second cache.
	maxGroups = 4

	// leastCosine stands for any smaller cosine, which changes a rotation by far less than roundoff. A row
	// meets two rotations in each sweep of a group, and the product of their cosines must not underflow.
	leastCosine = 0x1p-70
)

// A basis is n vectors, which sweeps of plane rotations turn into eigenvectors or singular vectors.
//
// It saves up the sweeps and applies several at once, in waves (Van Zee, van de Geijn and Quintana-Ortí, 2014).
// The rotations are fast Givens rotations: the cosines are left out, and gathered in a scale for each
// vector, which halves the arithmetic.
//
// A nil basis ignores all rotations.
type basis struct {
	n int
	// Each panel holds a group of the elements of every vector, as a row. Rows of zeros lie above and
	// below them, for the ends of the waves.
	panels []float64
	waves  []special.Wave // of every group; the idle ones are the identity
	// The sweeps of a group go in the same waves, and together reach the vectors lo to hi.
	groups [maxGroups]struct{ lo, hi int }
	saved  int // the number of sweeps
}

var bases = sync.Pool{New: func() any { return new(basis) }}

// getBasis returns the columns of the square q, from a pool.
func getBasis(q matrix) *basis {
	b, n, lanes := bases.Get().(*basis), q.Rows, kernel.Lanes[float64]()
	b.n, b.saved = n, 0
	b.panels = resized(b.panels, b.panelCount()*(n+2*sweeps)*lanes)
	clear(b.panels)
	for p := range b.panelCount() {
		panel := matrix{n, min(lanes, n-p*lanes), lanes, b.panel(p)[sweeps*lanes:]}
		panel.setTransposed(q.slice(p*lanes, p*lanes+panel.Cols, 0, n))
	}
	b.waves = resized(b.waves, maxGroups*(n+sweeps))
	reset(b.waves)
	return b
}

func resized[E float64 | special.Wave](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n)
	}
	return s[:n]
}

func reset(waves []special.Wave) {
	clear(waves)
	for t := range waves {
		waves[t].Scale = 1
	}
}

func (b *basis) release() {
	if b != nil {
		bases.Put(b)
	}
}

func (b *basis) panelCount() int {
	return (b.n + kernel.Lanes[float64]() - 1) / kernel.Lanes[float64]()
}

func (b *basis) panel(p int) []float64 {
	size := (b.n + 2*sweeps) * kernel.Lanes[float64]()
	return b.panels[p*size:][:size]
}

// part returns the elements of vector i that lie in panel p.
func (b *basis) part(p, i int) []float64 { return simd.Group(b.panel(p), sweeps+i) }

// wavesOf returns the waves that a group uses. Wave t brings in vector t+1.
func (b *basis) wavesOf(g int) []special.Wave {
	return b.waves[g*(b.n+sweeps):][b.groups[g].lo : b.groups[g].hi+sweeps]
}

// A rotation takes two vectors x and y to c·x + s·y and c·y − s·x.
type rotation struct{ c, s float64 }

// sweep rotates the vectors lo and lo+1, then lo+1 and lo+2, and so on.
func (b *basis) sweep(ex executor, lo int, rotations []rotation) {
	if b == nil {
		return
	}
	g, k, hi := b.saved/sweeps, b.saved%sweeps, lo+len(rotations)
	span := &b.groups[g]
	if k == 0 {
		span.lo, span.hi = lo, hi
	}
	span.lo, span.hi = min(span.lo, lo), max(span.hi, hi)

	// The scale of vector i lies in the wave that is done with it.
	waves := b.waves[g*(b.n+sweeps)+lo:]
	turns, scales := waves[k:][:len(rotations)], waves[sweeps-1:][:len(rotations)+1]
	x := scales[0].Scale
	for i, r := range rotations {
		excess := (r.c*r.c - 1 + r.s*r.s) / 2 // of its length, which would add up over the sweeps
		r.c, r.s = r.c-excess*r.c, r.s-excess*r.s
		if r.c*r.c < leastCosine*leastCosine {
			r.c = leastCosine
		}
		y := scales[i+1].Scale
		cx, cy := r.c*x, r.c*y
		turns[i].Factors[k] = [2]float64{r.s * y / cx, -r.s * x / cy}
		scales[i].Scale, x = cx, cy
	}
	scales[len(rotations)].Scale = x

	if b.saved++; b.saved == maxGroups*sweeps {
		b.flush(ex)
	}
}

// flush applies the saved sweeps. The panels do not depend on each other.
func (b *basis) flush(ex executor) {
	const leastShare = 1 << 15 // of waves times panels, which repays a goroutine
	groups, waves := (b.saved+sweeps-1)/sweeps, 0
	for g := range groups {
		waves += len(b.wavesOf(g))
	}
	if workers := waves * b.panelCount() / leastShare; ex.serial || workers < 2 {
		b.rotate(groups, 0, b.panelCount())
	} else {
		// Nothing fails, and nothing cancels.
		_ = parallel.For(unlimited.ctx, b.panelCount(), 1, min(workers, parallel.Workers(0)), func(lo, hi int) error {
			b.rotate(groups, lo, hi)
			return nil
		})
	}
	for g := range groups {
		reset(b.wavesOf(g))
	}
	b.saved = 0
}

// rotate applies the first groups to the panels from lo up to hi.
func (b *basis) rotate(groups, lo, hi int) {
	for p := lo; p < hi; p++ {
		for g := range groups {
			special.Rotate(b.panel(p)[(b.groups[g].lo+1)*kernel.Lanes[float64]():], b.wavesOf(g))
		}
	}
}

// reverse reverses the order of the vectors lo to hi.
func (b *basis) reverse(ex executor, lo, hi int) {
	if b == nil {
		return
	}
	b.flush(ex)
	var spare [simd.MaxLanes]float64
	for p := range b.panelCount() {
		for i, j := lo, hi; i < j; i, j = i+1, j-1 {
			x, y := b.part(p, i), b.part(p, j)
			copy(spare[:], x)
			copy(x, y)
			copy(y, spare[:])
		}
	}
}

// vectorsTo sets each row i of dst to vector order[i].
func (b *basis) vectorsTo(ex executor, dst matrix, order []int) {
	b.flush(ex)
	for i, j := range order {
		row := dst.row(i)
		for p := range b.panelCount() {
			row = row[copy(row, b.part(p, j)):]
		}
	}
}
