package special

import (
	"math"
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

func TestQuantize(t *testing.T) { kerneltest.Both(t, testQuantize[float32], testQuantize[float64]) }

func testQuantize[T fp.Float](t *testing.T) {
	xs, origins := kerneltest.NewArena[T](t, 300), kerneltest.NewArena[T](t, 301)
	dsts := kerneltest.NewArena[float32](t, 160)
	for n := range 301 {
		for _, placement := range []int{kerneltest.AtEnd, 0, n % 16} {
			x, origin := xs.Random(n, placement), origins.Random(n, placement)
			dst, twin := simd.Reinterpret[int32](dsts.Random(QuantizeRoom(n), placement)), make([]int32, (n+1)/2)
			Quantize(dst, x, origin, 4000)
			dsts.CheckUntouched(t)
			if quantizeGo(twin, x, origin, 4000); !slices.Equal(dst[:len(twin)], twin) {
				t.Fatalf("length %d: got %v, and %v from the twin", n, dst, twin)
			}
			got, want := unpairAll(twin), make([]float64, 2*len(twin))
			for j, v := range x {
				want[j] = 4000 * (float64(v) - float64(origin[j]))
			}
			kerneltest.CheckClose(t, "Quantize", got, want, 0.5+2*math.MaxInt16*fp.Roundoff[T]())
		}
	}
}

func TestQuantizePanel(t *testing.T) {
	kerneltest.Both(t, testQuantizePanel[float32], testQuantizePanel[float64])
}

func testQuantizePanel[T fp.Float](t *testing.T) {
	const longest = simd.Chunk/simd.MaxLanes + 35
	lanes := simd.Lanes[T]()
	as, origins := kerneltest.NewArena[T](t, lanes*(longest+2)), kerneltest.NewArena[T](t, longest)
	scaleArena := kerneltest.NewArena[T](t, lanes)
	panels := kerneltest.NewArena[float32](t, (longest+1)/2*lanes)
	for _, cols := range []int{1, 2, 31, 32, 33, 34, 47, 48, 63, 64, 98, longest - 30, longest} {
		for trial, rows := range []int{1, 3, lanes / 2, lanes/2 + 1, lanes} {
			placement, stride := kerneltest.Placements[trial%len(kerneltest.Placements)], cols+trial%3
			pairs := (cols + 1) / 2
			a, origin := as.Random((rows-1)*stride+cols, placement), origins.Random(cols, placement)
			scales := scaleArena.Random(lanes, placement)
			kernel.Rescale(scales, scales, 0, 500)
			panel, twin := simd.Reinterpret[int32](panels.Random(pairs*lanes, placement)), make([]int32, pairs*lanes)
			want := make([]int32, QuantizeRoom(cols))
			QuantizePanel(panel, a, rows, stride, origin, scales)
			quantizePanelGo(twin, a, rows, stride, origin, scales)
			panels.CheckUntouched(t)
			for l := range rows {
				Quantize(want, a[l*stride:][:cols], origin, scales[l])
				if !slices.Equal(kerneltest.Every(panel, l, lanes), want[:pairs]) || !slices.Equal(kerneltest.Every(twin, l, lanes), want[:pairs]) {
					t.Fatalf("%d×%d: lane %d differs from its row alone", rows, cols, l)
				}
			}
		}
	}
}

func unpairAll(pairs []int32) (x []float64) {
	for _, pair := range pairs {
		first, second := Unpair(pair)
		x = append(x, float64(first), float64(second))
	}
	return x
}
