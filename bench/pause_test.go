package bench

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/testkit"
)

// BenchmarkPause reports how long the garbage collector waits to stop the world
// during long calls. The runtime cannot stop assembly, so this shows the length
// of the assembly calls that they are split into. It needs two idle cores.
func BenchmarkPause(b *testing.B) {
	wide := func() blas.Matrix[float32] { return testkit.Normal[float32](testkit.Rand(1), 32, knn.MaxDim) }
	encode := func(anchors blas.Matrix[float32], option lpc.Option) func() {
		coder := testkit.Must(lpc.New(anchors, option))
		codes := coder.NewCodes(anchors.Rows)
		return func() { testkit.NoError(b, coder.EncodeBatch(codes, anchors)) }
	}
	for _, work := range []struct {
		name    string
		prepare func() (call func())
	}{
		{"distance", func() func() {
			x := wide().Clone().Data
			return func() { kernel.SqDist(x[1:], x[:len(x)-1]) }
		}},
		{"gemm", func() func() {
			const n = 2048
			a, c := standIn[float32](n, n).Data, make([]float32, n*n)
			return func() { blas.Gonum{}.Sgemm('N', 'T', n, n, n, 1, a, n, a, n, 0, c, n) }
		}},
		{"many-anchors", func() func() { return encode(standIn[float32](20000, 128), lpc.WithNearest(10)) }},
		{"widest-rows", func() func() { return encode(wide(), lpc.WithNearest(10)) }},
		{"all-anchors", func() func() { return encode(standIn[float32](2048, 784), lpc.WithAllAnchors()) }},
	} {
		b.Run("work="+work.name, func(b *testing.B) { collectDuring(b, work.prepare()) })
	}
}

func collectDuring(b *testing.B, call func()) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("the collector needs a processor of its own")
	}
	waits := func() *metrics.Float64Histogram {
		sample := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
		metrics.Read(sample)
		return sample[0].Value.Float64Histogram()
	}
	var collector sync.WaitGroup
	var done atomic.Bool
	before := waits()
	collector.Go(func() {
		for !done.Load() {
			runtime.GC()
		}
	})
	for b.Loop() {
		call()
	}
	done.Store(true)
	collector.Wait()

	after, total := waits(), uint64(0)
	for i := range after.Counts {
		after.Counts[i] -= before.Counts[i]
		total += after.Counts[i]
	}
	for i, seen := 0, uint64(0); i < len(after.Counts); i++ {
		if seen += after.Counts[i]; 100*seen >= 99*total {
			b.ReportMetric(1e6*after.Buckets[i+1], "p99-wait-µs")
			return
		}
	}
}
