package bench

import (
	"fmt"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/scheme"
	"github.com/localcode/localcode/testkit"
)

// eachCoder runs a benchmark of LPC-S on every data set, and of full LPC on USPS.
func eachCoder[T kernel.Float](b *testing.B, run func(*testing.B, lpc.Coder[T], blas.Matrix[T])) {
	one := func(scheme string, d testkit.Dataset, option lpc.Option, s int) {
		b.Run(fmt.Sprintf("scheme=%s/type=%T/D=%d/M=%d/s=%d", scheme, T(0), d.Dim, d.Anchors, s), func(b *testing.B) {
			rows := load[T](b, d)
			anchors := testkit.Must(kmeans.Fit(b.Context(), rows, d.Anchors, kmeans.Options{}))
			run(b, testkit.Must(lpc.New(anchors, option)), rows)
		})
	}
	for _, d := range testkit.Datasets {
		one("lpcs", d, lpc.WithNearest(d.Nearest), d.Nearest)
	}
	one("lpc", testkit.USPS, lpc.WithAllAnchors(), testkit.USPS.Anchors)
}

// BenchmarkEncode encodes a batch on one goroutine.
func BenchmarkEncode(b *testing.B) {
	eachCoder(b, encodeBatch[float32])
	eachCoder(b, encodeBatch[float64])
	d := testkit.USPS
	for _, m := range methods {
		if m.literal || m.scheme == scheme.LPCS || m.scheme == scheme.LPC || m.scheme == scheme.COCC { // C-OCC encodes as G-OCC does
			continue
		}
		s := d.Anchors
		if m.nearest {
			s = d.Nearest
		}
		b.Run(fmt.Sprintf("scheme=%s/type=float32/D=%d/M=%d/s=%d", m.scheme, d.Dim, d.Anchors, s), func(b *testing.B) {
			rows := load[float32](b, d)
			m.encode(b, m.coder(testkit.Must(findAnchors(b.Context(), m.scheme, rows.Slice(0, 1000), nil)), s), rows)
		})
	}
}

func encodeBatch[T kernel.Float](b *testing.B, coder lpc.Coder[T], rows blas.Matrix[T]) {
	codes := coder.NewCodes(rows.Rows)
	perRow(b, rows.Rows, func() error { return coder.EncodeBatch(codes, rows) })
}

// BenchmarkOneRow encodes a row at a time.
func BenchmarkOneRow(b *testing.B) {
	eachCoder(b, func(b *testing.B, coder lpc.Coder[float32], rows blas.Matrix[float32]) {
		codes := coder.NewCodes(1)
		eachRow(b, rows, func(x []float32) error { return coder.Encode(codes, x) })
	})
}

// BenchmarkFewRows encodes batches that do not fill a tile.
func BenchmarkFewRows(b *testing.B) {
	for _, n := range []int{2, 4, 8, 15} {
		b.Run(fmt.Sprint("rows=", n), func(b *testing.B) {
			eachCoder(b, func(b *testing.B, coder lpc.Coder[float32], rows blas.Matrix[float32]) {
				codes, i := coder.NewCodes(n), 0
				perRow(b, n, func() error {
					i = (i + n) % (rows.Rows - n)
					return coder.EncodeBatch(codes, rows.Slice(i, i+n))
				})
			})
		})
	}
}

// BenchmarkAllCores encodes a batch on GOMAXPROCS goroutines.
func BenchmarkAllCores(b *testing.B) {
	eachCoder(b, func(b *testing.B, coder lpc.Coder[float32], rows blas.Matrix[float32]) {
		codes := coder.NewCodes(rows.Rows)
		perRow(b, rows.Rows, func() error { return lpc.EncodeAll(b.Context(), coder, codes, rows, 0) })
	})
}
