package kmeans

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

func TestAssign(t *testing.T) { testkit.Both(t, testAssign[float32], testAssign[float64]) }

func testAssign[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.Shapes {
		rng := testkit.Rand(1)
		for _, size := range [][3]int{{1, 1, 2}, {50, 4, 1}, {1100, 3, 13}, {130, 17, 70}, {130, 70, 9}} {
			rows := testkit.Draw[T](shape, rng, size[0], size[1])
			centers := testkit.Draw[T](shape, rng, size[2], size[1])
			got := slices.Repeat([]int32{none}, rows.Rows)
			testkit.NoError(t, assign(t.Context(), got, rows, centers, 2))
			if want, _ := plainNearest(rows, centers); !slices.Equal(got, want) {
				t.Errorf("%s, %v: some row is not with its nearest centre", shape.Name, size)
			}
		}
	}
}
