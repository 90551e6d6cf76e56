package descent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
)

// A Config says what a [Run] learns, and how.
type Config[T kernel.Float] struct {
	// Width is the number of coordinates of z. If it is 0, z is the row itself.
	Width            int
	Anchors, Nearest int
	// Noise is added to z at every visit, as the regulariser. With a metric it is the
	// deviation of each coordinate. Without, it is the length, in anchor spacings.
	Noise float64
	// Sparsity scales the penalty on each column's part of the metric.
	Sparsity float64
	// Shared scales the steps of W₀.
	Shared float64
	// Start, if not nil, gives the anchors, and a graph and λ that stay as they are.
	Start *lpc.LPC[T]
	Seed  uint64
}

// The learning rates of AdamW, for rows of unit variance, and its weight decays.
const (
	linearRate, curveRate, headRate, anchorRate = 0.03, 0.02, 0.02, 0.08
	nearIdentityRate                            = 0.003
	metricDecay, headDecay                      = 0.01, 0.02
)

// Wide is the least number of coordinates at which z counts as wide, as that of images is.
const Wide = 32

// A Run is one model being learnt. It works in rounds of local SGD. In each, a few shards take
// some steps on their own copies of the weights, under anchors that stand still. Then the copies are
// averaged, the anchors take one step, and their coder is built anew.
type Run[T kernel.Float] struct {
	config Config[T]
	inputs *Inputs[T]
	loss   Loss[T]
	width  int // of z
	stride int // of z with zeros, and a 1 in the last place

	weights   weights[T]
	average   weights[T] // of the recent rounds, which is steadier
	moments   [2][]T     // of the anchors' gradient
	graph     *lpc.Graph
	objective engine.Objective[T] // on that graph
	coder     *engine.LPCS[T]
	shards    []*shard[T]
	noise     T
	deviates  []T // a batch's noise is a random stretch of these

	rng          *rand.Rand
	examples     int     // that are learnt from
	order        []int32 // of the visits in an epoch
	next         int     // in that order
	batch, steps int     // rows in a step, and steps of a shard in a round
	rounds       int
	annealed     bool
}

// weights are views of one slice, in which every row is as long as a padded z.
type weights[T kernel.Float] struct {
	all            []T
	linear, curves blas.Matrix[T]
	head           blas.Matrix[T] // for each anchor, and then for W₀, a row for each output
	anchors        blas.Matrix[T]
}

func (r *Run[T]) newWeights() weights[T] {
	inputs := r.inputs.values.Cols
	if r.config.Width == 0 {
		inputs = 0
	}
	curves := inputs + r.inputs.points
	head := curves + (r.config.Anchors+1)*r.loss.outputs
	all := blas.NewMatrix[T](head+r.config.Anchors, r.stride)
	return weights[T]{
		all.Data, all.Slice(0, inputs), all.Slice(inputs, curves), all.Slice(curves, head), all.Slice(head, all.Rows),
	}
}

const (
	manyExamples, largeHead  = 2500, 1 << 17 // either is worth a larger batch; the second counts weights
	noiseStarts              = 1 << 14       // the places at which a batch's noise may start
	shardExamples, maxShards = 25000, 8      // more examples keep more shards busy, and those come in pairs
)

// NewRun returns a run that will learn from the given examples.
func NewRun[T kernel.Float](
	ctx context.Context, in *Inputs[T], loss Loss[T], examples []int, c Config[T],
) (*Run[T], error) {
	r := &Run[T]{config: c, inputs: in, loss: loss, width: cmp.Or(c.Width, in.values.Cols)}
	r.rng = rand.New(rand.NewPCG(c.Seed, 1))
	r.stride = (r.width + simd.Padding) &^ (simd.Padding - 1)
	r.batch = 64
	if len(examples) >= manyExamples || c.Anchors*loss.outputs*r.stride > largeHead {
		r.batch = 128
	}
	if c.Start != nil { // the epochs are given, so few rows must make enough steps
		r.batch = min(r.batch, 16*(1+len(examples)/1024))
	}
	r.steps = max(2, 4*c.Anchors/r.batch)
	r.deviates = make([]T, noiseStarts+r.batch*r.stride)
	for i := range r.deviates {
		r.deviates[i] = T(r.rng.NormFloat64())
	}
	r.Use(examples)

	r.weights = r.newWeights()
	r.initMetric()
	r.initWords()
	anchors, err := r.initAnchors(ctx)
	if err != nil {
		return nil, err
	}
	r.config.Anchors, r.config.Nearest = anchors.Rows, min(c.Nearest, anchors.Rows) // the rows may be too few
	metric := r.weights
	r.weights, r.average = r.newWeights(), r.newWeights()
	copy(r.weights.linear.Data, metric.linear.Data)
	copy(r.weights.curves.Data, metric.curves.Data)
	copy(r.weights.anchors.Data, anchors.Data)
	r.moments = [2][]T{make([]T, len(anchors.Data)), make([]T, len(anchors.Data))}
	for i := range min(max(2, len(examples)/shardExamples), maxShards) &^ 1 {
		r.shards = append(r.shards, r.newShard(uint64(i)))
	}

	if c.Start == nil {
		r.graph, r.objective, err = buildGraph(ctx, anchors)
	} else {
		r.graph = c.Start.Graph()
		r.objective = objectiveOn[T](r.graph, c.Start.Lambda()*in.sqFactor(), c.Start.FullDegrees())
	}
	r.noise = T(c.Noise)
	if c.Width == 0 && err == nil {
		sqSpacing := r.graph.Bandwidth()
		if c.Start != nil {
			sqSpacing *= in.sqFactor()
		}
		r.noise *= T(math.Sqrt(min(sqSpacing/float64(r.width), 4)))
	}
	return r, err
}

func (in *Inputs[T]) sqFactor() float64 { return float64(in.factor) * float64(in.factor) }

// nearIdentity reports whether the metric is a wide one that keeps every column. Such rows, as
// of images, have a good distance already, which the metric should change only a little.
func (r *Run[T]) nearIdentity() bool {
	return r.inputs.curves == nil && r.width >= max(Wide, r.inputs.values.Cols)
}

// initMetric gives each column a coordinate of its own if there are enough, and
// otherwise a random direction.
func (r *Run[T]) initMetric() {
	linear, size := r.weights.linear, 0.5
	if r.nearIdentity() {
		size = 1
	}
	for j := range linear.Rows {
		for k := range r.width {
			switch {
			case linear.Rows > r.width:
				linear.Row(j)[k] = T(size * r.rng.NormFloat64() / math.Sqrt(float64(linear.Rows)))
			case j == k:
				linear.Row(j)[k] = T(size)
			case k >= linear.Rows:
				linear.Row(j)[k] = T(0.1 * r.rng.NormFloat64())
			}
		}
	}
}

// initAnchors returns the given anchors in the space of z, or else centres of a sample.
func (r *Run[T]) initAnchors(ctx context.Context) (blas.Matrix[T], error) {
	if r.config.Start != nil {
		anchors := blas.NewMatrix[T](r.config.Anchors, r.stride)
		for i := range anchors.Rows {
			r.inputs.normalize(anchors.Row(i), r.config.Start.Anchors().Row(i))
			anchors.Row(i)[r.stride-1] = 1
		}
		return anchors, nil
	}
	const rowsPerAnchor = 16
	sample, e := blas.NewMatrix[T](min(len(r.order), rowsPerAnchor*r.config.Anchors), r.stride), r.newEmbedder()
	for lo := 0; lo < sample.Rows; lo += r.batch {
		copy(sample.Data[lo*r.stride:], e.embed(r.weights, r.order[lo:min(lo+r.batch, sample.Rows)]).Data)
	}
	return kmeans.Fit(ctx, sample, r.config.Anchors, kmeans.Options{Seed: r.config.Seed, Iterations: 3, Workers: 1})
}

// buildGraph returns a new graph on the anchors, and the objective on it.
func buildGraph[T kernel.Float](ctx context.Context, anchors blas.Matrix[T]) (*lpc.Graph, engine.Objective[T], error) {
	g, err := lpc.HeatGraph(ctx, anchors, 1)
	if err != nil {
		return nil, engine.Objective[T]{}, err
	}
	const lambda = 0.3 // in bandwidths
	return g, objectiveOn[T](g, lambda*g.Bandwidth(), true), nil
}

func objectiveOn[T kernel.Float](g *lpc.Graph, lambda float64, fullDegrees bool) engine.Objective[T] {
	return engine.Objective[T]{Links: engine.NewLinks(g.Len(), g.Edges()), Lambda: lambda, FullDegrees: fullDegrees}
}

// moveCoder makes the coder that of an objective on some anchors.
func (r *Run[T]) moveCoder(ctx context.Context, o engine.Objective[T], anchors blas.Matrix[T]) error {
	index, err := knn.NewFlat(anchors)
	switch {
	case err != nil:
		return fmt.Errorf("anchors: %w", err)
	case r.coder == nil:
		r.coder, err = engine.NewLPCS(ctx, o, index, r.config.Nearest)
		return err
	}
	return r.coder.Move(ctx, o, index)
}

// Use makes the run learn from the given examples from now on.
func (r *Run[T]) Use(examples []int) {
	r.examples, r.order = len(examples), r.order[:0]
	for _, example := range examples {
		for range r.loss.visits[example] {
			r.order = append(r.order, int32(example))
		}
	}
	r.shuffle()
}

func (r *Run[T]) shuffle() {
	r.next = 0
	sample.Shuffle(r.order, r.rng)
}
