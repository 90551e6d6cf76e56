package knn

import (
	"cmp"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
)

// New returns the index that should answer batches of queries for about k
// neighbours the sooner, on a copy of the points.
//
// How well a tree prunes depends on the shape of the data, not on its number of columns. So New builds
// one, first on a sample if the points are many, counts the leaves that it reads for a few of the
// points, and sets their cost against that of brute force. It reads no clock: the
// same points and k always get the same kind of index on the same kernel path.
func New[T kernel.Float](points blas.Matrix[T], k int) (Index[T], error) {
	if err := cmp.Or(check.AtLeast("k", k, 1), check.Points(points)); err != nil {
		return nil, err
	}
	points, k = points.Clone(), min(k, points.Rows)
	bruteForce, cost := newBruteForce(points, k)
	const fewestLeaves = 2 // that a search reads, in practice
	if m := newCostModel(points, k); m.tree(fewestLeaves) < cost && treeMayPay(points, k, cost) {
		if t := newVPTree(points); m.tree(t.meanLeaves(k)) < cost {
			return t, nil
		}
	}
	return bruteForce, nil
}

// newBruteForce returns the better of a scan and a flat index, and the cost of a query.
func newBruteForce[T kernel.Float](points blas.Matrix[T], k int) (Index[T], float64) {
	m := newCostModel(points, k)
	if m.scanPays() {
		if sc := newScan(points, euclidean); sc.prunesWell(k) {
			return sc, m.scan()
		}
	}
	f := newFlat(points)
	if f.quantizes(k) {
		return f, m.quantizedProduct()
	}
	return f, m.product() + m.remeasure()
}

// treeMayPay spares many points the building of a useless tree. A tree on a sample, searched for as small
// a share of k, has the same radius. It reads a greater share of its leaves, for which the discount allows.
func treeMayPay[T kernel.Float](points blas.Matrix[T], k int, costToBeat float64) bool {
	const ratio, discount, fewestLeaves = 16, 4, 32 // the sample is one point in 16, and must fill 32 leaves
	m := newCostModel(points, k)
	if !m.memoryBound() || points.Rows < fewestLeaves*leafSize*ratio {
		return true
	}
	t := newVPTree(points.Select(sample.Indices(points.Rows, points.Rows/ratio)))
	return m.tree(t.meanLeaves(1+k/ratio)*ratio/discount) < costToBeat
}

// A costModel predicts the time of a search for k neighbours among some points, in nanoseconds
// a query in a batch. Its coefficients are fitted to timings on AMD Zen 3 and Zen 5, for 2 to 784 columns,
// 32 to 32768 points and k from 1 to 30. The command in bench/peers shows how well they choose.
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

// remeasure is the cost of measuring the k nearest.
func (m costModel) remeasure() float64 { return m.k * (5 + m.difference*m.width*m.dim) }

// product is the cost of a flat index that multiplies floats.
func (m costModel) product() float64 {
	return m.width*(m.multiply*m.points*(m.dim+10+0.7*m.selected())+0.2*m.dim) + 3*m.k + 21*m.merges()
}

// quantizedProduct is the cost of a flat index that multiplies integers.
func (m costModel) quantizedProduct() float64 {
	return 0.63*m.multiply*m.points*(m.dim+m.width*(20+1.7*m.selected())) + 65 + 32*m.merges() + m.remeasure()
}

// quantizingPays allows for half the callers of a product remeasuring afterwards.
func (m costModel) quantizingPays() bool {
	return gainsFrom16Bits() && m.quantizedProduct() < m.product()+m.remeasure()/2
}

// scan is the cost of that index, which appends to a list where the others insert.
func (m costModel) scan() float64 {
	return 0.6*m.multiply*m.points*(m.dim+12*m.width) + 500 + m.k*(60+0.4*m.dim+15*math.Log2(1+m.points/m.k))
}

// memoryBound reports whether a search spends more on reading the points than on selecting among them.
// A scan is quicker at the first, and a flat index at the second.
func (m costModel) memoryBound() bool {
	return m.points >= 8*simd.MaxSelect && m.points*(m.dim-32) >= 3<<20
}

func (m costModel) scanPays() bool {
	return m.k > 128 && m.points >= 4*simd.MaxSelect || m.memoryBound() && gainsFrom16Bits()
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
	perNeighbor := 55 + 16*math.Log2(leaves) + 0.4*max(0, m.k-maxBufferedK)
	return m.treeFactor * (120 + 26*depth + leaves*(90+read) + m.k*perNeighbor)
}
