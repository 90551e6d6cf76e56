package llsvm

import (
	"errors"
	"math"
	"testing"

	"github.com/localcode/localcode/blas"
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

// Codes need not come from a coder. The two widths of a row reach both scorers.
func TestScoreOfCodesMadeByHand(t *testing.T) {
	for _, dim := range []int{3, 600} {
		rng := testkit.Rand(1)
		c := testkit.Must(New(testkit.Normal[float64](rng, 3*2, dim+1), 3, 2))
		rows := testkit.Normal[float64](rng, 2, dim)
		score := func(rows blas.Matrix[float64], index []int32, weight ...float64) ([]float64, error) {
			dst := c.NewScores(rows.Rows, 2)
			err := c.Score(dst, rows, &lpc.Codes[float64]{Width: 2, Index: index, Weight: weight})
			return dst.Row(0), err
		}
		want := testkit.Must(score(rows.Slice(0, 1), []int32{1, 2}, 1, 0))
		testkit.Close(t, "a repeated anchor", testkit.Must(score(rows.Slice(0, 1), []int32{1, 1}, 0.25, 0.75)), want, 1e-12)

		got, err := score(rows, []int32{1, 2, 0, 3}, 1, 0, 1, 0)
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 1 {
			t.Errorf("an anchor out of range in row 1 gave %v", err)
		}
		testkit.Close(t, "the row before a bad code", got, want, 1e-12)
	}
}
