package lpc_test

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// The table of pairs ends with a blank, at the place of the first anchor that it lacks.
func TestRowBesideTheFirstUntabledAnchor(t *testing.T) {
	const tabled = 2048
	rng := testkit.Rand(1)
	anchors, rows := testkit.Normal[float64](rng, tabled+1, 6), testkit.Normal[float64](rng, simd.MaxLanes, 6)
	for i := range rows.Rows {
		kernel.Rescale(rows.Row(i), rows.Row(i), 0, 0.1)
		kernel.Axpy(rows.Row(i), 1, anchors.Row(tabled))
	}
	coder := testkit.Must(lpc.New(anchors, lpc.WithNearest(3), lpc.WithLambda(100), lpc.WithFullDegrees()))
	all, one := coder.NewCodes(rows.Rows), coder.NewCodes(1)
	testkit.NoError(t, coder.EncodeBatch(all, rows))
	for i := range rows.Rows {
		testkit.NoError(t, coder.EncodeBatch(one, rows.Slice(i, i+1)))
		if _, weight := all.Row(i); !slices.Contains(one.Index, tabled) || !slices.Equal(weight, one.Weight) {
			t.Fatalf("row %d has %v on %v alone, and %v in a batch", i, one.Weight, one.Index, weight)
		}
	}
}
