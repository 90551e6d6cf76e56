package kernel

// MaxTable is the greatest order of a table in [GatherLanes].
const MaxTable = 1 << 15

// TablePosition returns where the pair for element (i, j) begins in a table of
// [GatherLanes], which holds the lower triangle row by row.
func TablePosition(i, j int) int { return max(i, j)*(max(i, j)+1) + 2*min(i, j) }

// GatherLanes builds in each lane the n×n principal submatrix of a symmetric
// m×m table that index[:n] selects. The table holds a pair for each element:
// its value, then a weight that both ends add to their diagonals, as the edges
// of a subgraph add to its degrees. With I the lane's indices,
//
//	a[i][j] = value(Iᵢ, Iⱼ),  j < i
//	a[i][i] = value(Iᵢ, Iᵢ) + Σ_{j≠i} weight(Iᵢ, Iⱼ).
//
// Only the lower triangle of a is written, and largest gets the greatest
// magnitude in it.
func GatherLanes[T Float](a, largest, table []T, m int, index []int32, n int) {
	checkOrder(a, n)
	checkLanes(largest, 1, 1)
	if m < 1 || m > MaxTable {
		panic(badShape)
	}
	if len(table) < TablePosition(m, 0) || len(index) < n*Lanes[T]() {
		panic(badLength)
	}
	if !gatherLanes(a, largest, table, m, index, n) {
		panic(badIndex)
	}
}

// EliminateLanes removes the constraint from
//
//	minimise ½·xᵀ(A − shift·I)x + gᵀx  subject to  Σx = 1
//
// in each lane, by substituting x₀ = 1 − x₁ − … − xₙ₋₁. What remains is the
// system H·(x₁, …, xₙ₋₁) = b of order n−1. H is positive definite exactly when
// the eigenvalues of A on the plane of the constraint all exceed the shift.
// Only lower triangles are read and written, and n must be at least 1.
func EliminateLanes[T Float](h, b, a, g, shift []T, n int) {
	checkOrder(a, n)
	checkOrder(h, n-1)
	checkLanes(b, n-1, 1)
	checkLanes(g, n, 1)
	checkLanes(shift, 1, 1)
	eliminateLanes(h, b, a, g, shift, n)
}

// RestoreLanes undoes the substitution of [EliminateLanes]: it sets x[0] so that
// x[:n] sums to 1 in each lane. It also gives ‖x‖₁ as norm, which is not finite
// unless x is, and for a finite x, max(1, ‖x‖∞) as peak. It needs n ≥ 1.
func RestoreLanes[T Float](x, norm, peak []T, n int) {
	checkLanes(x, max(n, 1), 1)
	checkLanes(norm, 1, 1)
	checkLanes(peak, 1, 1)
	restoreLanes(x, norm, peak, n)
}

func gatherLanesGo[T Float](a, largest, table []T, m int, index []int32, n int) (inRange bool) {
	lanes := Lanes[T]()
	for _, i := range index[:n*lanes] {
		if uint(i) >= uint(m) {
			return false
		}
	}
	for l := range lanes {
		var most T
		for i := range n {
			row := int(index[i*lanes+l])
			diagonal := table[TablePosition(row, row)]
			for j := range i {
				pair := table[TablePosition(row, int(index[j*lanes+l])):][:2]
				a[(i*n+j)*lanes+l] = pair[0]
				most = max(most, pair[0], -pair[0])
				diagonal += pair[1]
				a[(j*n+j)*lanes+l] += pair[1]
			}
			a[(i*n+i)*lanes+l] = diagonal
		}
		for i := range n {
			diagonal := a[(i*n+i)*lanes+l]
			most = max(most, diagonal, -diagonal)
		}
		largest[l] = most
	}
	return true
}

func eliminateLanesGo[T Float](h, b, a, linear, shift []T, n int) {
	lanes := Lanes[T]()
	for l := range lanes {
		corner := a[l] - shift[l]
		for i := 1; i < n; i++ {
			edge := a[i*n*lanes+l] - corner
			b[(i-1)*lanes+l] = linear[l] - linear[i*lanes+l] - edge
			row := h[(i-1)*(n-1)*lanes+l:]
			for j := 1; j <= i; j++ {
				row[(j-1)*lanes] = a[(i*n+j)*lanes+l] - a[j*n*lanes+l] - edge
			}
			row[(i-1)*lanes] -= shift[l]
		}
	}
}

func restoreLanesGo[T Float](x, norm, peak []T, n int) {
	lanes := Lanes[T]()
	for l := range lanes {
		first, sum, most := T(1), T(0), T(1)
		for i := 1; i < n; i++ {
			v := x[i*lanes+l]
			first, sum, most = first-v, sum+max(v, -v), max(most, v, -v)
		}
		x[l], norm[l], peak[l] = first, sum+max(first, -first), max(most, first, -first)
	}
}
