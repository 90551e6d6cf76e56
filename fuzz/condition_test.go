package fuzz

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

var coders = flag.Int("coders", 40, "the number of coders behind each table of TestErrorByCondition")

// The upper ends of the bands of κ. In the last, some eigenvalue counts as zero.
var bands = []float64{1e1, 1e2, 1e3, 1e4, 1e5, 1e7, 1e10, math.Inf(1)}

// TestErrorByCondition prints the tables of docs/accuracy.md, and holds them to the promise.
func TestErrorByCondition(t *testing.T) {
	testkit.Both(t, testErrorByCondition[float32], testErrorByCondition[float64])
}

func testErrorByCondition[T kernel.Float](t *testing.T) {
	for _, form := range []struct {
		name   string
		option lpc.Option
		m      int
	}{{"LPC-S", lpc.WithNearest(10), 40}, {"LPC", lpc.WithAllAnchors(), 16}} {
		rng, worst := testkit.Rand(1), make([]errorsSeen, len(bands))
		for range *coders {
			measureErrors[T](t, worst, rng, form.option, form.m)
		}
		var table strings.Builder
		for i, w := range worst {
			fmt.Fprintf(&table, "\n| %.0e | %d | %.0e | %.0e |", bands[i], w.rows, w.forward, w.backward)
			if w.rows == 0 || bands[i] <= 1e5 && !(w.forward <= testkit.Allowed[T](nil)) || !(w.backward <= maxBackward) && bands[i] > 1e5 {
				t.Errorf("%s, κ up to %g: %+v", form.name, bands[i], w)
			}
		}
		t.Logf("%s on the %s path\n| κ up to | Rows | Error | Backward error |%s", form.name, kernel.Active(), &table)
	}
}

// errorsSeen has the greatest errors in a band.
type errorsSeen struct {
	rows              int
	forward, backward float64
}

// measureErrors encodes points whose spread falls geometrically from one
// direction to the next. That, with a λ to match, sets the condition.
func measureErrors[T kernel.Float](t *testing.T, worst []errorsSeen, rng *rand.Rand, form lpc.Option, m int) {
	const dim, count = 32, 4
	fall, offset := math.Exp(-2*math.Pow(rng.Float64(), 2)), float64(100*rng.IntN(2))
	directions, points := testkit.Normal[float64](rng, dim, dim), blas.NewMatrix[float64](m+count, dim)
	for i := range points.Rows {
		floats.AddConst(offset, points.Row(i))
		for k := range dim {
			floats.AddScaled(points.Row(i), rng.NormFloat64()*math.Pow(fall, float64(k)), directions.Row(k))
		}
	}
	anchors, rows := blas.Convert[T](points.Slice(0, m)), blas.Convert[T](points.Slice(m, m+count))
	o := oracle.New(testkit.Dense(anchors), 5)
	o.Lambda *= []float64{1, math.Pow(fall, 10), 0, 0}[rng.IntN(4)]
	coder := testkit.Must(lpc.New(anchors, form, lpc.WithLambda(o.Lambda)))
	batch, one := coder.NewCodes(count), coder.NewCodes(1)
	testkit.NoError(t, coder.EncodeBatch(batch, rows))

	for i := range count {
		testkit.NoError(t, coder.Encode(one, rows.Row(i)))
		x := widen(rows.Row(i))
		index := oracle.Rank(o.Anchors, x)[:coder.Width()]
		if coder.AllAnchors() {
			slices.Sort(index)
		}
		problem := o.Problem(x, index)
		band, _ := slices.BinarySearch(bands, problem.Condition())
		w := &worst[band]
		w.rows++
		var exact []float64
		if band < len(bands)-1 {
			exact = o.Exact(x, index)
		}
		for _, got := range []code{copyCode(batch, i), copyCode(one, 0)} {
			if w.backward = max(w.backward, problem.BackwardError(got.weight)); exact == nil {
				w.forward = math.NaN()
			} else {
				w.forward = max(w.forward, floats.Distance(got.weight, exact, math.Inf(1))/max(1, floats.Norm(exact, math.Inf(1))))
			}
		}
	}
}
