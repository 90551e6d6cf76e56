package llsvm

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/internal/calibrate"
	"github.com/localcode/localcode/testkit"
)

// rings returns points whose class is one of three rings, which no linear model separates.
func rings[T kernel.Float](seed uint64, n int, scale float64) Examples[T] {
	rng, ex := testkit.Rand(seed), Examples[T]{Rows: testkit.Normal[T](testkit.Rand(0), n, 2)}
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		r := scale * (float64(1+i%3) + 0.15*rng.NormFloat64())
		ex.Rows.Row(i)[0], ex.Rows.Row(i)[1], ex.Labels = T(r*sin), T(r*cos), append(ex.Labels, i%3)
	}
	return ex
}

func newCoder[T kernel.Float](t *testing.T, ex Examples[T], anchors int, options ...lpc.Option) *lpc.LPC[T] {
	return testkit.Must(lpc.New(testkit.Must(kmeans.Fit(t.Context(), ex.Rows, anchors, kmeans.Options{})), options...))
}

func scoresOf[T kernel.Float](c *Classifier[T], coder lpc.Coder[T], rows blas.Matrix[T]) blas.Matrix[T] {
	codes := coder.NewCodes(rows.Rows)
	scores := c.NewScores(rows.Rows, codes.Width)
	if err := errors.Join(coder.EncodeBatch(codes, rows), c.Score(scores, rows, codes)); err != nil {
		panic(err)
	}
	return scores.Matrix
}

func errorRate[T kernel.Float](c *Classifier[T], coder lpc.Coder[T], ex Examples[T]) (rate float64) {
	scores := scoresOf(c, coder, ex.Rows)
	for i, label := range ex.Labels {
		if Best(scores.Row(i)) != label {
			rate += 1 / float64(len(ex.Labels))
		}
	}
	return rate
}

func solveDual[T kernel.Float](t *testing.T, coder lpc.Coder[T], ex Examples[T], cost float64, opt Options) *Classifier[T] {
	c, converged, err := testkit.Must(NewDual(t.Context(), coder, ex, opt)).Solve(t.Context(), cost)
	if testkit.NoError(t, err); !converged {
		t.Fatal("did not converge")
	}
	return c
}

// loose is a coder that does not vouch for the sum of its codes.
type loose[T kernel.Float] struct{ lpc.Coder[T] }

func (loose[T]) SumsToOne() bool { return false }

func TestScoreIsEq1(t *testing.T) { testkit.Both(t, testScoreIsEq1[float32], testScoreIsEq1[float64]) }

func testScoreIsEq1[T kernel.Float](t *testing.T) {
	const anchors, dim, classes = 9, 21, 7
	rng := testkit.Rand(1)
	rows := testkit.Normal[T](rng, 300, dim)
	for _, scheme := range []lpc.Option{lpc.WithNearest(3), lpc.WithAllAnchors()} {
		for _, blocks := range []int{anchors, anchors + 1} {
			coder, weights := testkit.Must(lpc.New(rows.Slice(0, anchors), scheme)), testkit.Normal[T](rng, blocks*classes, dim+1)
			c, codes := testkit.Must(New(weights, anchors, classes)), coder.NewCodes(rows.Rows)
			testkit.NoError(t, coder.EncodeBatch(codes, rows))
			got, w, x := scoresOf(c, coder, rows), testkit.Dense(weights), testkit.Dense(rows)
			for i := range rows.Rows {
				index, code := codes.Row(i)
				want := make([]float64, classes)
				for class := range want {
					linear := func(block int) float64 {
						return floats.Dot(w.RawRowView(block*classes + class)[:dim], x.RawRowView(i)) + w.At(block*classes+class, dim)
					}
					for anchor, weight := range code {
						if index != nil {
							anchor = int(index[anchor])
						}
						want[class] += float64(weight) * linear(anchor)
					}
					if blocks > anchors {
						want[class] += linear(anchors)
					}
				}
				testkit.Close(t, "scores", got.Row(i), want, 500*fp.Roundoff[T]())
			}
			testkit.Close(t, "a row alone", scoresOf(c, coder, rows.Slice(7, 8)).Data, got.Row(7), 500*fp.Roundoff[T]())
			testkit.Close(t, "other neighbours", scoresOf(c, coder, rows.Slice(5, 8)).Data, got.Slice(5, 8).Data, 0)

			scores := c.NewScores(rows.Rows, codes.Width)
			if allocs := testing.AllocsPerRun(2, func() { testkit.NoError(t, c.Score(scores, rows, codes)) }); allocs != 0 {
				t.Errorf("%v allocations", allocs)
			}
		}
	}
}

// At the optimum, and only there, the primal and dual objectives are equal.
// Both are computed here from α, the kernel and the final classifier alone.
func TestDualClosesTheGap(t *testing.T) {
	testkit.Both(t, testDualClosesTheGap[float32], testDualClosesTheGap[float64])
}

func testDualClosesTheGap[T kernel.Float](t *testing.T) {
	ex := rings[T](1, 150, 40)
	sparse, dense := newCoder(t, ex, 8, lpc.WithNearest(3)), newCoder(t, ex, 8, lpc.WithAllAnchors())
	for name, test := range map[string]struct {
		coder lpc.Coder[T]
		opt   Options
	}{
		"plain":         {sparse, Options{}},
		"dense":         {dense, Options{Bias: 1}},
		"weighted":      {sparse, Options{ClassWeights: []float64{5, 1, 0.2}}},
		"shared":        {sparse, Options{Shared: 2}},
		"shared, apart": {loose[T]{sparse}, Options{Shared: 2}},
	} {
		test.opt.Classes = 3
		d := testkit.Must(NewDual(t.Context(), test.coder, ex, test.opt))
		d.Tolerance, d.MaxEpochs = 1e-3, 1e5
		gamma, x := blas.NewMatrix[float64](150, 8), testkit.Dense(ex.Rows)
		for i := range gamma.Rows {
			index, code := d.codes.Row(i)
			for anchor, weight := range code {
				if index != nil {
					anchor = int(index[anchor])
				}
				gamma.Row(i)[anchor] = float64(weight)
			}
		}
		sqRadius := math.Pow(x.Norm(2), 2) / 150
		k := func(i, j int) float64 {
			return (floats.Dot(gamma.Row(i), gamma.Row(j)) + test.opt.Shared*test.opt.Shared) *
				(floats.Dot(x.RawRowView(i), x.RawRowView(j))/sqRadius + math.Pow(test.opt.bias(), 2))
		}
		for _, cost := range []float64{0.5, 20} { // the second starts from the first
			c, converged, err := d.Solve(t.Context(), cost)
			testkit.NoError(t, err)
			scores, costs := scoresOf(c, test.coder, ex.Rows), slices.Repeat([]float64{1}, ex.Rows.Rows)
			if test.opt.ClassWeights != nil {
				costs = sample.Pick(test.opt.ClassWeights, ex.Labels)
			}
			for class := range 3 {
				var primal, dual float64
				for i, label := range ex.Labels {
					alpha, y, weighted := float64(d.alpha.Row(class)[i]), sign(label, class), cost*costs[i]
					for j, other := range ex.Labels {
						term := alpha * y * float64(d.alpha.Row(class)[j]) * sign(other, class) * k(i, j) / 2
						primal, dual = primal+term, dual-term
					}
					primal += weighted * math.Pow(max(0, 1-y*float64(scores.Row(i)[class])), 2)
					dual += alpha - alpha*alpha/(4*weighted)
				}
				if !converged || !(math.Abs(primal-dual) <= 1e-3*primal) {
					t.Errorf("%s, C = %v, class %d: primal %v, dual %v, converged %v", name, cost, class, primal, dual, converged)
				}
			}
		}
		d.Tolerance, d.MaxEpochs = 1e-9, 1
		if _, converged, err := d.Solve(t.Context(), 1000); converged || err != nil {
			t.Errorf("%s: converged in one epoch, or %v", name, err)
		}
	}
}

func TestAllSolversLearnAtAnyScale(t *testing.T) {
	testkit.Both(t, testAllSolversLearnAtAnyScale[float32], testAllSolversLearnAtAnyScale[float64])
}

func testAllSolversLearnAtAnyScale[T kernel.Float](t *testing.T) {
	for _, scale := range []float64{1e-9, 1, 1e9} {
		train, test, opt := rings[T](1, 600, scale), rings[T](2, 600, scale), Options{Classes: 3, Shared: 0.5}
		coder := newCoder(t, train, 20, lpc.WithNearest(4))

		// Pegasos sees each row of a stream once.
		pegasos := testkit.Must(NewPegasos(coder, 1e-5, opt))
		for batch := range uint64(40) {
			testkit.NoError(t, pegasos.Learn(t.Context(), rings[T](10+batch, 500, scale)))
		}
		moved, refined, err := Refine(t.Context(), coder, train, Refinement{Epochs: 20, Noise: 0.1}, opt)
		testkit.NoError(t, err)
		for name, rate := range map[string]float64{
			"Dual":    errorRate(solveDual(t, coder, train, 30, opt), coder, test),
			"Pegasos": errorRate(testkit.Must(pegasos.Classifier()), coder, test),
			"Refine":  errorRate(refined, moved, test),
		} {
			if rate > 0.04 {
				t.Errorf("%s at scale %g: error %.3f", name, scale, rate)
			}
		}
	}
}

// With one anchor and rows ±1, the hinge loss has the minimiser w = min(1, 1/λ).
func TestPegasosFindsTheMinimizer(t *testing.T) {
	ex := Examples[float64]{Rows: testkit.Matrix[float64](1, slices.Repeat([]float64{1, -1}, 5000)...), Labels: slices.Repeat([]int{0, 1}, 5000)}
	coder := newCoder(t, ex, 1)
	for lambda, want := range map[float64]float64{0.1: 1, 4: 0.25} {
		p := testkit.Must(NewPegasos(coder, lambda, Options{Classes: 2}))
		testkit.NoError(t, p.Learn(t.Context(), ex))
		testkit.Close(t, "w, b", testkit.Must(p.Classifier()).Weights().Clone().Data, []float64{want, 0, -want, 0}, 0.01)
	}
}

// Where k-means spends the anchors on a direction that does not matter, moving
// them must help even a classifier that is trained afresh.
func TestRefinedAnchorsAreBetter(t *testing.T) {
	draw := func(seed uint64) Examples[float32] {
		ex, rng := rings[float32](seed, 1500, 1), testkit.Rand(seed)
		ex.Rows = testkit.Generate[float32](1500, 4, func(i, j int) float64 {
			if j < 2 {
				return float64(ex.Rows.Row(i)[j])
			}
			return 3 * rng.NormFloat64()
		})
		return ex
	}
	train, test, opt := draw(1), draw(2), Options{Classes: 3}
	coder := newCoder(t, train, 10, lpc.WithNearest(4))
	moved, _, err := Refine(t.Context(), coder, train, Refinement{Epochs: 30}, opt)
	testkit.NoError(t, err)
	if moved.Graph() != coder.Graph() || moved.Lambda() != coder.Lambda() {
		t.Error("the graph or λ changed")
	}
	before, after := errorRate(solveDual(t, coder, train, 4, opt), coder, test), errorRate(solveDual(t, moved, train, 4, opt), moved, test)
	if after > 0.7*before {
		t.Errorf("error %.3f before, and %.3f after", before, after)
	}
}

// Where two classes overlap entirely, the heavier must win.
func TestClassWeights(t *testing.T) {
	ex := rings[float32](1, 400, 1)
	for i := range ex.Labels {
		ex.Labels[i] = i % 2
	}
	coder := newCoder(t, ex, 3)
	for heavy := range 2 {
		opt, all := Options{Classes: 2, ClassWeights: []float64{1, 1}}, Examples[float32]{Rows: ex.Rows, Labels: slices.Repeat([]int{heavy}, 400)}
		opt.ClassWeights[heavy] = 20
		pegasos := testkit.Must(NewPegasos(coder, 0.01, opt))
		testkit.NoError(t, pegasos.Learn(t.Context(), ex))
		moved, refined, err := Refine(t.Context(), coder, ex, Refinement{Epochs: 20}, opt)
		testkit.NoError(t, err)
		testkit.Close(t, "rows given the lighter class", []float64{
			errorRate(solveDual(t, coder, ex, 0.1, opt), coder, all), errorRate(testkit.Must(pegasos.Classifier()), coder, all), errorRate(refined, moved, all),
		}, []float64{0, 0, 0}, 0.1)
	}
}

func TestWorkersChangeNothing(t *testing.T) {
	ex := rings[float32](1, 500, 1)
	coder := newCoder(t, ex, 10)
	train := func(workers int) []float32 {
		opt := Options{Classes: 3, Workers: workers}
		p := testkit.Must(NewPegasos(coder, 1e-3, opt))
		testkit.NoError(t, p.Learn(t.Context(), ex))
		return slices.Concat(solveDual(t, coder, ex, 4, opt).Weights().Data, testkit.Must(p.Classifier()).Weights().Data)
	}
	testkit.Close(t, "weights", train(16), train(1), 0)
}

func TestCalibrate(t *testing.T) {
	rng := testkit.Rand(1)
	scores, labels, p := testkit.Normal[float64](rng, 8000, 4), make([]int, 8000), make([]float64, 4)
	for i := range labels {
		calibrate.Softmax(p, scores.Row(i), 0.4)
		for u := rng.Float64() - p[0]; u > 0 && labels[i] < 3; u -= p[labels[i]] {
			labels[i]++
		}
	}
	scores.Row(0)[(labels[0]+1)%4] = 1e9 // one outlier
	testkit.Close(t, "temperature", []float64{Calibrate(scores, labels, nil)}, []float64{0.4}, 0.03)

	// Four flawless predictions earn a confidence of 5/6.
	calibrate.Softmax(p[:2], []float64{1, -1}, Calibrate(testkit.Matrix[float64](2, 1, -1, 1, -1, -1, 1, -1, 1), []int{0, 0, 1, 1}, nil))
	testkit.Close(t, "confidence", p[:1], []float64{5.0 / 6}, 0.01)
}

func TestMostProbableIsBest(t *testing.T) {
	testkit.Both(t, testMostProbableIsBest[float32], testMostProbableIsBest[float64])
}

func testMostProbableIsBest[T kernel.Float](t *testing.T) {
	plain := testkit.Must(New(blas.NewMatrix[T](3, 2), 1, 3))
	for _, temperature := range []float64{1e-4, 1, 1e3} {
		c := testkit.Must(plain.WithTemperature(temperature))
		for _, scores := range [][]T{{0, 1e-30, 0}, {1, 1, 1}, {-3e38, 3e38, 0}, {1, 1, 1 + T(2*fp.Roundoff[T]())}} {
			p := make([]T, 3)
			c.Probabilities(p, scores)
			if testkit.Close(t, "sum", []T{p[0] + p[1] + p[2]}, []T{1}, 1e-6); Best(p) != Best(scores) {
				t.Errorf("scores %v have probabilities %v", scores, p)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	ex, opt := rings[float32](1, 30, 1), Options{Classes: 3}
	coder := newCoder(t, ex, 4)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	nan := Examples[float32]{Rows: ex.Rows.Clone(), Labels: ex.Labels}
	nan.Rows.Row(5)[1] = float32(math.NaN())

	for name, test := range map[string]struct {
		ctx  context.Context
		ex   Examples[float32]
		opt  Options
		want error
	}{
		"NaN":           {t.Context(), nan, opt, lpc.ErrNotFinite},
		"labels":        {t.Context(), Examples[float32]{Rows: ex.Rows, Labels: ex.Labels[1:]}, opt, lpc.ErrShape},
		"class":         {t.Context(), ex, Options{Classes: 2}, lpc.ErrRange},
		"no classes":    {t.Context(), ex, Options{}, lpc.ErrSetting},
		"class weights": {t.Context(), ex, Options{Classes: 3, ClassWeights: []float64{1, -1, 1}}, lpc.ErrSetting},
		"shared":        {t.Context(), ex, Options{Classes: 3, Shared: math.NaN()}, lpc.ErrSetting},
		"cancelled":     {cancelled, ex, opt, context.Canceled},
	} {
		_, dualErr := NewDual(test.ctx, coder, test.ex, test.opt)
		_, _, refineErr := Refine(test.ctx, coder, test.ex, Refinement{Epochs: 1}, test.opt)
		p, pegasosErr := NewPegasos(coder, 1, test.opt)
		if pegasosErr == nil {
			pegasosErr = p.Learn(test.ctx, test.ex)
		}
		if !errors.Is(dualErr, test.want) || !errors.Is(refineErr, test.want) || !errors.Is(pegasosErr, test.want) {
			t.Errorf("%s: got %v; %v; %v", name, dualErr, refineErr, pegasosErr)
		}
	}

	if _, _, err := Refine(t.Context(), newCoder(t, ex, 4, lpc.WithAllAnchors()), ex, Refinement{Epochs: 1}, opt); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("refining full LPC: got %v", err)
	}

	c, codes := solveDual(t, coder, ex, 1, opt), coder.NewCodes(30)
	testkit.NoError(t, coder.EncodeBatch(codes, ex.Rows))
	if e, ok := errors.AsType[*lpc.RowError](c.Score(c.NewScores(30, 4), nan.Rows, codes)); !ok || e.Row != 5 {
		t.Errorf("scoring NaN: got %v", e)
	}
	if err := c.Score(c.NewScores(29, 4), ex.Rows, codes); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("no room: got %v", err)
	}
	if codes.Index[9] = 4; !errors.Is(c.Score(c.NewScores(30, 4), ex.Rows, codes), lpc.ErrRange) {
		t.Error("scored a code with an unknown anchor")
	}
}
