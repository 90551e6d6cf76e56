package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/lpc/internal/descent"
	"github.com/localcode/localcode/lpc/model/spec"
	"github.com/localcode/localcode/lpc/scheme"
)

const (
	// The widths of a metric. Each fills whole registers once a 1 is added for the bias.
	narrowWidth, wideWidth = 15, 63

	manyColumns      = 64  // beyond which a projection is worth a trial
	maxDenseColumns  = 256 // for a linear metric on them all, or for whitening
	maxChosenAnchors = 1000
	maxHeadRows      = 1 << 16 // anchors times outputs
)

// tabularGrid goes from exact and detailed to noisy and smooth, beside a task's three levels of noise. A
// smoother model needs fewer anchors, and fewer in a code, which keeps a prediction by all three quick.
// The anchors are multiples of √rows. Words give the metric so much freedom that fewer often do better.
var tabularGrid = [3]struct {
	nearest                                      int
	sparsity, anchors, wordSparsity, wordAnchors float64
}{
	{nearest: 8, sparsity: 0.5, anchors: 2.5, wordSparsity: 0.5, wordAnchors: 1.5},
	{nearest: 6, sparsity: 0.7, anchors: 2, wordSparsity: 0.7, wordAnchors: 0.5},
	{nearest: 5, sparsity: 1, anchors: 0.6, wordSparsity: 0.7, wordAnchors: 0.2},
}

// withoutDefaults unpins the settings that only repeat a default.
func withoutDefaults(s spec.Settings) spec.Settings {
	unpin(&s.Members, defaultMembers)
	unpin(&s.Scheme, scheme.LPCS)
	unpin(&s.GraphNeighbors, 5)
	unpin(&s.Bias, 0.3)
	return s
}

func unpin[V comparable](setting *V, byDefault V) {
	if *setting == byDefault {
		*setting = *new(V)
	}
}

// grid returns the settings of the candidates: those that learn their anchors by descent, and
// those with a convex loss on fixed codes. All agree with the pinned settings.
func (t *trainer[T]) grid() (local, convex []spec.Settings) {
	data, pinned := t.data, t.options.Settings
	if pinned.Members = 0; !pinned.Traits().ByDescent || data.Anchors.Rows > 0 {
		for _, scaling := range scalings(data.knownRows(), pinned) {
			convex = append(convex, spec.Settings{Preprocessing: scaling}.Or(t.fixedCodes(pinned)))
		}
		return nil, convex
	}
	// These settings describe the space that the coder sees, so no metric may change it unasked.
	traits := pinned.Traits()
	if !traits.LearnsMetric && (pinned.Preprocessing != "" || pinned.Components != nil || pinned.Noise != nil) {
		pinned.Metric = spec.NoMetric
	}
	rows, dim, columns := data.known, data.Rows.Cols, cmp.Or(data.words.rows.Cols, data.Rows.Cols)
	scaling, middlingNoise := scalings(data.knownRows(), pinned)[0], t.task.noises[1]
	anchors := func(factor float64) int {
		most := min(maxChosenAnchors, rows/4, maxHeadRows/t.task.outputs)
		return max(min(max(int(factor*math.Sqrt(float64(rows))), 8), most), pinned.Nearest, 2)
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
			add(&convex, spec.Settings{Preprocessing: spec.Whiten}.Or(plain))
		}
		add(&convex, plain)
		// With few rows for each column, a wide margin is worth more than any locality.
		if t.task.targets == nil && columns > manyColumns && rows < 16*dim && pinned.Solver == "" {
			plain.Solver, plain.Refine = spec.Dual, new(false)
			add(&convex, spec.Settings{Preprocessing: spec.CenterL2}.Or(plain))
			add(&convex, spec.Settings{Preprocessing: spec.Robust}.Or(plain))
			// With next to no bias every row bears on every class, as in ridge regression.
			add(&convex, spec.Settings{Preprocessing: spec.Standardize, Bias: 0.03}.Or(plain))
		}
	}
	if pinned.Anchors == 1 {
		return nil, convex
	}

	for i, g := range tabularGrid {
		s := narrow(g.sparsity, g.anchors, t.task.noises[i])
		if data.hasWords() {
			s = narrow(g.wordSparsity, g.wordAnchors, min(*s.Noise, 0.5))
		}
		if s.Nearest = g.nearest; pinned.Metric != spec.LinearMetric {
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
		// So wide a head needs about a row of each class at each anchor.
		s.Anchors = min(s.Anchors, max(rows/t.task.outputs, s.Nearest, pinned.Nearest))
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
	// More members than the default need more candidates, which differ in their seeds.
	return slices.Repeat(local, (t.members()+defaultMembers-1)/defaultMembers), convex
}

// fixedCodes returns the pinned settings of a candidate with a fixed coder, and a guess at the others.
func (t *trainer[T]) fixedCodes(pinned spec.Settings) spec.Settings {
	if given := t.data.Anchors.Rows; given > 0 {
		pinned.Anchors = given
		pinned = pinned.Or(spec.Settings{Components: new(0), Refine: new(pinned.Traits().WantsRefinement)})
	}
	traits := pinned.Traits()
	guess := spec.Settings{
		Components: new(0), Scheme: scheme.LPCS, Refine: new(false), Solver: spec.Dual, Shared: new(1.0),
	}
	if pinned.AnchorsPerClass == 0 {
		guess.Anchors = max(min(int(1.25*math.Sqrt(float64(t.data.known)))+1, maxChosenAnchors/2), pinned.Nearest)
	}
	if t.data.Rows.Cols > manyColumns*3/2 && pinned.Anchors != 1 {
		guess.Components = new(manyColumns)
	}
	if traits.Uses.Nearest {
		guess.Nearest = 10
	}
	if traits.Uses.Graph {
		guess.GraphNeighbors = 5
	}
	if pinned.Scheme == scheme.LLC && pinned.Sigma != nil {
		guess.Nearest = spec.AllAnchors // the only form that has a σ
	}
	if pinned.Scheme == scheme.LLC && pinned.Or(guess).Nearest > 0 {
		guess.Lambda = new(0.1) // the usual 1e-4 is too little for a classifier
	}
	if traits.Scheme == scheme.LPCS {
		guess.FullDegrees = new(true)
	}
	if traits.Refinable && (pinned.Refine == nil || *pinned.Refine) {
		guess.Refine, guess.Noise = new(true), new(0.4)
		if pinned.Cost == 0 {
			guess.Solver = spec.Softmax
		}
	}
	return pinned.Or(guess)
}

// variations returns more candidates like the best one with a fixed coder. Each differs in one open setting.
func (t *trainer[T]) variations(best *candidate[T]) (list []spec.Settings) {
	pinned, s, dim := t.options.Settings, best.settings, t.data.Rows.Cols
	s.Cost = pinned.Cost // each finds its own
	add := func(open bool, change spec.Settings) {
		if open && s.Anchors != 1 {
			list = append(list, change.Or(s))
		}
	}
	ownAnchors := t.data.Anchors.Rows == 0
	wider := min(dim, 3*manyColumns) % dim // 0 keeps all the columns
	add(ownAnchors && pinned.Components == nil && *s.Components > 0, spec.Settings{Components: &wider})
	add(pinned.Nearest == 0 && s.Nearest > 0 && s.Nearest < s.Anchors, spec.Settings{Nearest: 2 * s.Nearest})
	for _, factor := range []float64{1.0 / 3, 3} {
		m := int(factor * float64(s.Anchors))
		fits := max(3, pinned.Nearest) <= m && m <= min(t.data.known/4, maxChosenAnchors)
		add(ownAnchors && pinned.Anchors == 0 && fits, spec.Settings{Anchors: m})
		p, tuned := best.params, !s.Traits().Uses.FullDegrees // LPC's default λ needs no tuning
		add(tuned && pinned.Sigma == nil && p.Sigma != nil, spec.Settings{Sigma: new(factor * orZero(p.Sigma))})
		add(tuned && pinned.Lambda == nil && p.Lambda != nil, spec.Settings{Lambda: new(factor * orZero(p.Lambda))})
		add(tuned && pinned.Beta == nil && p.Beta != nil, spec.Settings{Beta: new(factor * orZero(p.Beta))})
		add(pinned.Shared == nil && s.Solver != spec.Softmax, spec.Settings{Shared: &factor})
	}
	return list
}
