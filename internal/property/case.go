package property

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
)

// A Case is one run of a property. Its shape comes from choices, which a fuzzer
// can steer and rapid can shrink. Its bulk comes from Rand, which a choice seeds.
type Case struct {
	Reporter
	Rand *rand.Rand

	choose func(label string, n int) int // from [0, n)
	guards map[string]tally
}

// A Reporter is what testing.T and rapid.T share.
type Reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

type tally struct{ passed, reached int }

// Between chooses from lo to hi, inclusive.
func (c *Case) Between(label string, lo, hi int) int { return lo + c.choose(label, hi-lo+1) }

// Size is Between, but gives each order of magnitude a fair share.
func (c *Case) Size(label string, lo, hi int) int {
	halvings := c.choose(label+" halved", max(1, bits.Len(uint(hi-lo))-1))
	return c.Between(label, lo, lo+(hi-lo)>>halvings)
}

// OneIn is true once in n times.
func (c *Case) OneIn(label string, n int) bool { return c.choose(label, n) == n-1 }

// Pick chooses one of the values.
func Pick[V any](c *Case, label string, values ...V) V { return values[c.choose(label, len(values))] }

// Guard returns ok, the condition of a check that does not always apply, and
// counts it against the share that [Property.Guards] demands.
func (c *Case) Guard(name string, ok bool) bool {
	t, known := c.guards[name]
	if !known {
		panic(fmt.Sprintf("property: the guard %q is not declared", name))
	}
	if t.reached++; ok {
		t.passed++
	}
	c.guards[name] = t
	return ok
}
