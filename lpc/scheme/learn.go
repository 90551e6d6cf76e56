package scheme

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/solve"
)

// LearnOptions tune [LearnAnchors]. The zero value gives the defaults.
type LearnOptions struct {
	// Iterations limits the alternations. The default is 10.
	Iterations int
	// Workers is the number of goroutines that encode, GOMAXPROCS by default.
	Workers int
	// Progress, if not nil, is called after each alternation.
	Progress func(done, total int)
}

// Learnable reports whether [LearnAnchors] takes the scheme.
func (n Name) Learnable() bool { return n == LPCS || n == LPC || n == LLC || n == LCC }

// LearnAnchors minimises the mean of the scheme's objective (eq. 10, 15 or 16)
// over the anchors as well as the codes, by alternating between them. The
// parameters, and any graph, stay as they are. It returns the new coder, and
// the objective at the start and after each alternation.
//
// The objective never rises. For LPC and LCC that follows from the method. But
// moving anchors can change which are nearest, and LLC's penalty is not
// quadratic in them, so a step that does not help is halved, up to three
// times, and learning ends when none does.
func LearnAnchors[T kernel.Float](
	ctx context.Context, coder *Coder[T], rows blas.Matrix[T], opt LearnOptions,
) (learnt *Coder[T], objective []float64, err error) {
	switch m := coder.Anchors().Rows; {
	case !coder.name.Learnable():
		return nil, nil, fmt.Errorf("%w: anchors can be learnt for lpcs, lpc, llc and lcc, but not %s",
			lpc.ErrSetting, coder.name)
	case m > lpc.MaxWidth:
		return nil, nil, check.Setting("the number of anchors", m, "at most %d to learn them", lpc.MaxWidth)
	}
	if err := cmp.Or(check.AtLeast("Iterations", opt.Iterations, 0), check.Points(rows)); err != nil {
		return nil, nil, err
	}
	current, err := newQuadratic(ctx, coder, rows, opt.Workers)
	if err != nil {
		return nil, nil, err
	}
	if math.IsInf(current.objective, 0) {
		return nil, nil, fmt.Errorf("the objective is %w, because some row lies too far from every anchor; "+
			"for llc, raise sigma", lpc.ErrRange)
	}
	objective = append(objective, current.objective)
	for total := cmp.Or(opt.Iterations, 10); len(objective) <= total; {
		next, err := current.improve(ctx, rows, opt.Workers)
		if err != nil {
			return nil, nil, err
		}
		if next == nil {
			break
		}
		current, objective = next, append(objective, next.objective)
		if opt.Progress != nil {
			opt.Progress(len(objective)-1, total)
		}
	}
	return current.coder, objective, nil
}

// A quadratic is the objective as a function of the anchors, with the codes
// fixed. Its minimum lies a step S away, where normal·S = descent.
type quadratic[T kernel.Float] struct {
	coder           *Coder[T]
	objective       float64
	normal, descent blas.Matrix[float64]
}

// newQuadratic encodes the rows, and sums the normal equations.
// Where the penalty on a row grows with dₘ at the rate wₘ, the row adds γγᵀ + diag(w)
// to the normal matrix, and γₘ(x − Vγ) + wₘ(x − vₘ) to row m of the descent.
func newQuadratic[T kernel.Float](
	ctx context.Context, coder *Coder[T], rows blas.Matrix[T], workers int,
) (*quadratic[T], error) {
	m := coder.Anchors().Rows
	q := &quadratic[T]{coder, 0, blas.NewMatrix[float64](m, m), blas.NewMatrix[float64](m, rows.Cols)}
	rates := make([]float64, coder.Width())
	var laplacian *engine.Laplacian
	if p := coder.params; p.Graph != nil {
		laplacian = engine.NewLaplacian(p.links(), p.FullDegrees, coder.Width())
	}
	err := eachCode(ctx, coder, rows, workers, func(c *codedRow) {
		q.objective += coder.objective(c, laplacian, rates) / float64(rows.Rows)
		for j, anchor := range c.index {
			weight, normal, descent := c.weight[j], q.normal.Row(int(anchor)), q.descent.Row(int(anchor))
			if weight == 0 {
				continue
			}
			for k, other := range c.index {
				normal[other] += weight * c.weight[k]
			}
			normal[anchor] += rates[j]
			kernel.Axpy(descent, weight+rates[j], c.x)
			kernel.Axpy(descent, -weight, c.decoded)
			kernel.Axpy(descent, -rates[j], c.anchors.Row(int(anchor)))
		}
	})
	return q, err
}

// objective returns the scheme's objective for one row, and sets the rates at
// which its penalty grows with each squared distance.
func (c *Coder[T]) objective(row *codedRow, laplacian *engine.Laplacian, rates []float64) float64 {
	p, value := c.params, kernel.SqDist(row.x, row.decoded)
	if laplacian != nil {
		return value/2 + *p.Lambda*laplacian.Form(row.index, row.weight)
	}
	sqNorm := kernel.Dot(row.weight, row.weight)
	for j, weight := range row.weight {
		switch d := row.sqDist(j); {
		case c.name == LCC:
			rates[j] = *p.Lambda * math.Abs(weight)
			value += rates[j] * d
		case p.Nearest > 0:
			rates[j] = *p.Lambda * sqNorm
			value += rates[j] * d
		default:
			// A weight too small to matter may be rounding error, which the penalty would magnify.
			penalty, sqSigma := 0.0, *p.Sigma**p.Sigma
			if math.Abs(weight) > 1e-30 && *p.Lambda > 0 {
				penalty = *p.Lambda * weight * weight * math.Exp(2*d/sqSigma)
			}
			value, rates[j] = value+penalty, 2*penalty/sqSigma
		}
	}
	return value
}

// improve returns the quadratic at better anchors, or nil if it finds none.
func (q *quadratic[T]) improve(ctx context.Context, rows blas.Matrix[T], workers int) (*quadratic[T], error) {
	// A little damping holds still an anchor that no row uses.
	m := q.normal.Rows
	for i := range m {
		q.normal.Row(i)[i] = q.normal.Row(i)[i]*(1+1e-6) + 1e-9
	}
	if !solve.Cholesky(q.normal) {
		return nil, nil
	}
	step, columns := q.descent, make([]float64, len(q.descent.Data))
	kernel.Transpose(columns, m, step.Data, step.Stride, m, step.Cols)
	for column := range slices.Chunk(columns, m) {
		solve.CholeskySolve(column, q.normal)
	}
	kernel.Transpose(step.Data, step.Stride, columns, m, step.Cols, m)
	for length := 1.0; length > 0.1; length /= 2 {
		moved := blas.Convert[float64](q.coder.Anchors())
		kernel.Axpy(moved.Data, length, step.Data)
		coder, err := NewContext(ctx, q.coder.name, blas.Convert[T](moved), q.coder.params, workers)
		if err != nil {
			return nil, err
		}
		if next, err := newQuadratic(ctx, coder, rows, workers); err != nil || next.objective < q.objective {
			return next, err
		}
	}
	return nil, nil
}
