package peers

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/testkit"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
)

func TestMain(m *testing.M) {
	fmt.Println("kernel:", kernel.Active())
	fmt.Println("peer:", useOneThread())
	m.Run()
}

// The comparison is fair only if the peer is asked for the whole product.
func TestGemm(t *testing.T) { testkit.Both(t, testGemm[float32], testGemm[float64]) }

func testGemm[T kernel.Float](t *testing.T) {
	rng := testkit.Rand(1)
	a, b := testkit.Normal[T](rng, 50, 30), testkit.Normal[T](rng, 20, 30)
	theirs, ours := blas.NewMatrix[T](50, 20), blas.NewMatrix[T](50, 20)
	gemm(theirs, a, b)
	blas.Mul(ours, a, blas.PackTransposed(b))
	testkit.Close(t, "product", theirs.Data, ours.Data, 100*kernel.MulError[T](30))
}

// BenchmarkEncode alternates a whole encode with OpenBLAS's bare product of
// the same rows and anchors, and reports the medians and their ratio.
func BenchmarkEncode(b *testing.B) {
	beside[float32](b)
	beside[float64](b)
}

func beside[T kernel.Float](b *testing.B) {
	one := func(scheme string, d testkit.Dataset, option lpc.Option, s int) {
		b.Run(fmt.Sprintf("scheme=%s/type=%T/D=%d/M=%d/s=%d", scheme, T(0), d.Dim, d.Anchors, s), func(b *testing.B) {
			rows := testkit.Load[T](b, d, 7200)
			anchors := testkit.Must(kmeans.Fit(b.Context(), rows, d.Anchors, kmeans.Options{}))
			coder := testkit.Must(lpc.New(anchors, option))
			codes, product := coder.NewCodes(rows.Rows), blas.NewMatrix[T](rows.Rows, anchors.Rows)

			var ours, whole, blocked timings
			for b.Loop() {
				ours.add(func() { testkit.NoError(b, coder.EncodeBatch(codes, rows)) })
				// OpenBLAS gets the better of one call, and blocks whose result stays in cache.
				whole.add(func() { gemm(product, rows, anchors) })
				blocked.add(func() {
					const block = 720
					for lo := 0; lo < rows.Rows; lo += block {
						gemm(product, rows.Slice(lo, min(lo+block, rows.Rows)), anchors)
					}
				})
			}
			theirs := min(whole.median(), blocked.median())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.median()/float64(rows.Rows), "ns/row")
			b.ReportMetric(theirs/float64(rows.Rows), "gemm-ns/row")
			b.ReportMetric(ours.median()/theirs, "x-gemm")
		})
	}
	for _, d := range testkit.Datasets {
		one("lpcs", d, lpc.WithNearest(d.Nearest), d.Nearest)
	}
	one("lpc", testkit.USPS, lpc.WithAllAnchors(), testkit.USPS.Anchors)
}

type timings []time.Duration

func (t *timings) add(f func()) {
	start := time.Now()
	f()
	*t = append(*t, time.Since(start))
}

func (t timings) median() float64 { return float64(slices.Sorted(slices.Values(t))[len(t)/2]) }
