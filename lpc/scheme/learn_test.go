package scheme

import (
	"fmt"
	"testing"

	"github.com/localcode/localcode/testkit"
)

// The codes are optimal, so they do not change the objective to first order,
// and the descent must be its gradient even though they follow the anchors.
func TestDescentIsTheGradient(t *testing.T) {
	const step = 1e-6
	rng := testkit.Rand(1)
	anchors, rows := testkit.Normal[float64](rng, 4, 5).Clone(), testkit.Normal[float64](rng, 10, 5)
	for _, test := range []struct {
		name   Name
		p      Params
		factor float64 // eq. 10 has a half before its first term
	}{{LPCS, Params{Nearest: 3}, 1}, {LLC, Params{}, 2}, {LLC, Params{Nearest: 3, Lambda: new(0.1)}, 2}, {LCC, Params{}, 2}} {
		p := testkit.Must(New(test.name, anchors, test.p)).Params()
		at := func(i int, change float64) *quadratic[float64] {
			moved := anchors.Clone()
			moved.Data[i] += change
			return testkit.Must(newQuadratic(t.Context(), testkit.Must(New(test.name, moved, p)), rows, 1))
		}
		want := make([]float64, len(anchors.Data))
		for i := range want {
			want[i] = (at(i, -step).objective - at(i, step).objective) / (2 * step) * float64(rows.Rows) / test.factor
		}
		testkit.Close(t, fmt.Sprint(test.name, test.p.Nearest), at(0, 0).descent.Data, want, 1e-5)
	}
}
