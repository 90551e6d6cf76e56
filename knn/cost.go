package knn

import (
	"math"

	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// A workload is a search for k neighbours among some points. Its costs are
// nanoseconds a query in a batch. They are fitted to timings on AMD
// Zen 3 and Zen 5, for 2 to 784 columns, 32 to 32768 points and k from 1 to 30.
// The command in bench/peers shows how well they choose.
type workload struct {
	points, dim, k float64
	width          float64 // the cost of an element, over that of a float32
	multiply       float64 // the cost of a float32 multiply-add in a product
	difference     float64 // and of a term of a distance
	walk           float64 // a factor on the whole of a tree's search
}

func newWorkload[T kernel.Float](points, dim, k int) workload {
	w := workload{float64(points), float64(dim), float64(k), float64(kernel.Bits[T]() / 32), 0.0128, 0.048, 1}
	switch kernel.Active() {
	case kernel.AVX512:
	case kernel.Portable:
		w.width, w.multiply, w.difference = 1, 0.45, 0.55
	default: // NEON borrows the costs of AVX2, for want of timings of its own
		w.multiply, w.walk = 2*w.multiply, 1.15
	}
	return w
}

// keys returns the number of keys that a selection takes, on average over the chunks.
func (w workload) keys() float64 { return w.k * min(1, simd.MaxSelect/w.points) }

// merges returns the number of points that enter a ranking as the chunks merge.
func (w workload) merges() float64 {
	if w.points <= simd.MaxSelect {
		return 0
	}
	return w.k * math.Log2(4*w.points/simd.MaxSelect)
}

// remeasure returns the cost of summing the k nearest distances from differences.
func (w workload) remeasure() float64 { return w.k * (5 + w.difference*w.width*w.dim) }

func (w workload) product() float64 {
	return w.width*(w.multiply*w.points*(w.dim+10+0.7*w.keys())+0.2*w.dim) + 3*w.k + 21*w.merges()
}

func (w workload) screen() float64 {
	return 0.63*w.multiply*w.points*(w.dim+w.width*(20+1.7*w.keys())) + 65 + 32*w.merges() + w.remeasure()
}

// screenPays allows for half the callers of a product remeasuring afterwards.
func (w workload) screenPays() bool {
	return gainsFrom16Bits() && w.screen() < w.product()+w.remeasure()/2
}

// scan is the cost of an index of that type, which appends to a list where the others insert.
func (w workload) scan() float64 {
	return 0.6*w.multiply*w.points*(w.dim+12*w.width) + 500 + w.k*(60+0.4*w.dim+15*math.Log2(1+w.points/w.k))
}

// large reports whether a search spends more on reading the points than on choosing among them.
// A scan is quicker at the first, and a flat index at the second.
func (w workload) large() bool { return w.points >= 8*simd.MaxSelect && w.points*(w.dim-32) >= 3<<20 }

func (w workload) scanPays() bool {
	return w.k > 128 && w.points >= 4*simd.MaxSelect || w.large() && gainsFrom16Bits()
}

func gainsFrom16Bits() bool {
	return kernel.Active() == kernel.AVX2 || kernel.Active() == kernel.AVX512
}

func (w workload) tree(leaves float64) float64 {
	read := leafSize * w.difference * w.width * w.dim
	if bytes := 4 * w.width * w.dim * w.points; bytes > 1<<20 {
		read *= 1.5 // from beyond the second-level cache
	}
	return w.walk * (120 + 26*math.Log2(max(1, w.points/leafSize)) + leaves*(90+read) + w.k*(55+16*math.Log2(leaves)+0.4*max(0, w.k-maxSieveK)))
}
