package descent

import (
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/transform"
)

// A Result is what a run has learnt, in the terms of the public packages.
type Result[T kernel.Float] struct {
	Stages  []transform.Stage[T] // that take a row to z
	Anchors blas.Matrix[T]
	Nearest int
	Graph   *lpc.Graph
	Lambda  float64
	Head    blas.Matrix[T] // as llsvm.New takes it
}

// Result returns the model as it is.
func (r *Run[T]) Result() Result[T] {
	r.fillUnseen()
	width, in, dim, outputs := r.width, r.inputs, r.inputs.Dim, r.loss.outputs
	result := Result[T]{
		Anchors: blas.NewMatrix[T](r.config.Anchors, width),
		Head:    blas.NewMatrix[T](r.config.Anchors*outputs, width+1),
		Nearest: r.config.Nearest, Graph: r.graph, Lambda: r.objective.Lambda,
	}
	for m := range result.Anchors.Rows {
		copy(result.Anchors.Row(m), r.weights.anchors.Row(m))
	}
	for i := range result.Head.Rows {
		// Since Σγ = 1, adding W₀ to every anchor's weights is the same as adding it once.
		w, own, shared := result.Head.Row(i), r.weights.head.Row(i), r.weights.head.Row(result.Head.Rows+i%outputs)
		for k := range width {
			w[k] = own[k] + shared[k]
		}
		w[width] = own[r.stride-1] + shared[r.stride-1]
	}

	addStage := func(kind string, values blas.Matrix[T], dim int) {
		stage, ok := transform.Restore(kind, values, dim)
		if !ok {
			panic("descent: malformed stage " + kind)
		}
		result.Stages = append(result.Stages, stage)
	}
	switch {
	case in.curves != nil:
		addStage("curves", r.knots(), dim)
	case r.config.Width > 0:
		basis := blas.NewMatrix[T](width, dim)
		kernel.Transpose(basis.Data, dim, r.weights.linear.Data, r.stride, dim, width)
		kernel.Rescale(basis.Data, basis.Data, 0, in.factor)
		if in.basis.Rows == 0 {
			addStage("shift", blas.RowVector(in.origin), dim)
			addStage("project", basis, dim)
			break
		}
		both := blas.NewMatrix[T](width, in.basis.Cols)
		blas.Mul(both, basis, blas.Pack(in.basis))
		addStage("project", both, both.Cols)
	default:
		r.undoNormalizing(&result)
	}
	return result
}

// knots adds up the linear part and the levels of each curve at each of its knots. A
// row of the result is a column, a knot, and the vector there.
func (r *Run[T]) knots() blas.Matrix[T] {
	in, z, table := r.inputs, make([]T, r.stride), blas.NewMatrix[T](0, 2+r.width)
	for j, c := range in.curves {
		places := make([]uint32, c.levels)
		for k, knot := range c.knots {
			in.place(places, c, float64(k))
			kernel.Rescale(z, r.weights.linear.Row(j), 0, T(c.values[k]))
			special.AddBetween(z, r.weights.curves.Data, places)
			table.Data = append(append(table.Data, T(c.column), T(knot)), z[:r.width]...)
			table.Rows++
		}
	}
	return table
}

// undoNormalizing restates a result for the rows themselves, where z was (x − origin)·factor.
func (r *Run[T]) undoNormalizing(result *Result[T]) {
	in := r.inputs
	for m := range result.Anchors.Rows {
		kernel.Rescale(result.Anchors.Row(m), result.Anchors.Row(m), 0, 1/in.factor)
		kernel.Axpy(result.Anchors.Row(m), 1, in.origin)
	}
	for i := range result.Head.Rows {
		w := result.Head.Row(i)
		kernel.Rescale(w[:r.width], w[:r.width], 0, in.factor)
		w[r.width] -= kernel.Dot(w[:r.width], in.origin)
	}
	result.Lambda /= in.sqFactor()
	if r.config.Start == nil {
		if g, err := lpc.NewGraph(r.graph.Len(), r.graph.Edges(), r.graph.Bandwidth()/in.sqFactor()); err == nil {
			result.Graph = g // the bandwidth only describes the graph, so one out of range can stay as it was
		}
	}
}
