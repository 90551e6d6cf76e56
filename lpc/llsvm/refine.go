package llsvm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/encode"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/lpcsolve"
	"github.com/localcode/localcode/lpc"
)

// Refinement holds the settings of [Refine] alone.
type Refinement struct {
	// Epochs is the number of passes over the rows.
	Epochs int
	// Noise is the length of the random vector added to a row at each visit, as
	// a fraction of √t, the typical distance between neighbouring anchors. It is
	// the regulariser. Useful values lie between about 0.15 and 1.
	Noise float64
}

// The steps begin at these lengths and fall linearly to 0.
const (
	weightRate = 0.8  // for rows of unit length
	anchorRate = 0.03 // as a fraction of √t
)

// reindexPeriod is the number of steps between searches for where the anchors have gone.
const reindexPeriod = 8

// A loss replaces the scores of an example by the loss's gradient with respect to
// them. That is all that refinement knows of what it is learning.
type loss[T kernel.Float] func(scores []T, example int)

// Refine learns a classifier and moves the anchors to suit it, by stochastic
// gradient descent on the softmax loss. The graph and λ stay as they are. It
// needs LPC-S with s at most 64, and works on the calling goroutine.
//
// The new coder costs the same to use as the old. The shared term's strength
// scales the steps that w₀ takes.
func Refine[T kernel.Float](ctx context.Context, coder *lpc.LPC[T], ex Examples[T], how Refinement, opt Options) (*lpc.LPC[T], *Classifier[T], error) {
	if err := cmp.Or(opt.Check(), check.Within("epochs", how.Epochs, 1, 1e6), check.Within("noise", how.Noise, 0, 100), ex.check(coder.Dim(), opt.Classes)); err != nil {
		return nil, nil, err
	}
	n := ex.Rows.Rows
	r, err := newRefiner(coder, ex.Rows, softmaxLoss[T](ex.Labels, opt), min(max(n/32, 16), 128, n), opt)
	if err != nil {
		return nil, nil, err
	}
	r.noise = T(how.Noise * r.spacing / math.Sqrt(float64(ex.Rows.Cols)))

	order, batch := encode.Sequence(n), r.rows.Rows
	total := how.Epochs * (n / batch)
	for step := range total {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		place := step % (n / batch)
		if place == 0 {
			shuffle(order, r.rng)
		}
		if step%reindexPeriod == 0 {
			opt.report(step, total)
			err = r.mover.Reindex()
		}
		if err := cmp.Or(err, r.step(order[place*batch:][:batch], 1-float64(step)/float64(total))); err != nil {
			return nil, nil, err
		}
	}

	options := []lpc.Option{lpc.WithNearest(coder.Width()), lpc.WithGraph(coder.Graph()), lpc.WithLambda(coder.Lambda())}
	if coder.FullDegrees() {
		options = append(options, lpc.WithFullDegrees())
	}
	if coder, err = lpc.New(r.mover.Anchors(), options...); err != nil {
		return nil, nil, err
	}
	weights, anchors := r.blend.weights, coder.Anchors().Rows
	for i := range anchors * opt.Classes {
		kernel.Axpy(weights.Row(i), 1, weights.Row(anchors*opt.Classes+i%opt.Classes)) // since Σγ = 1
	}
	c, err := New(weights.Slice(0, anchors*opt.Classes), anchors, opt.Classes)
	return coder, c, err
}

// A refiner is the state of Refine.
type refiner[T kernel.Float] struct {
	Options
	examples        blas.Matrix[T]
	loss            loss[T]
	mover           *lpcsolve.Mover[T]
	blend           *blend[T] // its weights, with a shared block, are those being learnt
	radius, spacing float64
	rng             *rand.Rand
	deviates        []T // a row's noise is a random stretch of these
	noise           T

	rows, features blas.Matrix[T] // a batch: x, and (x/radius, bias)
	residuals      blas.Matrix[T] // ∂loss/∂F for each row and class
	codeGradient   []T
	anchorGradient blas.Matrix[T]
	weightGradient []T
	members        []int32 // the rows that use an anchor,
	shares, terms  []T     // their weights on it, and those times a residual

	weightSteps, anchorSteps stepper
}

func newRefiner[T kernel.Float](coder *lpc.LPC[T], examples blas.Matrix[T], loss loss[T], batch int, opt Options) (*refiner[T], error) {
	if coder.AllAnchors() || coder.Width() > kernel.MaxOrder {
		return nil, fmt.Errorf("%w: anchors can move only under LPC-S with s at most %d", lpc.ErrSetting, kernel.MaxOrder)
	}
	links := lpcsolve.NewLinks(coder.Graph().Len(), coder.Graph().Edges())
	mover, err := lpcsolve.NewMover(lpcsolve.Objective[T]{Anchors: coder.Anchors(), Links: links, Lambda: coder.Lambda(), FullDegrees: coder.FullDegrees()}, coder.Width(), batch)
	if err != nil {
		return nil, err
	}
	anchors, dim := coder.Anchors().Rows, examples.Cols
	weights := aligned[T]((anchors+1)*opt.Classes, dim+1)
	r := &refiner[T]{
		Options: opt, examples: examples, loss: loss, mover: mover,
		blend:  newBlend(weights, anchors, opt.Classes, batch, coder.Width()),
		radius: radius(examples), spacing: math.Sqrt(coder.Graph().Bandwidth()),
		rng:      rand.New(rand.NewPCG(opt.Seed, 1)),
		deviates: make([]T, 1<<14+dim),
		rows:     blas.NewMatrix[T](batch, dim), features: aligned[T](batch, dim+1),
		residuals:      blas.NewMatrix[T](batch, opt.Classes),
		codeGradient:   make([]T, batch*coder.Width()),
		anchorGradient: blas.NewMatrix[T](anchors, dim),
		weightGradient: make([]T, weights.Stride),
		members:        make([]int32, 0, batch), shares: make([]T, 0, batch), terms: make([]T, batch),
		weightSteps: newStepper(weights.Rows), anchorSteps: newStepper(anchors),
	}
	for i := range r.deviates {
		r.deviates[i] = T(r.rng.NormFloat64())
	}
	return r, nil
}

// step learns from one batch, with steps of the given fraction of their first length.
func (r *refiner[T]) step(batch []int32, decay float64) error {
	dim := r.rows.Cols
	for i, example := range batch {
		x, f := r.rows.Row(i), r.features.Row(i)
		copy(x, r.examples.Row(int(example)))
		kernel.Axpy(x, r.noise, r.deviates[r.rng.IntN(len(r.deviates)-dim):][:dim])
		kernel.Rescale(f[:dim], x, 0, T(1/r.radius))
		f[dim] = T(r.bias())
	}
	codes, err := r.mover.Encode(r.rows)
	if err != nil {
		return err
	}
	r.blend.score(r.residuals, r.rows, codes, 0)
	for i, example := range batch {
		residual := r.residuals.Row(i)
		r.loss(residual, int(example))
		kernel.DotRows(r.codeGradient[i*codes.Width:][:codes.Width], residual, r.blend.local.Data[i*codes.Width*r.Classes:], r.Classes)
	}
	r.moveWeights(codes, weightRate*decay)
	r.moveAnchors(anchorRate * decay * r.spacing)
	return nil
}

func (r *refiner[T]) moveWeights(codes *encode.Codes[T], rate float64) {
	r.weightSteps.advance()
	for _, anchor := range r.blend.used {
		r.members, r.shares = r.members[:0], r.shares[:0]
		for e := r.blend.last[anchor]; e != none; e = r.blend.prior[e] {
			r.members, r.shares = append(r.members, e/int32(codes.Width)), append(r.shares, codes.Weight[e])
		}
		r.moveBlock(int(anchor), rate)
	}
	if r.Shared > 0 {
		r.members, r.shares = r.members[:0], r.shares[:0]
		for i := range r.rows.Rows {
			r.members, r.shares = append(r.members, int32(i)), append(r.shares, 1)
		}
		r.moveBlock(r.blend.anchors, rate*r.Shared)
	}
}

// moveBlock steps every class's weights at one anchor, given its members.
func (r *refiner[T]) moveBlock(anchor int, rate float64) {
	g, dim, terms := r.weightGradient, r.rows.Cols, r.terms[:len(r.members)]
	for class := range r.Classes {
		for j, i := range r.members {
			terms[j] = r.shares[j] * r.residuals.Data[int(i)*r.Classes+class]
		}
		clear(g)
		kernel.AddRows(g, terms, r.features.Data, r.features.Stride, r.members)
		row := anchor*r.Classes + class
		size, w := -rate*r.weightSteps.scale(row, float64(kernel.Dot(g, g))), r.blend.weights.Row(row)
		kernel.Axpy(w[:dim], T(size/r.radius), g[:dim])
		w[dim] += T(size*r.bias()) * g[dim]
	}
}

func (r *refiner[T]) moveAnchors(rate float64) {
	r.anchorSteps.advance()
	r.mover.AddGradient(r.anchorGradient, r.codeGradient)
	for _, anchor := range r.blend.used {
		g := r.anchorGradient.Row(int(anchor))
		kernel.Rescale(g, g, 0, T(r.spacing)) // so that its square is in range at any scale
		kernel.Axpy(r.mover.Anchors().Row(int(anchor)), T(-rate*r.anchorSteps.scale(int(anchor), float64(kernel.Dot(g, g)))), g)
		clear(g)
	}
}
