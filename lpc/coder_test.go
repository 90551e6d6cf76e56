package lpc_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

var schemes = options(lpc.WithNearest(10), lpc.WithAllAnchors())

func encode[T kernel.Float](coder lpc.Coder[T], rows blas.Matrix[T]) *lpc.Codes[T] {
	codes := coder.NewCodes(rows.Rows)
	if err := coder.EncodeBatch(codes, rows); err != nil {
		panic(err)
	}
	return codes
}

// same reports whether a begins with the codes of b from row first on, bit for bit.
func same[T kernel.Float](a, b *lpc.Codes[T], first, rows int) bool {
	for i := range rows {
		indexA, weightA := a.Row(i)
		indexB, weightB := b.Row(first + i)
		if !slices.Equal(indexA, indexB) || !slices.Equal(weightA, weightB) {
			return false
		}
	}
	return true
}

func TestBatchBitsAreFixed(t *testing.T) {
	testkit.Both(t, testBatchBitsAreFixed[float32], testBatchBitsAreFixed[float64])
}

func testBatchBitsAreFixed[T kernel.Float](t *testing.T) {
	for _, shape := range testkit.SlowShapes() {
		rng := testkit.Rand(1)
		anchors, rows := testkit.Draw[T](shape, rng, 45, 21), testkit.Draw[T](shape, rng, testkit.Size(1100, 300), 21)
		for _, scheme := range schemes {
			coder := testkit.Must(lpc.New(anchors, scheme))
			want, got := encode(coder, rows), coder.NewCodes(rows.Rows)
			for _, span := range [][2]int{{0, 1}, {17, 18}, {3, 22}, {101, 170}} {
				testkit.NoError(t, coder.EncodeBatch(got, rows.Slice(span[0], span[1])))
				if !same(got, want, span[0], span[1]-span[0]) {
					t.Errorf("%s: rows %v differ by themselves", shape.Name, span)
				}
			}
			for _, workers := range []int{1, 16} {
				clear(got.Weight)
				testkit.NoError(t, lpc.EncodeAll(t.Context(), coder, got, rows, workers))
				if !same(got, want, 0, rows.Rows) {
					t.Errorf("%s: %d workers differ", shape.Name, workers)
				}
			}
		}
	}
}

// A few rows have kernels of their own. The sizes are for the plain and the quantized product, in one chunk and
// in several, with and without anchors beyond the table of pairs.
func TestFewRowsHaveTheBitsOfMany(t *testing.T) {
	testkit.Both(t, testFewRowsHaveTheBitsOfMany[float32], testFewRowsHaveTheBitsOfMany[float64])
}

func testFewRowsHaveTheBitsOfMany[T kernel.Float](t *testing.T) {
	sizes := [][3]int{{7, 3, 7}, {100, 16, 10}, {100, 256, 16}, {300, 10, 17}, {1030, 12, 5}, {2300, 70, 4}}
	for _, size := range sizes[:testkit.Size(6, 4)] {
		for _, shape := range testkit.SlowShapes()[:testkit.Size(len(testkit.SlowShapes()), 2)] {
			rng := testkit.Rand(1)
			anchors, rows := testkit.Draw[T](shape, rng, size[0], size[1]), testkit.Draw[T](shape, rng, 2*simd.MaxLanes, size[1])
			coder := testkit.Must(lpc.New(anchors, lpc.WithNearest(size[2])))
			want, got := encode(coder, rows), coder.NewCodes(rows.Rows)
			for first, n := 0, 1; first+n <= rows.Rows; first, n = first+n, n+1 {
				testkit.NoError(t, coder.EncodeBatch(got, rows.Slice(first, first+n)))
				if !same(got, want, first, n) {
					t.Errorf("%s %v: %d rows differ by themselves", shape.Name, size, n)
				}
			}
			for i := range rows.Rows {
				testkit.NoError(t, coder.Encode(got, rows.Row(i)))
				if !same(got, want, i, 1) {
					t.Errorf("%s %v: row %d differs alone", shape.Name, size, i)
				}
			}
		}
	}
}

func TestCoderIsShared(t *testing.T) {
	rng := testkit.Rand(2)
	anchors, rows := testkit.Normal[float32](rng, 60, 12), testkit.Normal[float32](rng, 200, 12)
	for _, scheme := range schemes {
		mine := anchors.Clone()
		coder := testkit.Must(lpc.New(mine, scheme))
		want := encode(coder, rows)
		clear(mine.Data) // the coder has its own copy
		var wg sync.WaitGroup
		for g := range 16 {
			wg.Go(func() {
				codes := encode(coder, rows.Slice(g, rows.Rows))
				if !same(codes, want, g, rows.Rows-g) {
					t.Errorf("goroutine %d got other codes", g)
				}
				_, weight := want.Row(g)
				if err := coder.Encode(codes, rows.Row(g)); err != nil || math.Abs(float64(codes.Weight[0]-weight[0])) > 2e-4 {
					t.Errorf("goroutine %d: weight %v, want %v; error %v", g, codes.Weight[0], weight[0], err)
				}
			})
		}
		wg.Wait()
	}
}

func TestEncodingAllocatesNothing(t *testing.T) {
	testkit.Both(t, testEncodingAllocatesNothing[float32], testEncodingAllocatesNothing[float64])
}

func testEncodingAllocatesNothing[T kernel.Float](t *testing.T) {
	check := func(t *testing.T, anchors, rows blas.Matrix[T], scheme lpc.Option) {
		coder := testkit.Must(lpc.New(anchors, scheme))
		codes := coder.NewCodes(rows.Rows)
		if allocs := testing.AllocsPerRun(2, func() {
			var onStack [1024]T
			testkit.NoError(t, coder.Encode(codes, onStack[:copy(onStack[:], rows.Row(0))]))
			testkit.NoError(t, coder.EncodeBatch(codes, rows))
		}); allocs != 0 {
			t.Errorf("%d×%d anchors: %v allocations", anchors.Rows, anchors.Cols, allocs)
		}
	}
	rng := testkit.Rand(3)
	for _, scheme := range append(options(lpc.WithNearest(70)), schemes...) {
		check(t, testkit.Normal[T](rng, 100, 30), testkit.Normal[T](rng, 50, 30), scheme)
	}
	even := func(int, int) float64 { return rng.Float64() }
	check(t, testkit.Generate[T](20000, 2, even), testkit.Generate[T](50, 2, even), lpc.WithNearest(3)) // a tree, and anchors beyond the table
	for _, d := range testkit.Datasets {
		t.Run(d.Name, func(t *testing.T) {
			rows := testkit.Load[T](t, d, 2000)
			check(t, rows.Slice(0, d.Anchors), rows, lpc.WithNearest(d.Nearest))
		})
	}
}

func TestBadRows(t *testing.T) { testkit.Both(t, testBadRows[float32], testBadRows[float64]) }

func testBadRows[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(4)
	small := func(int, int) float64 { return 1e-3 * rng.NormFloat64() }
	anchors, rows := testkit.Generate[T](40, 9, small), testkit.Generate[T](1500, 9, small)
	// The last value overflows a float32 code, and is past the limit in float64.
	for value, kind := range map[float64]error{math.NaN(): lpc.ErrNotFinite, math.Inf(-1): lpc.ErrNotFinite, fp.Huge[T](): lpc.ErrRange} {
		for _, scheme := range schemes {
			coder := testkit.Must(lpc.New(anchors, scheme))
			want := encode(coder, rows)
			for _, row := range []int{0, 21, 1024} {
				bad := rows.Clone()
				bad.Row(row)[8], bad.Row(row + 1)[0], bad.Row(1499)[0] = T(value), T(math.NaN()), T(math.NaN())
				check := func(how string, row int, encode func(*lpc.Codes[T]) error) {
					codes := coder.NewCodes(rows.Rows)
					err := encode(codes)
					if e, ok := errors.AsType[*lpc.RowError](err); !ok || e.Row != row || !errors.Is(err, kind) {
						t.Errorf("%s with %v in row %d: got %v", how, value, row, err)
					}
					if !same(codes, want, 0, row) {
						t.Errorf("%s: the codes before row %d are wrong", how, row)
					}
					if err := coder.EncodeBatch(codes, rows.Slice(0, 3)); err != nil || !same(codes, want, 0, 3) {
						t.Errorf("%s: the Codes are spoilt after an error", how)
					}
				}
				check("Encode", 0, func(c *lpc.Codes[T]) error { return coder.Encode(c, bad.Row(row)) })
				check("EncodeBatch", row, func(c *lpc.Codes[T]) error { return coder.EncodeBatch(c, bad) })
				check("EncodeAll", row, func(c *lpc.Codes[T]) error { return lpc.EncodeAll(t.Context(), coder, c, bad, 4) })
			}
		}
	}
}

func TestBadShapes(t *testing.T) {
	rng := testkit.Rand(5)
	anchors, rows := testkit.Normal[float32](rng, 10, 3), testkit.Normal[float32](rng, 5, 3)
	sparse, full := testkit.Must(lpc.New(anchors)), testkit.Must(lpc.New(anchors, lpc.WithAllAnchors()))
	codes := sparse.NewCodes(5)
	for want, err := range map[string]error{
		"row 0: wrong shape: dimension 2, want 3": sparse.Encode(codes, make([]float32, 2)),
		"dimension 4, want 3":                     full.EncodeBatch(full.NewCodes(5), blas.NewMatrix[float32](5, 4)),
		"5 rows, but the Codes have room for 4":   lpc.EncodeAll(t.Context(), sparse, sparse.NewCodes(4), rows, 2),
		"room for 0":                              sparse.Encode(sparse.NewCodes(0), rows.Row(0)),
		"not laid out":                            full.EncodeBatch(codes, rows),
		"NewCodes":                                sparse.EncodeBatch(nil, rows),
		"do not hold":                             sparse.EncodeBatch(codes, blas.Matrix[float32]{Rows: 2, Cols: 3, Stride: 3}),
		"cannot decode":                           lpc.Decode(blas.NewMatrix[float32](5, 2), codes, anchors),
	} {
		if !errors.Is(err, lpc.ErrShape) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	testkit.NoError(t, sparse.EncodeBatch(codes, blas.Matrix[float32]{}))

	// Codes of the right layout work wherever they come from.
	own := &lpc.Codes[float32]{Width: 10, Weight: make([]float32, 50)}
	testkit.NoError(t, full.EncodeBatch(own, rows))
	testkit.Close(t, "weights", own.Weight, encode(full, rows).Weight, 0)
}

func TestBadSettings(t *testing.T) {
	anchors := blas.NewMatrix[float64](lpc.MaxWidth+1, 1)
	for _, test := range []struct {
		name   string
		option lpc.Option
	}{
		{"nearest", lpc.WithNearest(0)}, {"nearest", lpc.WithNearest(lpc.MaxWidth + 1)},
		{"lambda", lpc.WithLambda(-1)}, {"lambda", lpc.WithLambda(math.NaN())}, {"lambda", lpc.WithLambda(math.Inf(1))},
		{"graph neighbours", lpc.WithGraphNeighbors(0)},
		{"bandwidth", lpc.WithBandwidth(0)}, {"bandwidth", lpc.WithBandwidth(math.NaN())},
		{"size of the graph", lpc.WithGraph(testkit.Must(lpc.NewGraph(3, nil, 1)))},
		{"number of anchors", lpc.WithAllAnchors()},
	} {
		_, err := lpc.New(anchors, test.option)
		if e, ok := errors.AsType[*lpc.SettingError](err); !ok || !errors.Is(err, lpc.ErrSetting) || !strings.Contains(e.Name, test.name) {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
	for _, edges := range [][]lpc.Edge{
		{{I: 1, J: 1}}, {{I: 0, J: 3}}, {{I: -1, J: 0}}, {{I: 0, J: 1, Weight: -1}}, {{I: 0, J: 1, Weight: math.NaN()}},
		{{I: 0, J: 1}, {I: 1, J: 0}},
	} {
		if _, err := lpc.NewGraph(3, edges, 1); !errors.Is(err, lpc.ErrSetting) {
			t.Errorf("%v: got %v", edges, err)
		}
	}
}

func TestBadAnchors(t *testing.T) {
	for _, test := range []struct {
		anchors blas.Matrix[float64]
		kind    error
		want    string
	}{
		{blas.Matrix[float64]{}, lpc.ErrShape, "anchors: wrong shape: 0×0"},
		{testkit.Matrix[float64](2, 0, 0, 1, math.NaN()), lpc.ErrNotFinite, "anchors: row 1, column 1: NaN"},
		{testkit.Matrix[float64](1, 0, 1e200), lpc.ErrRange, "anchors: row 1, column 0: 1e+200"},
		{testkit.Matrix[float64](1, 0, 1e-200), lpc.ErrRange, "spread"},
	} {
		if _, err := lpc.New(test.anchors); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rows := testkit.Normal[float32](testkit.Rand(6), 50, 3)
	coder := testkit.Must(lpc.New(rows))
	if err := lpc.EncodeAll(ctx, coder, coder.NewCodes(50), rows, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("EncodeAll: got %v", err)
	}
	if _, err := lpc.HeatGraph(ctx, rows, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("HeatGraph: got %v", err)
	}
}

func TestMemoryIsLinearInAnchors(t *testing.T) {
	if testing.Short() {
		t.Skip("the anchors take 51 MB")
	}
	const m, dim = 100000, 128
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	anchors := testkit.Normal[float32](testkit.Rand(1), m, dim)
	before := live()
	// As many edges as the default graph can have, without the search for them.
	var edges []lpc.Edge
	for i := range 5 * m {
		edges = append(edges, lpc.Edge{I: i / 5, J: (i/5 + 1 + i%5) % m, Weight: 0.5})
	}
	coder := testkit.Must(lpc.New(anchors, lpc.WithGraph(testkit.Must(lpc.NewGraph(m, edges, dim)))))
	codes := encode(coder, anchors.Slice(m-1, m))
	if held := (live() - before) / (4 * m * dim); held < 1 || held >= 4 || codes.Index[0] != m-1 {
		t.Errorf("the coder holds %.2f times the anchors' bytes, and found anchor %d", held, codes.Index[0])
	}
	runtime.KeepAlive(coder)
	runtime.KeepAlive(anchors.Data)
}

// A trustingCoder checks nothing, as one of a user's may.
type trustingCoder struct{ lpc.Coder[float32] }

func (trustingCoder) EncodeBatch(dst *lpc.Codes[float32], _ blas.Matrix[float32]) error {
	dst.Index[0] = 0
	return nil
}

func TestEncodeAllRefusesDenseCodesForASparseCoder(t *testing.T) {
	rows := testkit.Normal[float32](testkit.Rand(1), 20, 3)
	coder := trustingCoder{testkit.Must(lpc.New(rows))}
	dense := &lpc.Codes[float32]{Width: coder.Width(), Weight: make([]float32, rows.Rows*coder.Width())}
	if err := lpc.EncodeAll[float32](t.Context(), coder, dense, rows, 1); !errors.Is(err, lpc.ErrShape) {
		t.Errorf("got %v", err)
	}
}
