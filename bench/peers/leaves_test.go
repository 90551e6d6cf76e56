package main

import (
	"errors"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/testkit"
)

// stump is positive where the second column exceeds a half.
const stump = `tree
version=v4
num_class=1
num_tree_per_iteration=1
max_feature_idx=1
tree_sizes=1

Tree=0
num_leaves=2
num_cat=0
split_feature=1
threshold=0.5
decision_type=2
left_child=-1
right_child=-2
leaf_value=-1 1

`

func TestLeavesMustAgreeWithLightGBM(t *testing.T) {
	rows := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{0, 1, 1, 0}}
	peer := testkit.Must(forest{stump, []float64{1, 0}}.side(rows))
	testkit.Close(t, "classes", answerOf(t, peer), []float64{1, 0}, 0)
	if _, err := (forest{stump, []float64{1, 1}}).side(rows); !errors.Is(err, errLeavesDiffers) {
		t.Errorf("got %v", err)
	}
}
