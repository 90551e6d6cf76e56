package spec

import (
	"fmt"
	"testing"
)

func TestReportPrintsValues(t *testing.T) {
	report := Report{Settings: Settings{Nearest: AllAnchors, Anchors: 1000000, Noise: new(0.4), Refine: new(false)}, HeldOutRows: 40, HeldOutError: 0.25}
	const want = "--anchors 1000000 --all-anchors --no-refine --noise 0.4: held-out error 0.25 on 40 rows, converged false"
	for _, got := range []string{fmt.Sprint(report), fmt.Sprintf("%+v", &report)} {
		if got != want {
			t.Errorf("got %q", got)
		}
	}
}
