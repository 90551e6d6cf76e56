package llsvm

import (
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

func TestDenseCodesAroundTheWidestRowScorer(t *testing.T) {
	const dim, classes = 4, 3
	rng := testkit.Rand(1)
	for _, anchors := range []int{simd.MaxOrder, simd.MaxOrder + 1} {
		weights, x := testkit.Normal[float64](rng, (anchors+1)*classes, dim+1), testkit.Normal[float64](rng, 1, dim)
		head, code := testkit.Must(New(weights, anchors, classes)), testkit.Normal[float64](rng, 1, anchors).Data
		scores := head.NewScores(1, anchors)
		testkit.NoError(t, head.Score(scores, x, &lpc.Codes[float64]{Width: anchors, Weight: code}))
		for class, got := range scores.Data {
			var want float64
			for m, share := range append(code, 1) {
				w := weights.Row(m*classes + class)
				want += share * (kernel.Dot(w[:dim], x.Data) + w[dim])
			}
			if math.Abs(got-want) > 1e-12 {
				t.Errorf("%d anchors: class %d scores %v, want %v", anchors, class, got, want)
			}
		}
	}
}

func TestAnyScoreMayOverflow(t *testing.T) {
	for class := range 3 {
		weights := testkit.Matrix[float32](2, 1, 0, 1, 0, 1, 0)
		weights.Row(class)[0] = 1e30
		head := testkit.Must(New(weights, 1, 3))
		err := head.Score(head.NewScores(1, 1), testkit.Matrix[float32](1, 1e10), &lpc.Codes[float32]{Width: 1, Weight: []float32{1}})
		if !errors.Is(err, lpc.ErrRange) {
			t.Errorf("class %d: got %v", class, err)
		}
	}
}
