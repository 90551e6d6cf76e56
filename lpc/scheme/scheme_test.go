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
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

type form struct {
	name    scheme.Name
	nearest int
}

// forms returns every scheme, and again over the nearest anchors where it can be.
func forms() (list []form) {
	for _, name := range scheme.Names() {
		if list = append(list, form{name, 0}); name.Uses(0).Nearest && name != scheme.LPCS {
			list = append(list, form{name, 5})
		}
	}
	return list
}

func newCoder[T kernel.Float](f form, anchors blas.Matrix[T]) *scheme.Coder[T] {
	return testkit.Must(scheme.New(f.name, anchors, scheme.Params{Nearest: f.nearest}))
}

// denseCodes returns the codes of a batch, and of each row alone, in anchor order.
func denseCodes[T kernel.Float](t *testing.T, coder lpc.Coder[T], rows blas.Matrix[T]) (both [2]blas.Matrix[float64]) {
	t.Helper()
	batch, one, sum := coder.NewCodes(rows.Rows), coder.NewCodes(1), make([]T, coder.Anchors().Rows)
	testkit.NoError(t, coder.EncodeBatch(batch, rows))
	for way := range both {
		both[way] = blas.NewMatrix[float64](rows.Rows, len(sum))
		for i := range rows.Rows {
			if way == 0 {
				testkit.NoError(t, scheme.SumPool(sum, batch, i, i+1))
			} else {
				testkit.NoError(t, errors.Join(coder.Encode(one, rows.Row(i)), scheme.SumPool(sum, one, 0, 1)))
			}
			copy(both[way].Row(i), blas.Convert[float64](blas.RowVector(sum)).Data)
		}
	}
	return both
}

// literal returns the code of a scheme that has a closed form, as its equation has it.
func literal(name scheme.Name, p scheme.Params, anchors *mat.Dense, x []float64) []float64 {
	m, _ := anchors.Dims()
	near := oracle.Rank(anchors, x)
	if p.Nearest > 0 {
		near = near[:p.Nearest]
	}
	d, terms := make([]float64, len(near)), make([]float64, len(near))
	for j, anchor := range near {
		v := anchors.RawRowView(anchor)
		switch d[j] = oracle.SqDist(x, v); name {
		case scheme.LGC:
			terms[j] = math.Exp(-(d[j] - d[0]) / *p.Sigma / *p.Sigma)
		case scheme.LSC:
			terms[j] = 1 / (*p.Sigma**p.Sigma + d[j])
		case scheme.Inverse:
			terms[j] = 1 / max(math.Sqrt(d[j]), 1e-300)
		case scheme.GOCC, scheme.COCC:
			terms[j] = floats.Dot(x, v) / max(floats.Dot(v, v), 1e-300)
		}
	}
	if name == scheme.LLC {
		return oracle.LLC(anchors, x, near, func(j int) float64 {
			if p.Nearest > 0 {
				return *p.Lambda * floats.Sum(d)
			}
			return *p.Lambda * math.Exp(2*d[j] / *p.Sigma / *p.Sigma)
		})
	}
	code := make([]float64, m)
	for j, anchor := range near {
		code[anchor] = terms[j] / max(floats.Norm(terms, 1), 1e-300)
	}
	return code
}

// lassoViolation returns how far a code is from the optimality conditions of
// eq. 16 or 18, relative to the size of the terms in them.
func lassoViolation(name scheme.Name, p scheme.Params, anchors *mat.Dense, x, code []float64) (worst float64) {
	var residual mat.VecDense
	residual.MulVec(anchors.T(), mat.NewVecDense(len(code), code))
	floats.Sub(residual.RawVector().Data, x)
	size := floats.Norm(x, 2)
	for i, weight := range code {
		size += math.Abs(weight) * floats.Norm(anchors.RawRowView(i), 2)
	}
	for i, weight := range code {
		v := anchors.RawRowView(i)
		gradient, scale, penalty := 2*floats.Dot(v, residual.RawVector().Data), 2*floats.Norm(v, 2)*size, *p.Lambda*oracle.SqDist(x, v)
		if name == scheme.GRSC {
			penalty = *p.Beta
			for j, other := range code {
				gradient += 2 * *p.Lambda * p.Graph.Weight(i, j) * (weight - other)
				scale += 2 * *p.Lambda * p.Graph.Weight(i, j) * (math.Abs(weight) + math.Abs(other))
			}
		}
		violation := max(0, math.Abs(gradient)-penalty)
		if weight != 0 {
			violation = math.Abs(gradient + math.Copysign(penalty, weight))
		}
		if violation > 0 {
			worst = max(worst, violation/(scale+penalty))
		}
	}
	return worst
}

func checkEquations[T kernel.Float](t *testing.T, anchors, rows blas.Matrix[T]) {
	v, x, unchecked := testkit.Dense(anchors), testkit.Dense(rows), 0
	defer func() {
		// Of LLC's four codes for each row, most must be within the oracle's reach.
		if unchecked > 2*rows.Rows {
			t.Errorf("%d codes of %d rows went unchecked", unchecked, rows.Rows)
		}
	}()
	for _, f := range forms() {
		coder := newCoder(f, anchors)
		for _, codes := range denseCodes(t, coder, rows) {
			for i := range rows.Rows {
				what, code := fmt.Sprintf("%v on %d×%d, row %d", f, anchors.Rows, anchors.Cols, i), codes.Row(i)
				if coder.SumsToOne() {
					testkit.Close(t, what+": Σγ", []float64{floats.Sum(code)}, []float64{1}, testkit.Allowed[T](code))
				}
				switch f.name {
				case scheme.LPCS, scheme.LPC: // package lpc tests them
				case scheme.LCC, scheme.GRSC:
					if e := lassoViolation(f.name, coder.Params(), v, x.RawRowView(i), code); !(e <= 1e-7+16*fp.Roundoff[T]()) {
						t.Errorf("%s: optimality is violated by %g", what, e)
					}
				default:
					if want := literal(f.name, coder.Params(), v, x.RawRowView(i)); want != nil {
						testkit.Close(t, what, code, want, testkit.Allowed[T](want))
					} else {
						unchecked++
					}
				}
			}
		}
	}
}

func TestEquations(t *testing.T) { testkit.Both(t, testEquations[float32], testEquations[float64]) }

func testEquations[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		t.Run(shape.Name, func(t *testing.T) {
			rng := testkit.Rand(1)
			for _, size := range [][2]int{{25, 2}, {19, 70}} {
				anchors, rows := testkit.Draw[T](shape, rng, size[0], size[1]), testkit.Draw[T](shape, rng, 19, size[1])
				copy(rows.Row(1), anchors.Row(7))
				kernel.Rescale(rows.Row(2), rows.Row(2), 0, 30)
				clear(rows.Row(3))
				checkEquations(t, anchors, rows)
			}
		})
	}
	t.Run("usps", func(t *testing.T) {
		rows := testkit.Load[T](t, testkit.USPS, 130)
		checkEquations(t, rows.Slice(0, 100), rows.Slice(100, 130))
	})
}

// Under a large offset, LCC's gradient is all rounding error, and its optimality
// conditions say little. Weight 1 on the nearest anchor is then the code to beat.
func TestLCCUnderAnOffset(t *testing.T) {
	for offset, wantErr := range map[float64]error{1e3: nil, 1e5: nil, 1e7: lpc.ErrRange, 1e9: lpc.ErrRange} {
		rng := testkit.Rand(5)
		draw := func(int, int) float64 { return offset + rng.NormFloat64() }
		anchors, rows := testkit.Generate[float64](40, 5, draw), testkit.Generate[float64](20, 5, draw)
		for _, name := range []scheme.Name{scheme.GRSC, scheme.LCC} {
			coder := newCoder(form{name, 0}, anchors)
			if err := coder.EncodeBatch(coder.NewCodes(20), rows); !errors.Is(err, wantErr) {
				t.Fatalf("%s at %g: got %v", name, offset, err)
			}
		}
		for i := 0; i < rows.Rows && wantErr == nil; i++ {
			v := testkit.Dense(anchors)
			trivial := 1.3 * oracle.SqDist(rows.Row(i), v.RawRowView(oracle.Rank(v, rows.Row(i))[0]))
			if got := meanObjective(t, newCoder(form{scheme.LCC, 0}, anchors), rows.Slice(i, i+1)); got > trivial*(1+1e-4) {
				t.Errorf("offset %g, row %d: objective %v, and %v on the nearest anchor alone", offset, i, got, trivial)
			}
		}
	}
}

func TestNearestFormsOnManyAnchors(t *testing.T) {
	rng := testkit.Rand(2)
	anchors, rows := testkit.Normal[float32](rng, 1100, 3), testkit.Normal[float32](rng, 5, 3)
	for _, f := range []form{{scheme.LLC, 4}, {scheme.LLC, simd.MaxOrder + 1}, {scheme.LSC, 4}} {
		coder := newCoder(f, anchors)
		for i, codes := range denseCodes(t, coder, rows) {
			testkit.Close(t, fmt.Sprint(f), codes.Row(i), literal(f.name, coder.Params(), testkit.Dense(anchors), testkit.Dense(rows).RawRowView(i)), 1e-4)
		}
	}
}

func TestCases(t *testing.T) { testkit.Both(t, testCases[float32], testCases[float64]) }

func testCases[T kernel.Float](t *testing.T) {
	type params = scheme.Params
	zero, one, unit := new(0.0), new(1.0), []float64{0, 1}
	for _, test := range []struct {
		name             scheme.Name
		params           params
		anchors, x, want []float64
	}{
		{scheme.LGC, params{Sigma: one}, unit, []float64{-30}, []float64{1, math.Exp(-61)}},
		{scheme.LGC, params{Sigma: zero}, unit, []float64{0}, []float64{1, 0}},
		{scheme.LGC, params{Sigma: zero}, unit, []float64{0.5}, []float64{0.5, 0.5}},
		{scheme.LGC, params{Sigma: new(1e100)}, unit, []float64{0}, []float64{0.5, 0.5}},
		{scheme.LSC, params{Sigma: zero}, unit, []float64{0}, []float64{1, 0}},
		{scheme.LSC, params{Sigma: zero}, unit, []float64{0.25}, []float64{0.9, 0.1}},
		{scheme.Inverse, params{}, unit, []float64{0}, []float64{1, 0}},
		{scheme.Inverse, params{}, unit, []float64{0.25}, []float64{0.75, 0.25}},
		{scheme.LLC, params{}, unit, []float64{0.5}, []float64{0.5, 0.5}},
		{scheme.LLC, params{}, []float64{2, 2}, []float64{2}, []float64{0.5, 0.5}},
		{scheme.LLC, params{Lambda: zero}, []float64{0, 1, 2}, []float64{0.5}, []float64{7. / 12, 1. / 3, 1. / 12}},
		{scheme.LCC, params{}, []float64{1, 2}, []float64{2}, []float64{0, 1}},
		{scheme.GRSC, params{Lambda: zero, Beta: new(0.5)}, []float64{1, 0, 0, 1}, []float64{1, 1}, []float64{0.75, 0.75}},
		{scheme.GOCC, params{}, []float64{2, 0, 0, 0, 1, 0}, []float64{2, -3, 9}, []float64{0.25, -0.75}},
		{scheme.GOCC, params{}, []float64{2, 0, 0, 0, 1, 0}, []float64{0, 0, 9}, []float64{0, 0}},
	} {
		for _, test.params.Nearest = range []int{0, 3} {
			if test.params.Nearest > 0 && !test.name.Uses(0).Nearest {
				continue
			}
			coder := testkit.Must(scheme.New(test.name, testkit.Matrix[T](len(test.x), test.anchors...), test.params))
			for _, code := range denseCodes(t, coder, testkit.Matrix[T](len(test.x), test.x...)) {
				for j, want := range test.want { // even a tiny weight must be right
					testkit.Close(t, fmt.Sprint(test.name, " of ", test.x), code.Data[j:j+1], []float64{want}, 1e-4*math.Abs(want))
				}
			}
		}
	}
}

func TestDefaultsFollowTheScale(t *testing.T) {
	rng := testkit.Rand(3)
	anchors, rows := testkit.Normal[float64](rng, 20, 6).Clone(), testkit.Normal[float64](rng, 9, 6).Clone()
	for _, f := range forms() {
		want := denseCodes(t, newCoder(f, anchors), rows)[0]
		for _, scale := range []float64{1e-100, 3, 1e100} {
			v, x := anchors.Clone(), rows.Clone()
			floats.Scale(scale, v.Data)
			floats.Scale(scale, x.Data)
			testkit.Close(t, fmt.Sprint(f, " times ", scale), denseCodes(t, newCoder(f, v), x)[0].Data, want.Data, 1e-8)
		}
	}
}

func TestCoderContract(t *testing.T) {
	testkit.Both(t, testCoderContract[float32], testCoderContract[float64])
}

func testCoderContract[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(4)
	anchors, rows := testkit.Normal[T](rng, 14, 9), testkit.Normal[T](rng, 600, 9)
	for _, f := range forms() {
		mine := anchors.Clone()
		coder := newCoder(f, mine)
		clear(mine.Data)
		want, got := coder.NewCodes(rows.Rows), coder.NewCodes(rows.Rows)
		if allocs := testing.AllocsPerRun(4, func() {
			testkit.NoError(t, errors.Join(coder.Encode(want, rows.Row(0)), coder.EncodeBatch(want, rows)))
		}); allocs != 0 {
			t.Errorf("%v: %v allocations", f, allocs)
		}

		// The parameters make the same coder, and neither workers nor neighbours change a bit.
		again := testkit.Must(scheme.New(f.name, anchors, coder.Params()))
		testkit.NoError(t, lpc.EncodeAll(t.Context(), again, got, rows.Slice(5, 600), 4))
		testkit.Close(t, fmt.Sprint(f), got.Weight[:595*got.Width], want.Weight[5*got.Width:], 0)

		bad := rows.Clone()
		bad.Row(21)[3] = T(math.NaN())
		clear(got.Weight)
		err := coder.EncodeBatch(got, bad)
		if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != 21 || !errors.Is(err, lpc.ErrNotFinite) ||
			!slices.Equal(got.Weight[:21*got.Width], want.Weight[:21*got.Width]) {
			t.Errorf("%v with NaN: got %v", f, err)
		}

		// A finite row gets a finite code or an error, however far away.
		for _, far := range []float64{1e10, 1e25, 3e38, min(fp.Huge[T](), 1e139)} {
			if err := coder.Encode(got, slices.Repeat([]T{T(far)}, 9)); err != nil && !errors.Is(err, lpc.ErrRange) {
				t.Errorf("%v at %g: %v", f, far, err)
			} else if err == nil && slices.ContainsFunc(got.Weight[:got.Width], func(w T) bool { return w*0 != 0 }) {
				t.Errorf("%v at %g: %v", f, far, got.Weight[:got.Width])
			}
		}
	}
}

func TestBadParams(t *testing.T) {
	anchors := blas.NewMatrix[float32](lpc.MaxWidth+1, 1)
	for name, p := range map[scheme.Name]scheme.Params{
		"pca": {}, scheme.LGC: {Sigma: new(-1.0)}, scheme.LSC: {Lambda: new(1.0)}, scheme.Inverse: {Nearest: -1},
		scheme.LLC: {Nearest: 5, Sigma: new(1.0)}, scheme.LCC: {}, scheme.GOCC: {Nearest: 3}, scheme.LPCS: {Beta: new(1.0)},
	} {
		if _, err := scheme.New(name, anchors, p); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Each far anchor's term is less than half a unit in the last place of the
// nearest's, so a running sum would lose them all.
func TestManySmallTerms(t *testing.T) {
	const m = 5000
	radius := math.Sqrt(-math.Log(5e-8))
	anchors := testkit.Generate[float32](m, 2, func(i, j int) float64 {
		return float64(min(i, 1)) * radius * math.Sin(2*math.Pi*float64(i)/(m-1)+float64(j)*math.Pi/2)
	})
	coder := testkit.Must(scheme.New(scheme.LGC, anchors, scheme.Params{Sigma: new(1.0)}))
	for _, codes := range denseCodes(t, coder, blas.NewMatrix[float32](1, 2)) {
		testkit.Close(t, "the nearest's weight", codes.Data[:1], []float64{1 / (1 + (m-1)*5e-8)}, 1e-5)
	}
}

func TestValuesPastTheLimit(t *testing.T) {
	anchors := testkit.Normal[float64](testkit.Rand(1), 12, 3)
	for _, f := range forms() {
		coder := newCoder(f, anchors)
		if err := coder.Encode(coder.NewCodes(1), []float64{0, 1e145, 0}); !errors.Is(err, lpc.ErrRange) {
			t.Errorf("%v: got %v", f, err)
		}
	}
}
