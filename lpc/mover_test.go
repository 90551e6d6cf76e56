package lpc_test

import (
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/lpc"
)

func TestMoverGradient(t *testing.T) {
	rng := testkit.Rand(1)
	anchors, rows, g := testkit.Normal[float64](rng, 12, 4), testkit.Normal[float64](rng, 19, 4), testkit.Normal[float64](rng, 1, 19*5).Data
	for _, settings := range [][]lpc.Option{options(lpc.WithNearest(5)), options(lpc.WithNearest(5), lpc.WithFullDegrees())} {
		coder := testkit.Must(lpc.New(anchors, settings...))
		mover := testkit.Must(coder.NewMover(20))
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
		moved := testkit.Must(mover.Coder())
		testkit.Close(t, "codes", testkit.Must(mover.Encode(rows)).Weight[:len(g)], encode(moved, rows).Weight, 1e-9)
		testkit.Close(t, "original anchors", coder.Anchors().Data, anchors.Clone().Data, 0)
		if moved.Graph() != coder.Graph() || moved.Lambda() != coder.Lambda() {
			t.Error("the graph or λ changed")
		}
	}
}

func TestMoverSkipsSingularRows(t *testing.T) {
	mover := testkit.Must(testkit.Must(lpc.New(testkit.Matrix[float32](1, 0, 1, 2), lpc.WithLambda(0))).NewMover(1))
	testkit.Must(mover.Encode(testkit.Matrix[float32](1, 0.5)))
	got := blas.NewMatrix[float32](3, 1)
	mover.AddGradient(got, []float32{1, 2, 4})
	testkit.Close(t, "gradient", got.Data, []float32{0, 0, 0}, 0)

	if _, err := mover.Encode(testkit.Matrix[float32](1, math.NaN())); !errors.Is(err, lpc.ErrNotFinite) {
		t.Errorf("NaN: got %v", err)
	}
	if _, err := testkit.Must(lpc.New(got, lpc.WithAllAnchors())).NewMover(1); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("full LPC: got %v", err)
	}
}

func TestMoverAllocatesNothing(t *testing.T) {
	rows := testkit.Normal[float32](testkit.Rand(3), 70, 12)
	mover := testkit.Must(testkit.Must(lpc.New(rows.Slice(0, 30))).NewMover(rows.Rows))
	gradient := mover.Anchors().Clone()
	if allocs := testing.AllocsPerRun(3, func() { mover.AddGradient(gradient, testkit.Must(mover.Encode(rows)).Weight) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
