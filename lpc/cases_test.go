package lpc_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// sixAnchors have exact ties among their distances.
var sixAnchors = []float64{0, 0, 2, 0, 0, 1, 3, 2, -1, 3, 5, 5}

func options(o ...lpc.Option) []lpc.Option { return o }

func affine(values []float64, scale, offset float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = v*scale + offset
	}
	return result
}

// dense returns code i with its weights in anchor order.
func dense[T kernel.Float](codes *lpc.Codes[T], i, anchors int) []float64 {
	code := make([]float64, anchors)
	index, weight := codes.Row(i)
	for j, w := range weight {
		if index != nil {
			j = int(index[j])
		}
		code[j] = float64(w)
	}
	return code
}

// eachWay encodes x alone and in a batch, and passes on both codes.
func eachWay[T kernel.Float](t *testing.T, coder lpc.Coder[T], x []float64, check func(code []float64)) {
	t.Helper()
	rows, codes := testkit.Matrix[T](len(x), slices.Repeat(x, 19)...), coder.NewCodes(19)
	testkit.NoError(t, coder.EncodeBatch(codes, rows))
	clear(codes.Weight[:codes.Width])
	testkit.NoError(t, coder.Encode(codes, rows.Row(0)))
	for i := range rows.Rows {
		check(dense(codes, i, coder.Anchors().Rows))
	}
}

// sideways returns the code of a row that projects on anchor 0, where the only
// other is √58 away and λW is as given.
func sideways(lambdaW float64) []float64 {
	second := 4 * lambdaW / (58 + 8*lambdaW)
	return []float64{1 - second, second}
}

func TestCases(t *testing.T) { testkit.Both(t, testCases[float32], testCases[float64]) }

func testCases[T kernel.Float](t *testing.T) {
	x, k2, s4 := []float64{1.25, 0.5}, lpc.WithGraphNeighbors(2), lpc.WithNearest(4)
	onFour := []float64{0.267054442, 0.281048296, 0.241262053, 0.210635209, 0, 0}
	unit, third := options(lpc.WithLambda(0.1), lpc.WithBandwidth(1)), []float64{1. / 3, 1. / 3, 1. / 3}
	for _, test := range []struct {
		name       string
		anchors, x []float64
		options    []lpc.Option
		want       []float64
	}{
		{"subgraph", sixAnchors, x, options(k2, s4), onFour},
		{"full degrees", sixAnchors, x, options(k2, s4, lpc.WithFullDegrees()),
			[]float64{0.267652849, 0.295205810, 0.221754655, 0.215386685, 0, 0}},
		{"all anchors", sixAnchors, x, options(k2),
			[]float64{0.235985333, 0.298668771, 0.204237422, 0.280119942, 0.028326683, -0.047338150}},
		{"offset", affine(sixAnchors, 1, 1e6), affine(x, 1, 1e6), options(k2, s4), onFour},
		{"scaled down", affine(sixAnchors, 0x1p-10, 0), affine(x, 0x1p-10, 0), options(k2, s4), onFour},
		{"squares underflow float32", affine(sixAnchors, 0x1p-140, 0), affine(x, 0x1p-140, 0), options(k2, s4), onFour},
		{"squares overflow float32", affine(sixAnchors, 0x1p124, 0), affine(x, 0x1p124, 0), options(k2, s4), onFour},
		{"two anchors", []float64{0, 1}, []float64{0.25}, unit, []float64{0.693154071, 0.306845929}},
		{"at the mean", []float64{0, 1}, []float64{0.5}, unit, []float64{0.5, 0.5}},
		{"far outside", []float64{0, 1}, []float64{1000}, unit, []float64{-771.729974747, 772.729974747}},
		{"far to the side", []float64{0, 0, 3, 7}, []float64{700000, -300000}, nil, sideways(0.35 * 58 * math.Exp(-1))},
		{"collinear", []float64{0, 1, 2}, []float64{0.5}, options(lpc.WithLambda(0)), []float64{7. / 12, 1. / 3, 1. / 12}},
		{"duplicates", []float64{1, 0, 1, 0, -1, 0}, []float64{0, 0}, options(lpc.WithLambda(0)), []float64{0.25, 0.25, 0.5}},
		{"on identical anchors", []float64{2, 2, 2, 2, 2, 2}, []float64{2, 2}, nil, third},
		{"off identical anchors", []float64{2, 2, 2, 2, 2, 2}, []float64{5, 5}, nil, third},
		{"identical anchors, no graph", []float64{2, 2, 2, 2, 2, 2}, []float64{5, 5}, options(lpc.WithLambda(0)), third},
		{"one anchor", []float64{3, 4}, []float64{-1e9, 7}, nil, []float64{1}},
	} {
		t.Run(test.name, func(t *testing.T) {
			anchors := testkit.Matrix[T](len(test.x), test.anchors...)
			coders := []*lpc.LPC[T]{testkit.Must(lpc.New(anchors, test.options...))}
			if coders[0].Width() == anchors.Rows {
				coders = append(coders, testkit.Must(lpc.New(anchors, append(options(lpc.WithAllAnchors()), test.options...)...)))
			}
			for _, coder := range coders {
				eachWay(t, coder, test.x, func(code []float64) {
					testkit.Close(t, fmt.Sprint("all anchors: ", coder.AllAnchors()), code, test.want, testkit.Allowed[T](test.want))
				})
			}
		})
	}
}

// Four remote anchors have edge weights near 1e-14, which leaves κ as large.
func TestNearlySingular(t *testing.T) {
	testkit.Both(t, testNearlySingular[float32], testNearlySingular[float64])
}

func testNearlySingular[T kernel.Float](t *testing.T) {
	anchors, x := testkit.Matrix[T](2, append(slices.Clone(sixAnchors), 26, 26, 26, -26, -26, 26, -26, -26)...), []float64{1.25, 0.5}
	problem := oracle.New(testkit.Dense(anchors), 5).Problem(x, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
	for _, scheme := range options(lpc.WithNearest(10), lpc.WithAllAnchors()) {
		eachWay(t, testkit.Must(lpc.New(anchors, scheme)), x, func(code []float64) {
			checkSum[T](t, code)
			if e := problem.BackwardError(code); !(e <= 1e-10+4*fp.Roundoff[T]()) {
				t.Fatalf("backward error %g", e)
			}
		})
	}
}

func TestHeatGraph(t *testing.T) { testkit.Both(t, testHeatGraph[float32], testHeatGraph[float64]) }

func testHeatGraph[T kernel.Float](t *testing.T) {
	coder := testkit.Must(lpc.New(testkit.Matrix[T](2, sixAnchors...), lpc.WithGraphNeighbors(2)))
	testkit.Close(t, "t, λ", []float64{coder.Graph().Bandwidth(), coder.Lambda()}, []float64{5, 1.75}, 1e-15)

	for _, shape := range testkit.Shapes {
		for _, m := range []int{1, 2, 6, 200} {
			anchors := testkit.Draw[T](shape, testkit.Rand(1), m, 3)
			got, want := testkit.Must(lpc.HeatGraph(t.Context(), anchors, 3)), oracle.New(testkit.Dense(anchors), 5)
			rebuilt := testkit.Must(lpc.NewGraph(m, got.Edges(), got.Bandwidth()))
			testkit.Close(t, shape.Name+": t", []float64{got.Bandwidth()}, []float64{want.T}, 0)
			for _, g := range []*lpc.Graph{got, rebuilt} {
				weights := blas.NewMatrix[float64](m, m)
				for n := range weights.Data {
					weights.Data[n] = g.Weight(n/m, n%m)
				}
				testkit.Close(t, shape.Name+": W", weights.Data, want.W.RawMatrix().Data, 0)
			}
		}
	}
}

func TestWithGraph(t *testing.T) {
	// One edge of weight w between anchors 0 and 1 gives γ₁ = (x + 4λw)/(1 + 8λw).
	graph := testkit.Must(lpc.NewGraph(2, []lpc.Edge{{I: 1, J: 0, Weight: 0.5}}, 10))
	coder := testkit.Must(lpc.New(testkit.Matrix[float64](1, 0, 1), lpc.WithGraph(graph)))
	eachWay(t, coder, []float64{0.25}, func(code []float64) {
		testkit.Close(t, "γ₁", code[1:], []float64{(0.25 + 4*3.5*0.5) / (1 + 8*3.5*0.5)}, 1e-12)
	})
}

func TestDecode(t *testing.T) { testkit.Both(t, testDecode[float32], testDecode[float64]) }

// With λ = 0 and anchors that span the space, Vγ is x itself.
func testDecode[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(2)
	anchors, rows := testkit.Normal[T](rng, 30, 3), testkit.Normal[T](rng, 25, 3)
	for _, scheme := range options(lpc.WithNearest(8), lpc.WithAllAnchors()) {
		coder := testkit.Must(lpc.New(anchors, scheme, lpc.WithLambda(0)))
		codes, decoded := coder.NewCodes(rows.Rows), testkit.Normal[T](rng, rows.Rows, 3)
		testkit.NoError(t, coder.EncodeBatch(codes, rows))
		testkit.NoError(t, lpc.Decode(decoded, codes, coder.Anchors()))
		testkit.Close(t, "Vγ", decoded.Clone().Data, rows.Clone().Data, math.Sqrt(fp.Roundoff[T]())/10)
	}
}
