package scheme

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/solve"
)

// leastPenalty is the smallest penalty on a weight that float64 can tell from
// none, relative to its squared distance. A smaller one is raised to it.
const leastPenalty = 1e-12

// An llc solves (Ψ + diag(penalty))γ̃ = 1 and divides by the sum. As for LPC-S,
// Ψᵢⱼ = (dᵢ + dⱼ − ‖vᵢ − vⱼ‖²)/2, so a row is read only for its distances. Its
// systems are too ill-conditioned for float32.
type llc struct {
	anchors blas.Matrix[float64]
	table   blas.Matrix[float64] // ‖vᵢ − vⱼ‖², unless the anchors are too many
	lambda  float64
}

// unpenalized returns the options of LLC with λ = 0: without its penalty, eq. 15 is eq. 10 without its own.
func unpenalized(anchors int, p Params) []lpc.Option {
	p.Graph, _ = lpc.NewGraph(anchors, nil, 1) // Check has seen the number of anchors
	if p.Nearest == 0 {
		return p.options(LPC)
	}
	return p.options(LPCS)
}

func newLLC[T kernel.Float](ctx context.Context, anchors blas.Matrix[T], p Params) (*engine.Coder[T], error) {
	c := &llc{anchors: blas.Convert[float64](anchors), lambda: *p.Lambda}
	if m := anchors.Rows; p.Nearest == 0 || m <= 1024 {
		c.table = blas.NewMatrix[float64](m, m)
		for i := range m {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			kernel.SqDistRows(c.table.Row(i), c.anchors.Row(i), c.anchors.Data, c.anchors.Stride)
		}
	}
	if p.Nearest == 0 {
		return exactLLC(c, anchors.Clone(), *p.Sigma), nil
	}
	index, err := knn.New(anchors, p.Nearest)
	if err != nil {
		return nil, err
	}
	return nearestLLC(c, index, p.Nearest), nil
}

// assemble fills the lower triangle of a with (Ψ + min(d)·11ᵀ)/scale, for the
// given anchors at squared distances d. The second term changes no code, and
// keeps the matrix definite for a row at the mean of its anchors.
func (c *llc) assemble(a []float64, index []int32, d []float64, scale float64) {
	n, lift := len(d), slices.Min(d)
	for i, anchor := range index {
		row := a[i*n:][:i+1]
		if c.table.Rows == 0 {
			for j, other := range index[:i+1] {
				row[j] = kernel.SqDist(c.anchors.Row(int(anchor)), c.anchors.Row(int(other)))
			}
		} else {
			table := c.table.Row(int(anchor))
			for j, other := range index[:i+1] {
				row[j] = table[other]
			}
		}
		kernel.Axpy(row, -1, d[:i+1])
		kernel.Rescale(row, row, d[i]+2*lift, -0.5/scale)
	}
}

// assembleDirect is assemble on all the anchors, from their offsets to the row x.
// It costs M²D, but errs by a fraction of √(dᵢdⱼ) where assemble errs by one of dᵢ + dⱼ.
func (c *llc) assembleDirect(a blas.Matrix[float64], x, d []float64, scale float64, offsets blas.Matrix[float64]) {
	offset := func(slot, anchor int) []float64 { return floats.SubTo(offsets.Row(slot), c.anchors.Row(anchor), x) }
	lift := slices.Min(d)
	for i := range d {
		u := offset(0, i)
		for j := range i + 1 {
			a.Row(i)[j] = (kernel.Dot(u, offset(1, j)) + lift) / scale
		}
	}
}

func exactLLC[T kernel.Float](c *llc, anchors blas.Matrix[T], sigma float64) *engine.Coder[T] {
	m, all, resolution := anchors.Rows, sample.All[int32](anchors.Rows), leastPenalty*float64(anchors.Rows)
	return &engine.Coder[T]{Anchors: anchors, NewEncoder: func() engine.Encoder[T] {
		exact, a, code := engine.NewRow64[T](c.anchors), blas.NewMatrix[float64](m, m), make([]float64, m)
		offsets, work := blas.NewMatrix[float64](2, anchors.Cols), solve.NewWorkspace[float64](m)
		return engine.ByRow[T]{Row: exact, Code: func() ([]float64, error) {
			d := exact.SqDists()
			least, scale := slices.Min(d), max(floats.Max(d), 1e-290)
			// The penalties λ·exp(2d/σ²) overflow readily. Once the least of them
			// drowns Ψ only their ratios matter, and a ratio of e²⁰⁰ means no weight.
			floor := min(math.Log(c.lambda)-math.Log(scale)+2*least/sigma/sigma, 100)
			if math.Exp(floor) >= resolution { // every penalty outweighs the error of the farthest distance
				c.assemble(a.Data, all, d, scale)
			} else {
				c.assembleDirect(a, exact.X, d, scale, offsets)
			}
			for j, dj := range d {
				a.Row(j)[j] += max(math.Exp(min(floor+2*(dj-least)/sigma/sigma, 300)), resolution*dj/scale, 1e-290)
				code[j] = 1
			}
			if work.Cholesky(context.Background(), a) == nil {
				solve.CholeskySolve(code, a)
			} else {
				code[0] = math.NaN() // which Narrow refuses
			}
			floats.Scale(1/fp.Sum(code), code)
			return code, nil
		}}
	}}
}

func nearestLLC[T kernel.Float](c *llc, anchors knn.Index[T], s int) *engine.Coder[T] {
	return &engine.Coder[T]{Anchors: anchors.Points(), Nearest: s, NewEncoder: func() engine.Encoder[T] {
		together := kernel.Lanes[float64]()
		if s > simd.MaxFactorOrder {
			together = 1
		}
		batch, status := solve.NewBatch[float64](s), make([]solve.Status, together)
		a, codes := blas.NewMatrix[float64](together, s*s), blas.NewMatrix[float64](together, s)
		x, d := make([]float64, c.anchors.Cols), make([]float64, s)
		search := engine.NewSearch(anchors, s)
		return engine.NewNearestEncoder(search, func(index []int32, weight []T, tile blas.Matrix[T]) error {
			for lo := 0; lo < tile.Rows; lo += together {
				n := min(together, tile.Rows-lo)
				for l := range n {
					near := index[(lo+l)*s:][:s]
					engine.Widen(x, tile.Row(lo+l))
					for j, anchor := range near {
						d[j] = kernel.SqDist(x, c.anchors.Row(int(anchor)))
					}
					c.assemble(a.Row(l), near, d, max(fp.Sum(d), 1e-290))
					for j := range s {
						a.Row(l)[j*s+j] += max(c.lambda, leastPenalty*float64(s))
						codes.Row(l)[j] = 1
					}
				}
				// A system that fails has NaNs for its code, which Narrow refuses.
				batch.Solve(codes.Slice(0, n), status[:n], a.Slice(0, n), codes.Slice(0, n))
				for l := range n {
					floats.Scale(1/fp.Sum(codes.Row(l)), codes.Row(l))
					if err := engine.Narrow(weight[(lo+l)*s:], codes.Row(l), lo+l); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}}
}
