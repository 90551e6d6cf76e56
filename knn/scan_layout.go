package knn

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/dense"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/sample"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/internal/special"
)

const blockSize = special.BlockSize

// A layout puts the distinct points in blocks, which are the leaves of a k-d tree. A slot is a place in a block.
type layout struct {
	rows     []int32  // for each slot, the first row that holds its point
	copies   []int32  // the later rows that do, slot by slot and ascending
	copyEnds []int32  // 0, and then for each slot where its copies end; nil if there are none at all
	occupied []uint64 // for each block, a bit for each slot in use

	// Each block has a box around the short vectors of its points, and so has each group of blocks.
	blockBoxes, groupBoxes boxes
}

// copiesOf returns the rows that repeat the point in a slot.
func (l *layout) copiesOf(slot int) []int32 {
	if l.copyEnds == nil {
		return nil
	}
	return l.copies[l.copyEnds[slot]:l.copyEnds[slot+1]]
}

// firstHalf returns how many of a node's blocks go to its first child. It cuts no group while it has several.
func firstHalf(blocks int) int {
	if blocks > groupSize {
		return padded(blocks) / groupSize / 2 * groupSize
	}
	return blocks / 2
}

// layOut arranges the points, given the directions of a box. It fills the slots from the first on.
func (sc *scan[T]) layOut(basis *blas.Packed[T]) {
	_, directions := basis.Dims()
	n, dims, seed := sc.points.Rows, directions+1, maphash.MakeSeed()
	sc.boxError = shortError[T](sc.points.Cols, dims)
	shorts, errs, hashes := blas.NewMatrix[float32](n, dims), make([]float32, n), make([]uint32, n)
	sc.eachProjected(basis, sample.All[int32](n), func(row int, p *projector[T], i int) {
		p.boxVector(shorts.Row(row), i)
		errs[row] = float32(p.errorOf(i, sc.boxError))
		hashes[row] = uint32(maphash.Bytes(seed, simd.Reinterpret[byte](sc.points.Row(row))))
	})
	distinct, next := findCopies(sc.points, hashes)
	splitNode(distinct, shorts, rand.NewPCG(1, 1))

	blocks := (len(distinct) + blockSize - 1) / blockSize
	sc.rows, sc.occupied = make([]int32, len(distinct)), make([]uint64, blocks)
	for slot, point := range distinct {
		sc.rows[slot] = point.index
		sc.occupied[slot/blockSize] |= 1 << (slot % blockSize)
	}
	sc.boxBlocks(shorts, errs)
	if len(distinct) < n {
		sc.copies, sc.copyEnds = make([]int32, 0, n-len(distinct)), make([]int32, len(sc.rows)+1)
		for slot, row := range sc.rows {
			for row = next[row]; row > 0; row = next[row] {
				sc.copies = append(sc.copies, row)
			}
			sc.copyEnds[slot+1] = int32(len(sc.copies))
		}
	}
}

// boxBlocks gives the blocks and their groups boxes, from each row's short vector and its error.
func (l *layout) boxBlocks(shorts blas.Matrix[float32], errs []float32) {
	l.blockBoxes = newBoxes(len(l.occupied), shorts.Cols)
	var corners [blockSize]corner
	for block := range l.occupied {
		rows, h, err := l.rows[block*blockSize:min((block+1)*blockSize, len(l.rows))], emptyHull(), float32(0)
		for i, row := range rows {
			copy(corners[i][:], dense.Row(shorts, int(row)))
			err = max(err, errs[row])
		}
		for i := range rows {
			h.include(&corners[i], &corners[i])
		}
		// One share is the points' own error. For inner products, two more cover the query's and the bound's.
		h.widen(3 * err)
		l.blockBoxes.set(block, &h)
	}
	l.groupBoxes = l.blockBoxes.groups()
}

// findCopies returns the first row of each distinct point, and for each row the next that equals it, or 0.
// Copies are common in real data, and no bound can tell them apart.
func findCopies[T fp.Float](points blas.Matrix[T], hashes []uint32) (distinct []neighbor, next []int32) {
	// The table has the latest row of each point, plus 1. A hash's neighbours in it are tried in turn.
	table := make([]int32, 1<<bits.Len(uint(points.Rows+points.Rows/2)))
	distinct, next = make([]neighbor, 0, points.Rows), make([]int32, points.Rows)
	for row, hash := range hashes {
		at := int(hash) & (len(table) - 1)
		for ; table[at] > 0; at = (at + 1) & (len(table) - 1) {
			if other := int(table[at] - 1); hashes[other] == hash && slices.Equal(points.Row(other), points.Row(row)) {
				next[other] = int32(row)
				break
			}
		}
		if table[at] == 0 {
			distinct = append(distinct, neighbor{index: int32(row)})
		}
		table[at] = int32(row + 1)
	}
	return distinct, next
}

// splitNode orders the points of a node. It divides them on the coordinate in which some pairs of them differ most.
func splitNode(node []neighbor, shorts blas.Matrix[float32], rng *rand.PCG) {
	if len(node) <= blockSize {
		return
	}
	const pairs = 32
	var spread [maxBoxDims]float64
	pick := func() []float32 { return shorts.Row(int(node[rng.Uint64()%uint64(len(node))].index)) }
	for range pairs {
		other := pick()
		for j, v := range pick() {
			spread[j] += math.Abs(float64(v - other[j]))
		}
	}
	axis := fp.ArgMax(spread[:])
	for i, point := range node {
		node[i].distance = float64(shorts.Data[int(point.index)*shorts.Stride+axis])
	}
	cut := firstHalf((len(node)+blockSize-1)/blockSize) * blockSize
	quickselect(node, cut, rng)
	splitNode(node[:cut], shorts, rng)
	splitNode(node[cut:], shorts, rng)
}
