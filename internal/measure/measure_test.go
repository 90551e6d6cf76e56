package measure

import (
	"math"
	"testing"
)

func TestRankingByHand(t *testing.T) {
	for name, c := range map[string]struct {
		rows    []Ranked
		auc, ap float64
	}{
		// Three of four pairs are in order. The positives are found at precisions 1 and 2/3.
		"plain": {[]Ranked{{0.1, 1, false}, {0.4, 1, false}, {0.35, 1, true}, {0.8, 1, true}}, 0.75, 5.0 / 6},
		// A tied pair counts a half, and the tied rows have one precision.
		"ties":     {[]Ranked{{1, 1, true}, {1, 1, false}, {2, 1, true}, {0, 1, false}}, 3.5 / 4, 5.0 / 6},
		"constant": {[]Ranked{{1, 1, true}, {1, 1, false}, {1, 1, false}, {1, 1, false}}, 0.5, 0.25},
		// As "plain" with the row at 0.4 three times, and one more that does not count.
		"weights": {[]Ranked{{0.1, 1, false}, {0.4, 3, false}, {0.35, 1, true}, {0.8, 1, true}, {1, 0, false}}, 5.0 / 8, 0.7},
	} {
		if auc, ap, ok := Ranking(c.rows); !ok || math.Abs(auc-c.auc)+math.Abs(ap-c.ap) > 1e-15 {
			t.Errorf("%s: AUC %v and average precision %v", name, auc, ap)
		}
	}
	if _, _, ok := Ranking([]Ranked{{1, 1, true}, {0, 0, false}}); ok {
		t.Error("one side has a ranking")
	}
}

func TestLossesByHand(t *testing.T) {
	got := []float64{LogLoss(0.25), LogLoss(0), Pinball(0.9, 2), Pinball(0.9, -2)}
	for i, want := range []float64{2 * math.Ln2, 15 * math.Ln10, 0.2, 1.8} {
		if math.Abs(got[i]-want) > 1e-14 {
			t.Errorf("loss %d is %v, want %v", i, got[i], want)
		}
	}
}
