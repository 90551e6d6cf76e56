package pipeline

import (
	"testing"

	"github.com/localcode/localcode/lpc/column"
	"github.com/localcode/localcode/lpc/internal/modelfile"
	"github.com/localcode/localcode/lpc/transform"
	"github.com/localcode/localcode/testkit"
)

func TestPlanSharesOnlyWhatIsEqual(t *testing.T) {
	stage := func(kind string, cols int, values ...float64) transform.Stage[float64] {
		s, ok := transform.Restore(kind, testkit.Matrix[float64](cols, values...), 1)
		if !ok {
			t.Fatalf("%s of %v", kind, values)
		}
		return s
	}
	shift := func(by float64) transform.Stage[float64] { return stage("shift", 1, by) }
	curve := func(knot, value float64) transform.Stage[float64] {
		return stage("curves", 3, 0, -9, 1, 0, knot, value)
	}
	var members []modelfile.Member[float64]
	for _, stages := range [][]transform.Stage[float64]{
		{shift(1), curve(9, 2), shift(3)}, // three nodes
		{shift(1), curve(9, 4)},           // one more, since the curve above feeds a stage
		{shift(1), curve(9, 5)},
		{shift(1), curve(8, 5)}, // one more
		{shift(2), curve(9, 5)}, // two more
		{shift(1)},
		{},
	} {
		members = append(members, modelfile.Member[float64]{Stages: stages})
	}
	rows := testkit.Normal[float64](testkit.Rand(1), 2*StageRows+1, 1)
	p := NewPlan(column.Schema{}, members, 1).New(rows.Rows)
	if stages := len(p.nodes) - 1; stages != 7 {
		t.Errorf("%d stages", stages)
	}
	p.applyBlock(rows, len(p.nodes))
	for i, s := range p.scorers {
		alone := New(column.Schema{}, &members[i], 1, 1)
		for r := range rows.Rows {
			testkit.Close(t, "row", s.rows.Row(r), alone.Transform(rows.Row(r)), 0)
		}
	}
}
