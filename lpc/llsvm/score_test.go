package llsvm_test

import (
	"errors"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
	"github.com/localcode/localcode/testkit"
)

// Codes need not come from a coder. The two widths of a row reach both scorers.
func TestScoreOfCodesMadeByHand(t *testing.T) {
	for _, dim := range []int{3, 600} {
		rng := testkit.Rand(1)
		c := testkit.Must(llsvm.New(testkit.Normal[float64](rng, 3*2, dim+1), 3, 2))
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
