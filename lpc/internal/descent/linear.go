package descent

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/parallel"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
)

// A Linear minimises Σ loss + ridge/2·‖w‖² for a plain linear model, by L-BFGS. Its rows
// should be centred, and about 1 long. The biases have no penalty.
type Linear[T kernel.Float] struct {
	rows     blas.Matrix[T]
	loss     Loss[T]
	examples []int
	weights  []float64 // for each column, and then for the bias, one for each output
}

// biasInput is the constant that the biases multiply.
const biasInput = 0.5

// NewLinear returns a model of zeros for rows of dim columns.
func NewLinear[T kernel.Float](dim int, loss Loss[T]) *Linear[T] {
	return &Linear[T]{loss: loss, weights: make([]float64, (dim+1)*loss.outputs)}
}

// Use makes the model learn from the given examples among some rows from now on.
func (l *Linear[T]) Use(rows blas.Matrix[T], examples []int) { l.rows, l.examples = rows, examples }

// Fit improves the weights for a ridge, in at most a number of iterations.
func (l *Linear[T]) Fit(ctx context.Context, ridge float64, iterations, workers int) error {
	const memory = 8
	gradient, err := l.gradient(ctx, l.weights, ridge, workers)
	var steps, changes [][]float64 // of the weights and of the gradient
	for ; iterations > 0 && err == nil; iterations-- {
		step := direction(gradient, steps, changes, 1/(float64(len(l.examples))+ridge))
		slope := kernel.Dot(step, gradient)
		if -slope <= 1e-9*float64(len(l.examples))*min(ridge, 1) {
			break
		}
		// The loss is convex, so its slope at the end of a step tells if that went too far.
		moved, next := make([]float64, len(step)), gradient
		for range 20 {
			floats.AddTo(moved, l.weights, step)
			if next, err = l.gradient(ctx, moved, ridge, workers); err != nil {
				return err
			}
			after := kernel.Dot(step, next)
			if after <= -slope/2 {
				break
			}
			shorter := 0.1
			if fraction := slope / (slope - after); fraction > shorter {
				shorter = fraction
			}
			kernel.Rescale(step, step, 0, shorter)
			slope *= shorter
		}
		if !(kernel.Dot(next, next) < math.MaxFloat64) {
			break
		}
		if change := floats.SubTo(gradient, next, gradient); kernel.Dot(step, change) > 0 {
			oldest := max(0, len(steps)+1-memory)
			steps, changes = append(steps[oldest:], step), append(changes[oldest:], change)
		}
		l.weights, gradient = moved, next
	}
	return err
}

// direction returns the quasi-Newton step, by the two loops of Nocedal (1980). With
// no history it is the gradient times a first guess at the inverse curvature.
func direction(gradient []float64, steps, changes [][]float64, guess float64) []float64 {
	d, shares := make([]float64, len(gradient)), make([]float64, len(steps))
	kernel.Rescale(d, gradient, 0, -1)
	for i := range slices.Backward(steps) {
		shares[i] = kernel.Dot(steps[i], d) / kernel.Dot(steps[i], changes[i])
		kernel.Axpy(d, -shares[i], changes[i])
	}
	if last := len(steps) - 1; last >= 0 {
		guess = kernel.Dot(steps[last], changes[last]) / kernel.Dot(changes[last], changes[last])
	}
	kernel.Rescale(d, d, 0, guess)
	for i := range steps {
		kernel.Axpy(d, shares[i]-kernel.Dot(changes[i], d)/kernel.Dot(steps[i], changes[i]), steps[i])
	}
	return d
}

const (
	blockRows = 48 // that stay in cache between the two products
	shards    = 4  // fixed, so that the sums do not depend on the workers
)

// eachBlock gathers the examples in blocks, and passes on their rows and scores. It
// shares them among a fixed number of shards, each with its blocks in order.
func (l *Linear[T]) eachBlock(
	ctx context.Context, weights []float64, examples []int, workers int,
	use func(shard, first int, x, scores blas.Matrix[T]),
) error {
	w, outputs, size := blas.Convert[T](blas.RowVector(weights)).Data, l.loss.outputs, len(examples)/shards+1
	return parallel.For(ctx, len(examples), size, workers, func(lo, hi int) error {
		rows := min(blockRows, hi-lo, 1+(1<<17)/l.rows.Cols)
		x, scores := blas.NewMatrix[T](rows, l.rows.Cols+1), blas.NewMatrix[T](rows, outputs)
		for first := lo; first < hi && ctx.Err() == nil; first += rows {
			n := min(rows, hi-first)
			for i, example := range examples[first : first+n] {
				x.Row(i)[copy(x.Row(i), l.rows.Row(example))] = biasInput
			}
			kernel.MulMatrix(scores.Data, outputs, x.Data, x.Stride, w, outputs, n, outputs, x.Cols, 1, false)
			use(lo/size, first, x.Slice(0, n), scores.Slice(0, n))
		}
		return ctx.Err()
	})
}

func (l *Linear[T]) gradient(ctx context.Context, weights []float64, ridge float64, workers int) ([]float64, error) {
	outputs, cols := l.loss.outputs, l.rows.Cols+1
	sums, residuals := blas.NewMatrix[T](shards, outputs*cols), blas.NewMatrix[T](shards, outputs*blockRows)
	err := l.eachBlock(ctx, weights, l.examples, workers, func(shard, first int, x, scores blas.Matrix[T]) {
		byOutput := residuals.Row(shard)
		for i := range x.Rows {
			l.loss.gradient(scores.Row(i), l.examples[first+i])
			visits := T(l.loss.visits[l.examples[first+i]])
			for c, r := range scores.Row(i) {
				byOutput[c*blockRows+i] = r * visits
			}
		}
		kernel.MulMatrix(sums.Row(shard), cols, byOutput, blockRows, x.Data, x.Stride, outputs, cols, x.Rows, 1, true)
	})
	gradient := make([]float64, len(weights))
	kernel.Axpy(gradient[:len(weights)-outputs], ridge, weights[:len(weights)-outputs])
	for shard := range shards {
		for n, v := range sums.Row(shard) {
			gradient[n%cols*outputs+n/cols] += float64(v)
		}
	}
	return gradient, err
}

// Scores returns those of some examples.
func (l *Linear[T]) Scores(ctx context.Context, examples []int, workers int) (blas.Matrix[T], error) {
	all := blas.NewMatrix[T](len(examples), l.loss.outputs)
	return all, l.eachBlock(ctx, l.weights, examples, workers, func(_, first int, _, scores blas.Matrix[T]) {
		copy(all.Data[first*all.Stride:], scores.Data)
	})
}

// Result returns the model as one with a single anchor.
func (l *Linear[T]) Result() Result[T] {
	outputs, dim := l.loss.outputs, l.rows.Cols
	head := blas.NewMatrix[T](outputs, dim+1)
	for n, w := range l.weights {
		head.Row(n % outputs)[n/outputs] = T(w)
	}
	for c := range outputs {
		head.Row(c)[dim] *= biasInput
	}
	graph, _ := lpc.NewGraph(1, nil, 1) // which is valid
	return Result[T]{Anchors: blas.NewMatrix[T](1, dim), Nearest: 1, Graph: graph, Head: head}
}
