package lpcsolve

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
)

// A Tape encodes rows by LPC-S and keeps their systems, so that it can then carry the
// gradient of a loss back through the codes. It serves one goroutine.
type Tape[T kernel.Float] struct {
	weigher nearestWeigher[T]
	encoder encode.Encoder[T]
	tiles   []*lanes[T]      // the systems of the latest rows
	skip    []kernel.LaneSet // in each tile, the lanes too ill-conditioned to learn from
	rows    blas.Matrix[T]
	codes   *encode.Codes[T]

	pull, residual, shift []T
}

// NewTape returns a tape for up to a number of rows at a time. The coder's s is at
// most [kernel.MaxOrder], and its anchors' columns are a multiple of [kernel.Padding].
func NewTape[T kernel.Float](n *Nearest[T], rows int) *Tape[T] {
	s, dim := n.s, n.Anchors.Cols
	t := &Tape[T]{
		codes: &encode.Codes[T]{Width: s, Index: make([]int32, rows*s), Weight: make([]T, rows*s)},
		pull:  make([]T, s), residual: make([]T, dim), shift: make([]T, dim),
	}
	for first := 0; first < rows; first += kernel.Lanes[T]() {
		t.tiles, t.skip = append(t.tiles, newLanes(n.pairs, nil, s)), append(t.skip, 0)
	}
	t.Use(n)
	return t
}

// Use changes to another coder of the same shape.
func (t *Tape[T]) Use(n *Nearest[T]) {
	t.weigher = nearestWeigher[T]{found: encode.NewTile(n.index, n.s), precise: newSystem(n.Objective, n.s)}
	t.encoder = encode.NewTileEncoder(t.weigher.found, t.weigh)
	for _, tile := range t.tiles {
		tile.pairs, tile.laplacian = n.pairs, t.weigher.precise.laplacian
	}
}

func (t *Tape[T]) weigh(dst *encode.Codes[T], first int, tile blas.Matrix[T]) error {
	n := first / kernel.Lanes[T]()
	t.weigher.lanes = t.tiles[n]
	err := t.weigher.weigh(dst, first, tile)
	t.skip[n] = t.weigher.doubtful
	return err
}

// Encode returns the codes of the rows, which last until the next call.
func (t *Tape[T]) Encode(rows blas.Matrix[T]) (*encode.Codes[T], error) {
	t.rows = rows
	return t.codes, t.encoder.EncodeBatch(t.codes, rows)
}

// AddGradient takes g, the gradient of a loss with respect to the latest weights and
// laid out like them. It adds the gradients with respect to the rows and the anchors
// to matrices of their shapes. A row whose system needed float64 adds nothing.
//
// At the minimum of eq. 10, Vᵀ(Vγ − x) + 2λLγ is constant across the anchors. Let u
// solve the row's own system for the right-hand side g, with Σu = 0. Differentiating
// gives ∂loss/∂x = Vu and ∂loss/∂vₘ = uₘ·(x − Vγ) − γₘ·Vu.
func (t *Tape[T]) AddGradient(ofRows, ofAnchors blas.Matrix[T], g []T) {
	anchors, s, lanes := t.weigher.precise.Anchors, t.codes.Width, kernel.Lanes[T]()
	for first := 0; first < t.rows.Rows; first += lanes {
		tile, rows := t.tiles[first/lanes], min(lanes, t.rows.Rows-first)
		tile.respond(g[first*s : (first+rows)*s])
		for l := range (kernel.FirstLanes(rows) &^ t.skip[first/lanes]).All {
			index, weight := t.codes.Row(first + l)
			tile.response(t.pull, l)
			clear(t.shift)
			kernel.AddRows(t.shift, t.pull, anchors.Data, anchors.Stride, index)
			x, ofX := t.rows.Row(first+l), ofRows.Row(first+l)
			for j, v := range t.shift {
				ofX[j], t.shift[j], t.residual[j] = ofX[j]+v, -v, -x[j]
			}
			kernel.AddRows(t.residual, weight, anchors.Data, anchors.Stride, index) // Vγ − x
			for j := range t.pull {
				t.pull[j] = -t.pull[j]
			}
			kernel.SpreadRows(ofAnchors.Data, ofAnchors.Stride, index, t.pull, t.residual)
			kernel.SpreadRows(ofAnchors.Data, ofAnchors.Stride, index, weight, t.shift)
		}
	}
}
