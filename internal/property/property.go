// Package property runs one statement of a property in two ways: on a fixed
// series of cases from rapid, and as a native fuzz target.
package property

import (
	"flag"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// A Property is something that must hold in both precisions.
type Property struct {
	Single, Double func(*Case)
	// Cases is how many to check, unless -rapid.checks says otherwise.
	Cases int
	// Guards has the least share of its cases that each [Case.Guard] must let through.
	Guards map[string]float64
}

// Check runs the property under rapid, with a fixed seed unless -rapid.seed gives one.
func (p Property) Check(t *testing.T) {
	setDefault(t, "rapid.seed", "1")
	setDefault(t, "rapid.checks", strconv.Itoa(p.Cases))
	setDefault(t, "rapid.nofailfile", "true")
	guards := p.newGuards()
	rapid.Check(t, func(t *rapid.T) {
		choose := func(label string, n int) int { return uniform(n).Draw(t, label) }
		p.run(&Case{Reporter: t, guards: guards, choose: choose})
	})
	for _, name := range slices.Sorted(maps.Keys(guards)) {
		g := guards[name]
		t.Logf("%s: %d of %d", name, g.passed, g.reached)
		if share := float64(g.passed) / float64(max(g.reached, 1)); share < p.Guards[name] && !testing.Short() {
			t.Errorf("the guard %q let through %d of %d, want a share of %g", name, g.passed, g.reached, p.Guards[name])
		}
	}
}

// Fuzz runs the property as a native target. Each choice takes the next bytes of
// the input, so a kept input means the same only while the choices stay in order.
func (p Property) Fuzz(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for range 16 {
		seed := make([]byte, 96)
		_, _ = random.Read(seed) // it cannot fail
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		p.run(&Case{Reporter: t, guards: p.newGuards(), choose: func(label string, n int) (choice int) {
			for rest := n - 1; rest > 0 && len(input) > 0; rest >>= 8 {
				choice, input = choice<<8|int(input[0]), input[1:]
			}
			t.Logf("%s: %d", label, choice%n)
			return choice % n
		}})
	})
}

func (p Property) run(c *Case) {
	c.Rand = rand.New(rand.NewPCG(uint64(c.choose("seed", 1<<24)), 0))
	Pick(c, "float64", p.Single, p.Double)(c)
}

func (p Property) newGuards() map[string]tally {
	guards := make(map[string]tally)
	for name := range p.Guards {
		guards[name] = tally{}
	}
	return guards
}

// uniform draws from [0, n) bit by bit, since rapid's integers favour the ends.
func uniform(n int) *rapid.Generator[int] {
	return rapid.Custom(func(t *rapid.T) (choice int) {
		for range bits.Len(uint(n)) + 3 {
			if choice *= 2; coin.Draw(t, "bit") {
				choice++
			}
		}
		return choice % n
	})
}

var coin = rapid.Bool()

// setDefault sets a flag for the length of a test, unless the command line has set it.
func setDefault(t *testing.T, name, value string) {
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	if given {
		return
	}
	v := flag.Lookup(name).Value
	set := func(value string) {
		if err := v.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	old := v.String()
	t.Cleanup(func() { set(old) })
	set(value)
}
