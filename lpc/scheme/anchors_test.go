package scheme_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

func TestSingularAnchors(t *testing.T) {
	testkit.Both(t, testSingularAnchors[float32], testSingularAnchors[float64])
}

func testSingularAnchors[T kernel.Float](t *testing.T) {
	const rank = 4
	rng := testkit.Rand(1)
	for _, size := range [][2]int{{600, 9}, {9, 40}} {
		rows := blas.NewMatrix[T](size[0], size[1])
		blas.Mul(rows, testkit.Normal[T](rng, size[0], rank), blas.Pack(testkit.Normal[T](rng, rank, size[1])))
		var svd mat.SVD
		var v mat.Dense
		svd.Factorize(testkit.Dense(rows), mat.SVDThinV)
		svd.VTo(&v)
		for _, m := range []int{2, 100} {
			anchors := blas.Convert[float64](testkit.Must(scheme.SingularAnchors(t.Context(), rows, m)))
			if anchors.Rows != min(m, rank) {
				t.Fatalf("%d anchors of %d, at rank %d", anchors.Rows, m, rank)
			}
			for k := range anchors.Rows {
				want := mat.Col(nil, k, &v)
				floats.Scale(math.Copysign(svd.Values(nil)[k]/math.Sqrt(float64(rows.Rows)), floats.Dot(want, anchors.Row(k))), want)
				testkit.Close(t, "anchor", anchors.Row(k), want, 1e3*fp.Roundoff[T]())
			}
		}
	}
}

func TestAnchorsByClass(t *testing.T) {
	// Class 7 lies in a plane, and class 3 on a line.
	rows, labels := testkit.Matrix[float64](3, 3, 0, 0, 0, 0, 2, 0, 1, 0, 0, 0, 4), []int{7, 3, 7, 3}
	for m, want := range map[int][]float64{
		1: {0, 0, math.Sqrt(20) / 2},
		2: {0, 0, math.Sqrt(20) / 2, 1.5, 0, 0},
		9: {0, 0, math.Sqrt(20) / 2, 1.5, 0, 0, 0, 0.5, 0},
	} {
		testkit.Close(t, "C-OCC", testkit.Must(scheme.ClassSingularAnchors(t.Context(), rows, labels, m)).Data, want, 1e-14)
	}
	testkit.Close(t, "k-means", testkit.Must(scheme.ClassAnchors(t.Context(), rows, labels, 1, kmeans.Options{})).Data, []float64{0, 0, 3, 1.5, 0.5, 0}, 0)
	if _, err := scheme.ClassAnchors(t.Context(), rows, labels[1:], 1, kmeans.Options{}); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("too few labels: got %v", err)
	}
}

// meanObjective evaluates eq. 10, 15 or 16 from dense codes.
func meanObjective[T kernel.Float](t *testing.T, coder *scheme.Coder[T], rows blas.Matrix[T]) (mean float64) {
	p, v, x, codes := coder.Params(), testkit.Dense(coder.Anchors()), testkit.Dense(rows), denseCodes(t, coder, rows)[0]
	var decoded mat.Dense
	decoded.Mul(testkit.Dense(codes), v)
	for i := range rows.Rows {
		code, value := codes.Row(i), oracle.SqDist(x.RawRowView(i), decoded.RawRowView(i))
		if p.Graph != nil {
			value /= 2
			for _, e := range p.Graph.Edges() {
				if p.FullDegrees || code[e.I] != 0 && code[e.J] != 0 {
					value += *p.Lambda * e.Weight * (code[e.I] - code[e.J]) * (code[e.I] - code[e.J])
				}
			}
		}
		for anchor, weight := range code {
			switch d := oracle.SqDist(x.RawRowView(i), v.RawRowView(anchor)); {
			case weight == 0:
			case coder.Name() == scheme.LCC:
				value += *p.Lambda * math.Abs(weight) * d
			case coder.Name() == scheme.LLC && p.Nearest > 0:
				value += *p.Lambda * d * floats.Dot(code, code)
			case coder.Name() == scheme.LLC:
				value += *p.Lambda * weight * weight * math.Exp(2*d / *p.Sigma / *p.Sigma)
			}
		}
		mean += value / float64(rows.Rows)
	}
	return mean
}

func TestLearnAnchors(t *testing.T) {
	testkit.Both(t, testLearnAnchors[float32], testLearnAnchors[float64])
}

func testLearnAnchors[T kernel.Float](t *testing.T) {
	rows := testkit.Normal[T](testkit.Rand(2), 150, 10)
	for _, test := range []struct {
		name scheme.Name
		p    scheme.Params
	}{
		{scheme.LPCS, scheme.Params{Nearest: 3}}, {scheme.LPCS, scheme.Params{Nearest: 3, FullDegrees: true}}, {scheme.LPC, scheme.Params{}},
		{scheme.LLC, scheme.Params{}}, {scheme.LLC, scheme.Params{Nearest: 3}}, {scheme.LCC, scheme.Params{}},
	} {
		coder := testkit.Must(scheme.New(test.name, rows.Slice(0, 8), test.p))
		learnt, objective, err := scheme.LearnAnchors(t.Context(), coder, rows, scheme.LearnOptions{Iterations: 6})
		testkit.NoError(t, err)
		first, last := meanObjective(t, coder, rows), meanObjective(t, learnt, rows)
		testkit.Close(t, fmt.Sprint(test), []float64{objective[0], objective[len(objective)-1]}, []float64{first, last}, 1e-9*first)
		if slices.Reverse(objective); !slices.IsSorted(objective) || len(objective) < 3 || last > 0.97*first {
			t.Errorf("%v: from the last, the objectives are %v", test, objective)
		}
	}
	narrow := testkit.Must(scheme.New(scheme.LLC, rows.Slice(0, 8), scheme.Params{Sigma: new(0.01)}))
	if _, _, err := scheme.LearnAnchors(t.Context(), narrow, rows, scheme.LearnOptions{}); !errors.Is(err, lpc.ErrRange) {
		t.Errorf("an infinite objective: got %v", err)
	}
	if _, _, err := scheme.LearnAnchors(t.Context(), newCoder(form{scheme.LGC, 0}, rows), rows, scheme.LearnOptions{}); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("lgc: got %v", err)
	}
}

func TestDiagnose(t *testing.T) {
	// With λ = 0 on anchors 0 and 1, the rows 3 and 0.5 have the codes (−2, 3) and (½, ½).
	coder := testkit.Must(lpc.New(testkit.Matrix[float64](2, 0, 0, 1, 0), lpc.WithLambda(0)))
	rows := testkit.Matrix[float64](2, 3, 3, 0.5, 1)
	for _, p := range []float64{1, 0.5} {
		far, near := 2*math.Pow(3, 1+p)+3*math.Pow(2, 1+p), math.Pow(0.5, 1+p)
		d := testkit.Must(scheme.Diagnose(t.Context(), coder, rows, p))
		testkit.Close(t, "diagnostics", []float64{d.Reconstruction, d.RMSReconstruction, d.Locality, d.MaxLocality, d.NegativeShare},
			[]float64{2, math.Sqrt(5), (far + near) / 2, far, 0.25}, 1e-12)
	}
}

func TestLocalityBound(t *testing.T) {
	// Here h = 3, d_l = 2, d_u = 3 and M = 2. The LSC terms γ(σ² + d) are 20/12 and 5/6.
	anchors, rows := testkit.Matrix[float64](1, 1, 3), testkit.Matrix[float64](1, 0, 3)
	for name, want := range map[scheme.Name]float64{scheme.LGC: 45 + 8, scheme.LSC: 45 - 2*(5.0/6)/(20.0/12)*4/(2*10)} {
		coder := testkit.Must(scheme.New(name, anchors, scheme.Params{Sigma: new(1.0)}))
		bound := testkit.Must(scheme.LocalityBound(t.Context(), coder, rows, 1))
		if testkit.Close(t, string(name), []float64{bound.Value}, []float64{want}, 1e-12); !bound.Applies {
			t.Errorf("%s: the premise holds", name)
		}
	}

	rng := testkit.Rand(3)
	anchors, rows = testkit.Normal[float64](rng, 30, 20), testkit.Normal[float64](rng, 100, 20)
	for _, name := range []scheme.Name{scheme.LGC, scheme.LSC} {
		for _, sigma := range []float64{0, 1, 5, 100} {
			coder := testkit.Must(scheme.New(name, anchors, scheme.Params{Sigma: &sigma}))
			bound, d := testkit.Must(scheme.LocalityBound(t.Context(), coder, rows, 0.5)), testkit.Must(scheme.Diagnose(t.Context(), coder, rows, 0.5))
			if !bound.Applies || !(d.MaxLocality <= bound.Value) {
				t.Errorf("%s, σ = %v: locality %v, and %+v", name, sigma, d.MaxLocality, bound)
			}
		}
	}
	if _, err := scheme.LocalityBound(t.Context(), newCoder(form{scheme.LPC, 0}, anchors), rows, 1); !errors.Is(err, lpc.ErrSetting) {
		t.Errorf("lpc: got %v", err)
	}
}

func TestPooling(t *testing.T) {
	sparse := &lpc.Codes[float32]{Width: 2, Index: []int32{2, 0, 0, 1, 3, 3}, Weight: []float32{-4, 1, 2, 3, 9, 9}}
	dense := &lpc.Codes[float32]{Width: 3, Weight: []float32{1, 0, -4, 2, 3, 0}}
	for _, codes := range []*lpc.Codes[float32]{sparse, dense} {
		got := slices.Repeat([]float32{7}, 9)
		testkit.NoError(t, errors.Join(scheme.SumPool(got[:3], codes, 0, 2), scheme.MaxPool(got[3:6], codes, 0, 2), scheme.MaxAbsPool(got[6:], codes, 0, 2)))
		testkit.Close(t, "pools", got, []float32{3, 3, -4, 2, 3, 0, 2, 3, 4}, 0)
		if err := scheme.SumPool(got[:3], codes, 0, 3); err == nil {
			t.Error("pooled an unknown anchor or row")
		}
	}
}
