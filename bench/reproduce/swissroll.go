package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc/scheme"
)

// A roll is random points on a swiss roll, whose axis is the second coordinate.
type roll struct {
	points matrix
	along  []float64 // how far out each point lies, from 0 to 1
}

const rollHeight = 21

func newRoll(points int, seed uint64) roll {
	rng, r := rand.New(rand.NewPCG(seed, 0)), roll{points: blas.NewMatrix[float32](points, 3)}
	for i := range points {
		along := rng.Float64()
		angle := 1.5 * math.Pi * (1 + 2*along)
		sin, cos := math.Sincos(angle)
		copy(r.points.Row(i), []float32{float32(angle * cos), rollHeight * rng.Float32(), float32(angle * sin)})
		r.along = append(r.along, along)
	}
	return r
}

// coder returns a coder whose anchors are random points of the roll, as in the
// paper. LGC and LSC get the σ that reconstructs best, so that they lose fairly.
func (r roll) coder(ctx context.Context, how recipe) (best *coder, err error) {
	anchors := r.points.Slice(0, how.anchors)
	if how.scheme != scheme.LGC && how.scheme != scheme.LSC {
		return how.newCoder(anchors)
	}
	least := math.Inf(1)
	for step := -8; step <= 8; step++ {
		c, err := how.with(sigma, math.Exp2(float64(step)/2)).newCoder(anchors)
		if err != nil {
			return nil, err
		}
		d, err := scheme.Diagnose(ctx, c, r.points, 1)
		if err != nil {
			return nil, err
		}
		if d.RMSReconstruction < least {
			best, least = c, d.RMSReconstruction
		}
	}
	return best, nil
}

// The numbers of anchors in Figs. 2 and 3.
const fewAnchors, manyAnchors = 32, 128

// The paper shows the first three. LPC-S has the library's default s.
var (
	rollLGC  = method{name: "LGC", recipe: recipe{scheme: scheme.LGC}}
	rollLSC  = method{name: "LSC", recipe: recipe{scheme: scheme.LSC}}
	rollLPC  = method{name: "LPC", recipe: recipe{scheme: scheme.LPC}}
	rollLPCS = method{name: "LPC-S", recipe: recipe{scheme: scheme.LPCS, nearest: 10}}

	rollMethods = []method{rollLGC, rollLSC, rollLPC, rollLPCS}
)

func swissRoll(ctx context.Context, l *lab, p *page) error {
	t := table{{"Scheme", "M", "RMS reconstruction error", "Locality error", "Negative weights, % of M"}}
	for _, anchors := range []int{fewAnchors, manyAnchors} {
		for _, m := range rollMethods {
			var d diagnoses
			for _, seed := range l.seeds() {
				r := newRoll(l.rollPoints, seed)
				c, err := r.coder(ctx, m.recipe.on(anchors))
				if err != nil {
					return err
				}
				if err := d.add(ctx, c, r.points); err != nil {
					return err
				}
			}
			t.add(m.name, fmt.Sprint(anchors), d.reconstruction.format(2), d.locality.format(1), d.negative.format(1))
		}
	}
	p.title("The swiss roll (Figs. 2 and 3)")
	p.paragraph(fmt.Sprintf("There are %d random points, of which M are the anchors.", l.rollPoints),
		"LGC and LSC have the σ that reconstructs them best, among the powers of √2 from 1/16 to 16.",
		"LPC and LPC-S have the default λ, k = 5 and s = 10. The locality error is Lemma 1's with p = 1.",
		l.spread(), "The figures show the first.")
	p.table(t)

	first := newRoll(l.rollPoints, l.firstSeed)
	rebuilt, err := first.reconstructions(ctx)
	if err != nil {
		return err
	}
	p.figure("swiss-roll", "The swiss roll, and its reconstruction by four schemes", rebuilt)
	weights, err := first.weights(ctx)
	p.figure("swiss-roll-weights", "Weights against the distance from a point to the anchor", weights)
	return err
}
