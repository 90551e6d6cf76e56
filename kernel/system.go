package kernel

import "math"

// GatherLanes builds in each lane the n×n principal submatrix of an m×m table
// that index[:n] selects. The table holds a pair for each element: its value,
// then a weight that both ends add to their diagonals, as the edges of a
// subgraph add to its degrees. With I the lane's indices,
//
//	a[i][j] = value(Iᵢ, Iⱼ),  j < i
//	a[i][i] = value(Iᵢ, Iᵢ) + Σ_{j≠i} weight(Iᵢ, Iⱼ).
//
// The table must be symmetric. Only the lower triangle of a is written, and
// largest gets the greatest magnitude in it.
func GatherLanes[T Float](a, largest, table []T, m int, index []int32, n int) {
	checkOrder(a, n)
	checkLanes(largest, 1, 1)
	checkRows(min(len(table)/2, math.MaxInt32), m, m, m)
	if len(index) < n*Lanes[T]() {
		panic(badLength)
	}
	for _, i := range index[:n*Lanes[T]()] {
		if uint(i) >= uint(m) {
			panic(badIndex)
		}
	}
	gatherLanes(a, largest, table, m, index, n)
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

func gatherLanesGo[T Float](a, largest, table []T, m int, index []int32, n int) {
	lanes := Lanes[T]()
	for l := range lanes {
		var most T
		for i := range n {
			row := table[2*m*int(index[i*lanes+l]):]
			diagonal := row[2*index[i*lanes+l]]
			for j := range i {
				pair := row[2*index[j*lanes+l]:][:2]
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
}

func eliminateLanesGo[T Float](h, b, a, g, shift []T, n int) {
	lanes := Lanes[T]()
	for l := range lanes {
		corner := a[l] - shift[l]
		for i := 1; i < n; i++ {
			edge := a[i*n*lanes+l] - corner
			b[(i-1)*lanes+l] = g[l] - g[i*lanes+l] - edge
			row := h[(i-1)*(n-1)*lanes+l:]
			for j := 1; j <= i; j++ {
				row[(j-1)*lanes] = a[(i*n+j)*lanes+l] - a[j*n*lanes+l] - edge
			}
			row[(i-1)*lanes] -= shift[l]
		}
	}
}
