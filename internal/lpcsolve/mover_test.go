package lpcsolve_test

import (
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/lpcsolve"
	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/lpc"
)

func newMover[T kernel.Float](c *lpc.LPC[T], rows int) *lpcsolve.Mover[T] {
	links := lpcsolve.NewLinks(c.Graph().Len(), c.Graph().Edges())
	return testkit.Must(lpcsolve.NewMover(lpcsolve.Objective[T]{Anchors: c.Anchors(), Links: links, Lambda: c.Lambda(), FullDegrees: c.FullDegrees()}, c.Width(), rows))
}

func TestMoverGradient(t *testing.T) {
	rng := testkit.Rand(1)
	anchors, rows, g := testkit.Normal[float64](rng, 12, 4), testkit.Normal[float64](rng, 19, 4), testkit.Normal[float64](rng, 1, 19*5).Data
	for _, settings := range [][]lpc.Option{{lpc.WithNearest(5)}, {lpc.WithNearest(5), lpc.WithFullDegrees()}} {
		coder := testkit.Must(lpc.New(anchors, settings...))
		mover := newMover(coder, 20)
		loss := func() float64 { return kernel.Dot(g, testkit.Must(mover.Encode(rows)).Weight[:len(g)]) }

		const step = 1e-6
		var want []float64
		for i, v := range mover.Anchors().Data {
			mover.Anchors().Data[i] = v + step
			above := loss()
			mover.Anchors().Data[i] = v - step
			want = append(want, (above-loss())/(2*step))
			mover.Anchors().Data[i] = v
		}
		loss()
		got := blas.NewMatrix[float64](12, 4)
		mover.AddGradient(got, g)
		testkit.Close(t, "gradient", got.Data, want, 1e-6)

		// Moved anchors keep the graph and λ, and the original coder keeps its anchors.
		kernel.Axpy(mover.Anchors().Data, 0.3, got.Data)
		testkit.NoError(t, mover.Reindex())
		moved := testkit.Must(lpc.New(mover.Anchors(), append(settings, lpc.WithGraph(coder.Graph()), lpc.WithLambda(coder.Lambda()))...))
		codes := moved.NewCodes(rows.Rows)
		testkit.NoError(t, moved.EncodeBatch(codes, rows))
		testkit.Close(t, "codes", testkit.Must(mover.Encode(rows)).Weight[:len(g)], codes.Weight, 1e-9)
		testkit.Close(t, "original anchors", coder.Anchors().Data, anchors.Clone().Data, 0)
	}
}

func TestMoverSkipsSingularRows(t *testing.T) {
	mover := newMover(testkit.Must(lpc.New(testkit.Matrix[float32](1, 0, 1, 2), lpc.WithLambda(0))), 1)
	testkit.Must(mover.Encode(testkit.Matrix[float32](1, 0.5)))
	got := blas.NewMatrix[float32](3, 1)
	mover.AddGradient(got, []float32{1, 2, 4})
	testkit.Close(t, "gradient", got.Data, []float32{0, 0, 0}, 0)

	if _, err := mover.Encode(testkit.Matrix[float32](1, math.NaN())); !errors.Is(err, lpc.ErrNotFinite) {
		t.Errorf("NaN: got %v", err)
	}
}

func TestMoverAllocatesNothing(t *testing.T) {
	rows := testkit.Normal[float32](testkit.Rand(3), 70, 12)
	mover := newMover(testkit.Must(lpc.New(rows.Slice(0, 30))), rows.Rows)
	gradient := mover.Anchors().Clone()
	if allocs := testing.AllocsPerRun(3, func() { mover.AddGradient(gradient, testkit.Must(mover.Encode(rows)).Weight) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
