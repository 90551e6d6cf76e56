package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/transform"
)

// wideWidth, like 15, fills whole registers once a 1 is added for the bias.
const wideWidth = 63

// candidates returns the settings that are worth a race on some rows, and those of
// the plain linear models. All agree with the pinned ones.
func candidates[T kernel.Float](data features[T], examples []int, t task[T], pinned Settings) (local, linear []Settings) {
	// These flags describe the space that the coder sees, so no metric may change it unasked.
	if !pinned.learnsMetric() && (pinned.Preprocessing != "" || pinned.Components != nil || pinned.Noise != nil) {
		pinned.Metric = NoMetric
	}
	n, dim, kinds := data.Rows.Rows, data.Rows.Cols, scalings(data.Rows, examples, pinned)
	many, words := data.whole().Cols, data.words.sizes != nil
	anchors := func(factor float64) int {
		return max(min(int(factor*math.Sqrt(float64(n))), 1000, n/4, (1<<16)/t.outputs()), pinned.Nearest, 2)
	}
	add := func(list *[]Settings, s Settings) {
		if cmp.Or(pinned.Metric, s.Metric) != s.Metric || s.Metric == NoMetric && pinned.learnsMetric() {
			return
		}
		s = pinned.Or(s).Or(Settings{Preprocessing: kinds[0], Components: new(0)})
		if !slices.ContainsFunc(*list, func(other Settings) bool { return other.String() == s.String() }) {
			*list = append(*list, s)
		}
	}
	if pinned.Anchors != 1 {
		// A table: from exact and detailed to noisy and smooth.
		for i, noise := range t.noises() {
			s := Settings{Metric: LinearMetric, MetricWidth: 15, Nearest: 8, Noise: &noise}
			s.Sparsity, s.Anchors = &[]float64{0.5, 0.7, 1}[i], anchors([]float64{2.5, 2.5, 1.5}[i])
			if words { // they give the metric so much freedom that fewer anchors often do better
				s.Sparsity, s.Anchors, noise = &[]float64{0.5, 0.7, 0.7}[i], anchors([]float64{2.5, 1, 0.3}[i]), min(noise, 0.5)
			}
			if pinned.Metric != LinearMetric {
				s.Metric, s.Preprocessing = Curves, None
			}
			add(&local, s)
			if dim <= 64 && pinned.Metric == NoMetric {
				add(&local, Settings{Metric: NoMetric, Anchors: anchors(2), Nearest: 10, Noise: &noise})
			}
		}
		// Smooth measurements, on which curves would only fit the noise.
		if dim <= 256 && !words {
			add(&local, Settings{Metric: LinearMetric, MetricWidth: 15, Sparsity: new(3.0), Anchors: anchors(1.5), Nearest: 8, Noise: new(t.noises()[1])})
		}
		// Many columns: a few strong directions, or many measurements of one kind.
		if many > 64 {
			add(&local, Settings{Preprocessing: Center, Components: new(8), Metric: LinearMetric, MetricWidth: 15, Sparsity: new(1.0), Anchors: anchors(2), Nearest: 8, Noise: new(0.5)})
		}
		if many > 64 || many >= 32 && kinds[0] == Center {
			s := Settings{Components: new(wideWidth), Metric: NoMetric, Anchors: anchors(1.4), Nearest: 16, Noise: new(1.2 * t.noises()[1])}
			if pinned.Metric != NoMetric {
				s.Metric, s.MetricWidth, s.Sparsity = LinearMetric, min(dim|15, wideWidth), new(0.0)
			}
			add(&local, s)
			if kinds[0] == Center {
				s.Preprocessing = CenterL2
				add(&local, s)
			}
		}
	}
	if pinned.Anchors == 1 || pinned.Anchors == 0 && pinned.Nearest <= 1 && !pinned.wantsRefinement() && pinned.Preprocessing != None {
		plain := Settings{Metric: NoMetric, Anchors: 1, Nearest: 1}
		if pinned.Anchors == 0 { // a user who wants codes gets them, whichever model wins
			plain.CodeAnchors = min(anchors(1), paperAnchors)
		}
		// A difference between two columns that move together is lost without whitening.
		if dim <= 256 && n >= 4*dim {
			add(&linear, Settings{Preprocessing: Whiten}.Or(plain))
		}
		add(&linear, plain)
	}
	return local, linear
}

// scalings returns the kinds of preprocessing to compare. Where trials cannot
// tell them apart the earlier wins, so the likeliest comes first. Columns that
// mostly span one range, as pixels do, are in one unit and best scaled alike.
func scalings[T kernel.Float](rows blas.Matrix[T], examples []int, pinned Settings) []Preprocessing {
	if pinned.Preprocessing != "" {
		return []Preprocessing{pinned.Preprocessing}
	}
	some := sample.Of(examples, min(4096, 16+(1<<21)/rows.Cols))
	some = withoutWild(transform.Center(rows.Select(some)), rows, some)
	_, ends := transform.Clamp(rows.Select(some))[0].Parameters()
	spans := slices.Clone(ends.Row(1))
	kernel.Axpy(spans, -1, ends.Row(0))
	slices.Sort(spans)
	if spans[len(spans)-1] <= 1.25*spans[(len(spans)-1)/2] {
		return []Preprocessing{Center, Standardize, CenterL2, Robust}
	}
	return []Preprocessing{Standardize, Center, Robust, CenterL2}
}
