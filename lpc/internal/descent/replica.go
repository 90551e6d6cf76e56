package descent

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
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
	return embedder[T]{Run: r, x: blas.NewMatrix[T](r.batch, r.weights.linear.Rows), z: blas.NewMatrix[T](r.batch, r.stride)}
}

func (e *embedder[T]) embed(w weights[T], examples []int32) blas.Matrix[T] {
	in, z, x := e.inputs, e.z.Slice(0, len(examples)), e.x
	if e.config.Width == 0 {
		x = z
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

// A replica is one copy of the weights, with all that a goroutine needs to improve it.
type replica[T kernel.Float] struct {
	embedder[T]
	own, gradient, mean, square weights[T]
	taken                       int     // steps
	visits                      []int32 // in this round
	rng                         *rand.Rand
	tape                        *engine.Tape[T]

	outputs     []int32        // 0, 1, 2, …
	residual    []T            // a row's scores, and then the gradient with respect to them
	blend       []T            // Σγₘ·Wₘ + W₀ for a row
	outer       []T            // residual ⊗ z, which is the gradient with respect to that
	ofCodes     []T            // the gradient with respect to the batch's weights γ
	ofZ, xByRow blas.Matrix[T] // that with respect to z, and the transpose of x
}

func (r *Run[T]) newReplica(number uint64) *replica[T] {
	outputs := r.loss.Outputs()
	return &replica[T]{
		embedder: r.newEmbedder(), own: r.newWeights(), gradient: r.newWeights(), mean: r.newWeights(), square: r.newWeights(),
		visits: make([]int32, r.steps*r.batch), rng: rand.New(rand.NewPCG(r.config.Seed, 16+number)),
		outputs: engine.Sequence(outputs), residual: make([]T, outputs),
		blend: make([]T, outputs*r.stride), outer: make([]T, outputs*r.stride), ofCodes: make([]T, r.batch*r.config.Nearest),
		ofZ: blas.NewMatrix[T](r.batch, r.stride), xByRow: blas.NewMatrix[T](r.weights.linear.Rows, r.batch),
	}
}

// follow takes up the run's coder as it now is.
func (p *replica[T]) follow() {
	if p.tape == nil {
		p.tape = engine.NewTape(p.coder, p.batch)
	}
	p.tape.Use(p.coder)
}

// learn starts from the run's weights, and takes the steps of one round.
func (p *replica[T]) learn(pace float64) error {
	p.follow()
	copy(p.own.all, p.weights.all)
	for batch := range slices.Chunk(p.visits, p.batch) {
		if err := p.addGradient(batch); err != nil {
			return err
		}
		p.step(pace)
	}
	return nil
}

// score sets the scores of some examples under the run's average weights.
func (p *replica[T]) score(dst blas.Matrix[T], examples []int) error {
	p.follow()
	for lo := 0; lo < len(examples); lo += p.batch {
		batch := p.visits[:min(p.batch, len(examples)-lo)]
		for i := range batch {
			batch[i] = int32(examples[lo+i])
		}
		z := p.embed(p.average, batch)
		if err := p.tape.Encode(z); err != nil {
			return renumber(err, batch)
		}
		for i := range batch {
			index, code := p.tape.Code(i)
			p.scoreRow(dst.Row(lo+i), p.average.head.Data, z.Row(i), index, code)
		}
	}
	return nil
}

// scoreRow treats all the outputs at an anchor as one long row of the head.
func (p *replica[T]) scoreRow(dst, head, z []T, index []int32, code []T) {
	copy(p.blend, head[len(head)-len(p.blend):])
	kernel.AddRows(p.blend, code, head, len(p.blend), index)
	kernel.DotRows(dst, z, p.blend, p.stride)
}

// addGradient adds that of the loss on a batch to p.gradient.
func (p *replica[T]) addGradient(batch []int32) error {
	z := p.embed(p.own, batch)
	kernel.Axpy(z.Data, p.noise, p.deviates[p.rng.IntN(len(p.deviates)-len(z.Data)):][:len(z.Data)])
	p.pad(z)
	if err := p.tape.Encode(z); err != nil {
		return renumber(err, batch)
	}

	head, ofHead, span, s := p.own.head.Data, p.gradient.head.Data, len(p.blend), p.config.Nearest
	clear(p.ofZ.Data)
	for i, example := range batch {
		index, code := p.tape.Code(i)
		p.scoreRow(p.residual, head, z.Row(i), index, code)
		p.loss.Gradient(p.residual, int(example))
		kernel.AddRows(p.ofZ.Row(i), p.residual, p.blend, p.stride, p.outputs)
		clear(p.outer)
		kernel.SpreadRows(p.outer, p.stride, p.outputs, p.residual, z.Row(i))
		kernel.DotPicked(p.ofCodes[i*s:][:s], p.outer, head, span, index)
		kernel.SpreadRows(ofHead, span, index, code, p.outer)
		kernel.Axpy(ofHead[len(ofHead)-span:], 1, p.outer)
	}
	p.tape.AddGradient(p.ofZ, p.gradient.anchors, p.ofCodes)
	if p.config.Width == 0 {
		return nil
	}

	for i, example := range batch {
		clear(p.ofZ.Row(i)[p.width:])
		special.SpreadBetween(p.gradient.curves.Data, p.ofZ.Row(i), p.inputs.placesOf(int(example)))
	}
	x := p.xByRow
	kernel.Transpose(x.Data, x.Stride, p.x.Data, p.x.Stride, z.Rows, x.Rows)
	kernel.MulMatrix(p.gradient.linear.Data, p.stride, x.Data, x.Stride, p.ofZ.Data, p.stride, x.Rows, p.stride, z.Rows, 1, true)
	return nil
}

// step moves all but the anchors down the gradient, and clears that.
func (p *replica[T]) step(pace float64) {
	p.taken++
	// The first averages are plain means, which need no correction for their start at 0.
	fast, slow := T(max(0.1, 1/float64(p.taken))), T(max(0.01, 1/float64(p.taken)))
	lo := 0
	move := func(rows int, rate, decay float64) {
		hi := lo + rows*p.stride
		special.Adam(p.own.all[lo:hi], p.gradient.all[lo:hi], p.mean.all[lo:hi], p.square.all[lo:hi], T(pace*rate), T(1-pace*rate*decay), fast, slow)
		lo = hi
	}
	rate := headRate * min(1, math.Sqrt(64/float64(p.stride)))
	move(p.own.linear.Rows, p.linearRate(), metricDecay)
	for _, l := range p.inputs.levels {
		move(l.points, l.rate(), metricDecay*l.fineness())
	}
	move(p.own.head.Rows-len(p.outputs), rate, headDecay)
	move(len(p.outputs), rate*p.config.Shared, 0)
}

// renumber restates an error about a row of a batch in terms of the examples.
func renumber(err error, batch []int32) error {
	if e, ok := errors.AsType[*check.RowError](err); ok {
		e.Row, e.Col = int(batch[e.Row]), -1
	}
	return err
}
