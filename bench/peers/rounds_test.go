package main

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/localcode/localcode/testkit"
)

// scripted returns a side that reads no clock, and claims a cost for each unit.
func scripted(name string, units int, cost time.Duration) side {
	return side{name: name, units: units, run: func(times int) (time.Duration, error) {
		return time.Duration(times*units) * cost, nil
	}}
}

func TestInterleaveFindsTheFastestVariant(t *testing.T) {
	var variants []side
	for i, cost := range []time.Duration{90, 41, 500, 44, 40, 42, 43} {
		variants = append(variants, scripted(fmt.Sprint(cost), 1+i, cost))
	}
	r := testkit.Must(interleave(0, []side{scripted("ours", 100, 60)}, variants))
	if r[1].name != "40ns" || r[0].median() != 60 || ratio(r[0], r[1]) != 1.5 {
		t.Errorf("got %v against %v", r[0], r[1])
	}
}

func TestInterleaveReportsFailure(t *testing.T) {
	broken := errors.New("broken")
	peer := fallible("peer", 1, []float32{}, func() error { return broken })
	if _, err := interleave(0, []side{peer}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestRatioPairsTheRounds(t *testing.T) {
	if got := ratio(&record{nanos: []float64{2, 20, 90}}, &record{nanos: []float64{1, 10, 3}}); got != 2 {
		t.Errorf("got %v, want 2", got)
	}
}

func TestShare(t *testing.T) {
	// 100 flops in 4 ns, on a core that does 50 in each.
	if got := share(100, &record{nanos: []float64{4}}, &record{nanos: []float64{0.02}}); got != "50%" {
		t.Errorf("got %s, want 50%%", got)
	}
}

func TestFormats(t *testing.T) {
	got := line{asCost(1.2), asSpeed(0.1), asSpeed(2)}
	if want := (line{"1.20×", "10.00× as fast", "0.50× as fast"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
