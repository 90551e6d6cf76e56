package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/model/spec"
)

const (
	// The widths of a metric. Each fills whole registers once a 1 is added for the bias.
	narrowWidth, wideWidth = 15, 63

	manyColumns      = 64  // beyond which a projection is worth a trial
	maxDenseColumns  = 256 // for a linear metric on them all, or for whitening
	maxChosenAnchors = 1000
	maxHeadRows      = 1 << 16 // anchors times outputs
)

// tabularGrid goes from exact and detailed to noisy and smooth, beside a task's three levels of noise.
// The anchors are multiples of √rows. Words give the metric so much freedom that fewer often do better.
var tabularGrid = [3]struct{ sparsity, anchors, wordSparsity, wordAnchors float64 }{
	{sparsity: 0.5, anchors: 2.5, wordSparsity: 0.5, wordAnchors: 2.5},
	{sparsity: 0.7, anchors: 2.5, wordSparsity: 0.7, wordAnchors: 1},
	{sparsity: 1, anchors: 1.5, wordSparsity: 0.7, wordAnchors: 0.3},
}

// grid returns the settings of the candidates for successive halving, and those of the plain
// linear models. All agree with the pinned ones. It looks only at the given examples.
func grid[T kernel.Float](
	data features[T], examples []int, t task[T], pinned spec.Settings,
) (local, linear []spec.Settings) {
	// These settings describe the space that the coder sees, so no metric may change it unasked.
	traits := pinned.Traits()
	if !traits.LearnsMetric && (pinned.Preprocessing != "" || pinned.Components != nil || pinned.Noise != nil) {
		pinned.Metric = spec.NoMetric
	}
	rows, dim, columns := data.Rows.Rows, data.Rows.Cols, data.distinctRows().Cols
	scaling, middlingNoise := scalings(data.Rows, examples, pinned)[0], t.noises[1]
	anchors := func(factor float64) int {
		most := min(maxChosenAnchors, rows/4, maxHeadRows/t.outputs)
		return max(min(int(factor*math.Sqrt(float64(rows))), most), pinned.Nearest, 2)
	}
	narrow := func(sparsity, anchorFactor, noise float64) spec.Settings {
		return spec.Settings{
			Metric: spec.LinearMetric, MetricWidth: narrowWidth, Nearest: 8,
			Sparsity: &sparsity, Anchors: anchors(anchorFactor), Noise: &noise,
		}
	}
	add := func(list *[]spec.Settings, s spec.Settings) {
		if cmp.Or(pinned.Metric, s.Metric) != s.Metric || s.Metric == spec.NoMetric && traits.LearnsMetric {
			return
		}
		s = pinned.Or(s).Or(spec.Settings{Preprocessing: scaling, Components: new(0)})
		if !slices.ContainsFunc(*list, func(other spec.Settings) bool { return other.String() == s.String() }) {
			*list = append(*list, s)
		}
	}

	mayBeLinear := pinned.Nearest <= 1 && !traits.WantsRefinement && pinned.Preprocessing != spec.None
	if pinned.Anchors == 1 || pinned.Anchors == 0 && mayBeLinear {
		plain := spec.Settings{Metric: spec.NoMetric, Anchors: 1, Nearest: 1}
		if pinned.Anchors == 0 { // a user who wants codes gets them, whichever model wins
			plain.CodeAnchors = min(anchors(1), defaultAnchors)
		}
		// A difference between two columns that move together is lost without whitening.
		if dim <= maxDenseColumns && rows >= 4*dim {
			add(&linear, spec.Settings{Preprocessing: spec.Whiten}.Or(plain))
		}
		add(&linear, plain)
	}
	if pinned.Anchors == 1 {
		return nil, linear
	}

	for i, g := range tabularGrid {
		s := narrow(g.sparsity, g.anchors, t.noises[i])
		if data.hasWords() {
			s = narrow(g.wordSparsity, g.wordAnchors, min(*s.Noise, 0.5))
		}
		if pinned.Metric != spec.LinearMetric {
			s.Metric, s.Preprocessing = spec.Curves, spec.None
		}
		add(&local, s)
		if dim <= manyColumns && pinned.Metric == spec.NoMetric {
			add(&local, spec.Settings{Metric: spec.NoMetric, Anchors: anchors(2), Nearest: 10, Noise: s.Noise})
		}
	}
	// Smooth measurements, on which curves would only fit the noise.
	if dim <= maxDenseColumns && !data.hasWords() {
		add(&local, narrow(3, 1.5, middlingNoise))
	}
	// Many columns with a few strong directions.
	if columns > manyColumns {
		add(&local, spec.Settings{Preprocessing: spec.Center, Components: new(8)}.Or(narrow(1, 2, 0.5)))
	}
	// Many measurements of one kind, such as pixels.
	if columns > manyColumns || columns >= descent.Wide && scaling == spec.Center {
		s := spec.Settings{Components: new(wideWidth), Metric: spec.NoMetric, Anchors: anchors(1.4), Nearest: 16}
		s.Noise = new(1.2 * middlingNoise)
		if pinned.Metric != spec.NoMetric {
			s.Metric, s.MetricWidth, s.Sparsity = spec.LinearMetric, min(dim|narrowWidth, wideWidth), new(0.0)
		}
		add(&local, s)
		if scaling == spec.Center {
			s.Preprocessing = spec.CenterL2
			add(&local, s)
		}
	}
	return local, linear
}
