package descent

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// An embedder computes z for a batch.
type embedder[T kernel.Float] struct {
	*Run[T]
	x, z blas.Matrix[T]
}

func (r *Run[T]) newEmbedder() embedder[T] {
	return embedder[T]{r, blas.NewMatrix[T](r.batch, r.weights.linear.Rows), blas.NewMatrix[T](r.batch, r.stride)}
}

func (e *embedder[T]) embed(w weights[T], examples []int32) blas.Matrix[T] {
	in, z, x := e.inputs, e.z.Slice(0, len(examples)), e.x
	if e.config.Width == 0 {
		x = z
	}
	for _, example := range examples { // a large table is not in cache
		special.Prefetch(in.values.Row(int(example)))
		special.Prefetch(in.placesOf(int(example)))
	}
	for i, example := range examples {
		in.normalize(x.Row(i), in.values.Row(int(example)))
	}
	if e.config.Width > 0 {
		kernel.MulMatrix(z.Data, z.Stride, x.Data, x.Stride, w.linear.Data, e.stride, z.Rows, z.Cols, x.Cols, 1, false)
	}
	for i, example := range examples {
		special.AddBetween(z.Row(i), w.curves.Data, in.placesOf(int(example)))
	}
	e.pad(z)
	return z
}

// A shard learns from one share of a round's examples, with its own copy of the weights.
type shard[T kernel.Float] struct {
	embedder[T]
	local, gradient weights[T]
	mean, square    weights[T] // Adam's moments
	stepsTaken      int
	visits          []int32 // in this round
	rng             *rand.Rand
	tape            *engine.Tape[T]

	outputs      []int32 // 0, 1, 2, …
	residual     []T     // a row's scores, and then the gradient with respect to them
	combined     []T     // Σγₘ·Wₘ + W₀ for a row
	outer        []T     // residual ⊗ z, which is the gradient with respect to that
	codeGradient []T     // the gradient with respect to the batch's weights γ
	zGradient    blas.Matrix[T]
	xTransposed  blas.Matrix[T]
}

func (r *Run[T]) newShard(number uint64) *shard[T] {
	outputs := r.loss.outputs
	return &shard[T]{
		embedder: r.newEmbedder(), local: r.newWeights(), gradient: r.newWeights(),
		mean: r.newWeights(), square: r.newWeights(),
		visits: make([]int32, r.steps*r.batch), rng: rand.New(rand.NewPCG(r.config.Seed, 16+number)),
		outputs: sample.All[int32](outputs), residual: make([]T, outputs),
		combined: make([]T, outputs*r.stride), outer: make([]T, outputs*r.stride),
		codeGradient: make([]T, r.batch*r.config.Nearest), zGradient: blas.NewMatrix[T](r.batch, r.stride),
		xTransposed: blas.NewMatrix[T](r.weights.linear.Rows, r.batch),
	}
}

// syncCoder makes the tape use the run's coder as it now is.
func (s *shard[T]) syncCoder() {
	if s.tape == nil {
		s.tape = engine.NewTape(s.coder, s.batch)
	}
	s.tape.Use(s.coder)
}

// learn starts from the run's weights, and takes the steps of one round.
func (s *shard[T]) learn(scale float64) error {
	s.syncCoder()
	copy(s.local.all, s.weights.all)
	for batch := range slices.Chunk(s.visits, s.batch) {
		if err := s.addGradient(batch); err != nil {
			return err
		}
		s.step(scale)
	}
	return nil
}

// score sets the scores of some examples under the run's average weights.
func (s *shard[T]) score(dst blas.Matrix[T], examples []int) error {
	s.syncCoder()
	for lo := 0; lo < len(examples); lo += s.batch {
		batch := s.visits[:min(s.batch, len(examples)-lo)]
		for i := range batch {
			batch[i] = int32(examples[lo+i])
		}
		z := s.embed(s.average, batch)
		if err := s.tape.Encode(z); err != nil {
			return renumber(err, batch)
		}
		for i := range batch {
			index, code := s.tape.Code(i)
			s.scoreRow(dst.Row(lo+i), s.average.head.Data, z.Row(i), index, code)
		}
	}
	return nil
}

// scoreRow treats all the outputs at an anchor as one long row of the head.
func (s *shard[T]) scoreRow(dst, head, z []T, index []int32, code []T) {
	copy(s.combined, head[len(head)-len(s.combined):])
	kernel.AddRows(s.combined, code, head, len(s.combined), index)
	kernel.DotRows(dst, z, s.combined, s.stride)
}

// addGradient adds that of the loss on a batch to s.gradient.
func (s *shard[T]) addGradient(batch []int32) error {
	z := s.embed(s.local, batch)
	kernel.Axpy(z.Data, s.noise, s.deviates[s.rng.IntN(len(s.deviates)-len(z.Data)):][:len(z.Data)])
	s.pad(z)
	if err := s.tape.Encode(z); err != nil {
		return renumber(err, batch)
	}

	head, headGradient, span, nearest := s.local.head.Data, s.gradient.head.Data, len(s.combined), s.config.Nearest
	clear(s.zGradient.Data)
	for i, example := range batch {
		index, code := s.tape.Code(i)
		s.scoreRow(s.residual, head, z.Row(i), index, code)
		s.loss.gradient(s.residual, int(example))
		kernel.AddRows(s.zGradient.Row(i), s.residual, s.combined, s.stride, s.outputs)
		clear(s.outer)
		kernel.SpreadRows(s.outer, s.stride, s.outputs, s.residual, z.Row(i))
		kernel.DotPicked(s.codeGradient[i*nearest:][:nearest], s.outer, head, span, index)
		kernel.SpreadRows(headGradient, span, index, code, s.outer)
		kernel.Axpy(headGradient[len(headGradient)-span:], 1, s.outer)
	}
	s.tape.AddGradient(s.zGradient, s.gradient.anchors, s.codeGradient)
	if s.config.Width == 0 {
		return nil
	}

	for i, example := range batch {
		clear(s.zGradient.Row(i)[s.width:])
		special.SpreadBetween(s.gradient.curves.Data, s.zGradient.Row(i), s.inputs.placesOf(int(example)))
	}
	x, dz, dA := s.xTransposed, s.zGradient.Data, s.gradient.linear.Data
	kernel.Transpose(x.Data, x.Stride, s.x.Data, s.x.Stride, z.Rows, x.Rows)
	kernel.MulMatrix(dA, s.stride, x.Data, x.Stride, dz, s.stride, x.Rows, s.stride, z.Rows, 1, true)
	return nil
}

// step moves all but the anchors down the gradient, and clears that.
func (s *shard[T]) step(scale float64) {
	s.stepsTaken++
	// The first averages are plain means, which need no correction for their start at 0.
	const beta1, beta2 = 0.9, 0.99
	newest := 1 / float64(s.stepsTaken)
	meanRate, squareRate := T(max(1-beta1, newest)), T(max(1-beta2, newest))
	lo := 0
	move := func(rows int, rate, decay float64) {
		hi := lo + rows*s.stride
		special.Adam(s.local.all[lo:hi], s.gradient.all[lo:hi], s.mean.all[lo:hi], s.square.all[lo:hi],
			T(scale*rate), T(1-scale*rate*decay), meanRate, squareRate)
		lo = hi
	}
	rate := headRate * min(1, math.Sqrt(2*Wide/float64(s.stride))) // the steps of many coordinates add up in a score
	move(s.local.linear.Rows, s.linearRate(), metricDecay)
	for _, l := range s.inputs.levels {
		move(l.points, l.rate(), metricDecay*l.fineness())
	}
	move(s.local.head.Rows-len(s.outputs), rate, headDecay)
	move(len(s.outputs), rate*s.config.Shared, 0)
}

// renumber restates an error about a row of a batch in terms of the examples.
func renumber(err error, batch []int32) error {
	if e, ok := errors.AsType[*check.RowError](err); ok {
		e.Row, e.Col = int(batch[e.Row]), -1
	}
	return err
}
