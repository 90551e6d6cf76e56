package main

import (
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/localcode/localcode/kernel"
)

// A run makes many calls, to hide its own cost, on few enough vectors to stay
// in the first-level cache.
const callsInRun, hotVectors = 256, 4

func hot[T kernel.Float](dim int) (x []T, ys [hotVectors][]T) {
	m := normal[T](1, hotVectors+1, dim)
	for i := range ys {
		ys[i] = m.Row(i)
	}
	return m.Row(hotVectors), ys
}

// distanceContest takes a square root on our side too, since vek does.
func distanceContest(dim int) contest {
	x, ys := hot[float32](dim)
	dist := make([]float32, callsInRun)
	ours := local("`SqDist`", len(dist), dist, func() {
		for i := range dist {
			dist[i] = float32(math.Sqrt(float64(kernel.SqDist(x, ys[i%hotVectors]))))
		}
	})
	peer := local("`vek32.Distance`", len(dist), dist, func() {
		for i := range dist {
			dist[i] = vek32.Distance(x, ys[i%hotVectors])
		}
	})
	return contest{ours, []side{peer}, sqDistFlops(dim), 32}
}

// sqDistFlops counts a subtraction and a multiply-add for each element.
func sqDistFlops(dim int) float64 { return 3 * float64(dim) }
