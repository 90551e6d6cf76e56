package engine_test

import (
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/engine"
	"github.com/localcode/localcode/testkit"
)

// newTape returns a tape with a coder's graph and λ, on anchors that may differ from the coder's.
func newTape[T kernel.Float](t *testing.T, c *lpc.LPC[T], anchors blas.Matrix[T], rows int) *engine.Tape[T] {
	o := engine.Objective[T]{Links: engine.NewLinks(c.Graph().Len(), c.Graph().Edges()), Lambda: c.Lambda(), FullDegrees: c.FullDegrees()}
	return engine.NewTape(testkit.Must(engine.NewLPCS(t.Context(), o, testkit.Must(knn.NewFlat(anchors)), c.Width())), rows)
}

// weightsOf returns the weights that a tape gives the rows, one row after another.
func weightsOf[T kernel.Float](t *testing.T, tape *engine.Tape[T], rows blas.Matrix[T]) (weights []T) {
	testkit.NoError(t, tape.Encode(rows))
	for i := range rows.Rows {
		_, weight := tape.Code(i)
		weights = append(weights, weight...)
	}
	return weights
}

func TestTapeGradient(t *testing.T) {
	rng := testkit.Rand(1)
	anchors, rows, g := testkit.Normal[float64](rng, 12, 16).Clone(), testkit.Normal[float64](rng, 19, 16).Clone(), testkit.Normal[float64](rng, 1, 19*5).Data
	for _, settings := range [][]lpc.Option{{lpc.WithNearest(5)}, {lpc.WithNearest(5), lpc.WithFullDegrees()}} {
		coder := testkit.Must(lpc.New(anchors, settings...))
		loss := func() float64 {
			return kernel.Dot(g, weightsOf(t, newTape(t, coder, anchors, 20), rows))
		}

		tape, codes := newTape(t, coder, anchors, 20), coder.NewCodes(rows.Rows)
		testkit.NoError(t, coder.EncodeBatch(codes, rows))
		testkit.Close(t, "codes", weightsOf(t, tape, rows), codes.Weight, 1e-9)
		ofRows, ofAnchors := blas.NewMatrix[float64](19, 16), blas.NewMatrix[float64](12, 16)
		tape.AddGradient(ofRows, ofAnchors, g)
		testkit.Close(t, "gradient for the rows", ofRows.Data, testkit.Slopes(rows.Data, loss), 1e-6)
		testkit.Close(t, "gradient for the anchors", ofAnchors.Data, testkit.Slopes(anchors.Data, loss), 1e-6)
	}
}

func TestTapeSkipsSingularRows(t *testing.T) {
	line := testkit.Generate[float32](3, 16, func(i, _ int) float64 { return float64(i) })
	tape := newTape(t, testkit.Must(lpc.New(line, lpc.WithLambda(0))), line, 1)
	x := testkit.Generate[float32](1, 16, func(int, int) float64 { return 0.5 })
	testkit.NoError(t, tape.Encode(x))
	got := blas.NewMatrix[float32](4, 16)
	tape.AddGradient(got.Slice(0, 1), got.Slice(1, 4), []float32{1, 2, 4})
	testkit.Close(t, "gradient", got.Data, make([]float32, 4*16), 0)

	x.Data[3] = float32(math.NaN())
	if err := tape.Encode(x); !errors.Is(err, lpc.ErrNotFinite) {
		t.Errorf("NaN: got %v", err)
	}
}

func TestTapeAllocatesNothing(t *testing.T) {
	rows := testkit.Normal[float32](testkit.Rand(3), 70, 16)
	tape := newTape(t, testkit.Must(lpc.New(rows.Slice(0, 30))), rows.Slice(0, 30), rows.Rows)
	ofRows, ofAnchors := rows.Clone(), rows.Clone()
	g := weightsOf(t, tape, rows)
	allocs := testing.AllocsPerRun(3, func() {
		testkit.NoError(t, tape.Encode(rows))
		tape.AddGradient(ofRows, ofAnchors, g)
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
