package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/localcode/localcode/bench/internal/preprocess"
	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// A method is a way of computing a scheme's codes.
type method struct {
	name    string
	scheme  scheme.Name
	nearest bool // it weighs the s nearest anchors
	literal bool // it is the paper's formula in gonum, not our coder
}

var methods = []method{
	{name: "lgc", scheme: scheme.LGC}, {name: "lsc", scheme: scheme.LSC}, {name: "inverse", scheme: scheme.Inverse},
	{name: "gocc", scheme: scheme.GOCC}, {name: "cocc", scheme: scheme.COCC},
	{name: "lcc", scheme: scheme.LCC}, {name: "grsc", scheme: scheme.GRSC},
	{name: "llc", scheme: scheme.LLC}, {name: "llc-literal", scheme: scheme.LLC, literal: true},
	{name: "lpc", scheme: scheme.LPC}, {name: "lpc-literal", scheme: scheme.LPC, literal: true},
	{name: "lpcs", scheme: scheme.LPCS, nearest: true}, {name: "lpcs-literal", scheme: scheme.LPCS, nearest: true, literal: true},
	{name: "lgc-nearest", scheme: scheme.LGC, nearest: true}, {name: "lsc-nearest", scheme: scheme.LSC, nearest: true},
	{name: "llc-nearest", scheme: scheme.LLC, nearest: true},
}

func (m method) coder(anchors blas.Matrix[float32], s int) *scheme.Coder[float32] {
	if !m.nearest {
		s = 0
	}
	return testkit.Must(scheme.New(m.scheme, anchors, scheme.Params{Nearest: s}))
}

// encode times the method on the rows, or on a few of them if it is slow.
func (m method) encode(b *testing.B, coder *scheme.Coder[float32], rows blas.Matrix[float32]) {
	if !m.literal {
		if m.scheme == scheme.LCC || m.scheme == scheme.GRSC || m.scheme == scheme.LLC && !m.nearest {
			rows = rows.Slice(0, 64)
		}
		encodeBatch(b, coder, rows)
		return
	}
	const few = 8
	o, x, p := oracle.New(testkit.Dense(coder.Anchors()), 5), testkit.Dense(rows.Slice(0, few)), coder.Params()
	perRow(b, few, func() error {
		for i := range few {
			row := x.RawRowView(i)
			index := oracle.Rank(o.Anchors, row)[:coder.Width()]
			if m.scheme != scheme.LLC {
				if _, err := o.Eq12(row, index); err != nil {
					return err
				}
				continue
			}
			oracle.LLC(o.Anchors, row, index, func(j int) float64 {
				return *p.Lambda * math.Exp(2*oracle.SqDist(row, o.Anchors.RawRowView(index[j])) / *p.Sigma / *p.Sigma)
			})
		}
		return nil
	})
}

// BenchmarkTableIII sweeps D, M and s in turn, each with the others small
// enough for its own term to lead. The command in bench/timings fits the exponents.
func BenchmarkTableIII(b *testing.B) {
	type size struct {
		sweep     string
		dim, m, s int
	}
	var sizes []size
	for _, factor := range []int{1, 2, 4} {
		sizes = append(sizes, size{"D", 512 * factor, 48, 8}, size{"M", 64, 128 * factor, 8}, size{"s", 64, 128, 16 * factor})
	}
	for _, m := range methods {
		for _, z := range sizes {
			if z.sweep == "s" && !m.nearest {
				continue
			}
			b.Run(fmt.Sprintf("scheme=%s/sweep=%s/D=%d/M=%d/s=%d", m.name, z.sweep, z.dim, z.m, z.s), func(b *testing.B) {
				rows := standIn[float32](z.m+240, z.dim)
				m.encode(b, m.coder(rows.Slice(0, z.m), z.s), rows.Slice(z.m, rows.Rows))
			})
		}
	}
}

// BenchmarkTableIV times each scheme on one thread, with 100 anchors. Training
// is finding the anchors and encoding every training row. Testing is encoding.
func BenchmarkTableIV(b *testing.B) {
	for _, d := range []testkit.Dataset{testkit.USPS, testkit.MNIST} {
		b.Run("data="+d.Name, func(b *testing.B) {
			rows, labels := testkit.LoadLabelled[float32](b, d, -1)
			preprocess.Center(rows)
			preprocess.Normalize(rows)
			for _, m := range methods {
				tableIV(b, m, rows, labels)
			}
		})
	}
}

func tableIV(b *testing.B, m method, rows blas.Matrix[float32], labels []int) {
	var coder *scheme.Coder[float32]
	train := func(name string, alternations int) {
		b.Run("scheme="+name+"/stage=train", func(b *testing.B) {
			perRow(b, rows.Rows, func() (err error) {
				coder = m.coder(testkit.Must(findAnchors(b.Context(), m.scheme, rows, labels)), 10)
				if alternations > 0 { // the last alternation encodes the rows
					_, _, err = scheme.LearnAnchors(b.Context(), coder, rows, scheme.LearnOptions{Iterations: alternations, Workers: 1})
					return err
				}
				return lpc.EncodeAll(b.Context(), coder, coder.NewCodes(rows.Rows), rows, 1)
			})
			b.ReportMetric(float64(rows.Rows), "rows")
		})
	}
	if !m.literal {
		train(m.name, 0)
	}
	// The paper learns the anchors of these two. On MNIST that would take minutes.
	if (m.name == "llc" || m.name == "lcc") && rows.Rows < 10000 {
		train(m.name+"-learnt", 5)
	}
	b.Run("scheme="+m.name+"/stage=test", func(b *testing.B) {
		if coder == nil {
			coder = m.coder(testkit.Must(findAnchors(b.Context(), m.scheme, rows.Slice(0, 2000), labels[:2000])), 10)
		}
		m.encode(b, coder, rows.Slice(0, benchRows))
	})
}

func findAnchors(ctx context.Context, name scheme.Name, rows blas.Matrix[float32], labels []int) (blas.Matrix[float32], error) {
	switch name {
	case scheme.GOCC:
		return scheme.SingularAnchors(ctx, rows, 100)
	case scheme.COCC:
		return scheme.ClassSingularAnchors(ctx, rows, labels, 100)
	}
	return kmeans.Fit(ctx, rows, 100, kmeans.Options{Workers: 1})
}

// BenchmarkBesideLPCS alternates each of the linear-time schemes with LPC-S at
// the USPS shape, and reports the median ratio of their times.
func BenchmarkBesideLPCS(b *testing.B) {
	for _, m := range methods {
		if m.scheme != scheme.LGC && m.scheme != scheme.LSC && m.scheme != scheme.GOCC {
			continue
		}
		b.Run("scheme="+m.name, func(b *testing.B) {
			rows := load[float32](b, testkit.USPS)
			ours := m.coder(testkit.Must(findAnchors(b.Context(), m.scheme, rows, nil)), 10)
			base := testkit.Must(lpc.New(testkit.Must(findAnchors(b.Context(), scheme.LPCS, rows, nil))))
			codes, baseCodes := ours.NewCodes(rows.Rows), base.NewCodes(rows.Rows)
			var ratios []float64
			for b.Loop() {
				start := time.Now()
				testkit.NoError(b, ours.EncodeBatch(codes, rows))
				middle := time.Now()
				testkit.NoError(b, base.EncodeBatch(baseCodes, rows))
				ratios = append(ratios, float64(middle.Sub(start))/float64(time.Since(middle)))
			}
			slices.Sort(ratios)
			b.ReportMetric(ratios[len(ratios)/2], "x-lpcs")
		})
	}
}
