package knn

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
	"github.com/localcode/localcode/kernel"
)

// A costModel predicts the time of a search for k neighbours among some points, in nanoseconds
// a query in a batch. Its coefficients are fitted to timings on AMD Zen 3 and Zen 5, for 2 to 784 columns,
// 32 to 32768 points and k from 1 to 30; a scan's on Zen 3, with k up to 100.
// The command in bench/peers shows how well they choose.
type costModel struct {
	points, dim, k float64
	width          float64 // the cost of an element, over that of a float32
	multiply       float64 // the cost of a float32 multiply-add in a product
	difference     float64 // and of a term of a distance
	treeFactor     float64 // on the whole of a tree's search
}

func newCostModel[T kernel.Float](points blas.Matrix[T], k int) costModel {
	m := costModel{
		points: float64(points.Rows), dim: float64(points.Cols), k: float64(k),
		width: float64(kernel.Bits[T]() / 32), multiply: 0.0128, difference: 0.048, treeFactor: 1,
	}
	switch kernel.Active() {
	case kernel.AVX512:
	case kernel.Portable:
		m.width, m.multiply, m.difference = 1, 0.45, 0.55
	default: // NEON borrows the costs of AVX2, for want of timings of its own
		m.multiply, m.treeFactor = 2*m.multiply, 1.15
	}
	return m
}

// selected returns the number of points that a flat index selects from a chunk, on average.
func (m costModel) selected() float64 { return m.k * min(1, simd.MaxSelect/m.points) }

// merges returns the number of points that enter a top-k as the chunks merge.
func (m costModel) merges() float64 {
	if m.points <= simd.MaxSelect {
		return 0
	}
	return m.k * math.Log2(4*m.points/simd.MaxSelect)
}

// shifts is what a long top-k adds to the cost of an insertion.
func (m costModel) shifts() float64 { return 0.4 * max(0, m.k-maxBufferedK) }

// remeasure is the cost of measuring the k nearest.
func (m costModel) remeasure() float64 { return m.k * (5 + m.difference*m.width*m.dim) }

// product is the cost of a flat index that multiplies floats.
func (m costModel) product() float64 {
	return m.width*(m.multiply*m.points*(m.dim+10+0.7*m.selected())+0.2*m.dim) + 3*m.k + (21+m.shifts())*m.merges()
}

// quantizedProduct is the cost of a flat index that multiplies integers.
func (m costModel) quantizedProduct() float64 {
	multiplying := 0.63 * m.multiply * m.points * (m.dim + m.width*(20+1.7*m.selected()))
	return multiplying + 65 + (32+m.shifts())*m.merges() + m.remeasure()
}

// quantizingPays allows for half the callers of a product remeasuring afterwards.
func (m costModel) quantizingPays() bool {
	return gainsFrom16Bits() && m.quantizedProduct() < m.product()+m.remeasure()/2
}

// flat is the cost of that index. Each tile of queries reads all its points, which is slower from beyond the caches.
func (m costModel) flat(quantized bool) float64 {
	cost := m.product() + m.remeasure()
	if quantized {
		cost = m.quantizedProduct()
	}
	if !m.cached() && m.points >= 8*simd.MaxSelect && kernel.Active() != kernel.Portable {
		return 2 * cost
	}
	return cost
}

// cached reports whether the points fit in a core's usual share of the caches.
func (m costModel) cached() bool { return 4*m.width*m.dim*m.points <= 12<<20 }

// scan is the cost of that index, given the blocks that a search visits and the points that survive their bounds.
func (m costModel) scan(format special.BlockFormat, directions int, visited, survivors float64) float64 {
	word := 1.15 * m.multiply
	if !gainsFrom16Bits() {
		word = 2 * m.multiply
		if kernel.Active() == kernel.Portable {
			word = m.multiply * float64(format.Len()/format.Words)
		}
	}
	block := 22 + blockSize*word*float64(format.Words+4)
	first := float64(firstBlockCount(1+int(m.points)/blockSize, int(m.k), format))
	query := 500 + m.width*m.dim*(0.5+m.multiply*float64(directions)) + 100*m.k
	bytes, alone := 4*m.width*m.dim, 0.7*block+50 // what a first block costs besides
	var fetch float64
	if bytes*m.points > 1<<20 {
		fetch = bytes / 24 // from beyond the second-level cache
	}
	if !m.cached() {
		fetch, alone = 50+bytes/5, 2*block
	}
	// A batch fetches a row a few times at most, however many queries want it.
	row := 50 + m.difference*bytes/2 + fetch*min(1, 3*m.points/(maxBatch*(survivors+m.k)))
	const caution = 1.25 // where it is only level in a batch, a scan is the slower for one query
	return caution * (query + block*max(visited, first) + alone*first + row*(m.k+survivors))
}

// bestScan is the least that a scan is likely to cost.
func (m costModel) bestScan() float64 {
	return m.scan(special.BlockFormat{Words: int(min(m.dim+1, 32)) / 2}, maxBoxDims, 2, m.k)
}

func gainsFrom16Bits() bool {
	return kernel.Active() == kernel.AVX2 || kernel.Active() == kernel.AVX512
}

// tree is the cost of a search that reads a number of leaves.
func (m costModel) tree(leaves float64) float64 {
	read := leafSize * m.difference * m.width * m.dim
	if bytes := 4 * m.width * m.dim * m.points; bytes > 1<<20 {
		read *= 1.5 // from beyond the second-level cache
	}
	depth := math.Log2(max(1, m.points/leafSize))
	perNeighbor := 55 + 16*math.Log2(leaves) + m.shifts()
	return m.treeFactor * (120 + 26*depth + leaves*(90+read) + m.k*perNeighbor)
}
