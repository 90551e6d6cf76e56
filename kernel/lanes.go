package kernel

import "github.com/localcode/localcode/internal/kernel"

// Lanes returns the number of problems that the lane kernels work on at once.
// It depends on the [Active] path, and is a power of two, at least 8.
func Lanes[T Float]() int { return kernel.Lanes[T]() }

// PackPanel puts each of 1 to [Lanes] rows of a, less the origin, in a lane:
//
//	panel[k][l] = a[l*stride+k] − origin[k],  k < len(origin), l < rows.
//
// The remaining lanes repeat the last row.
func PackPanel[T Float](panel, a []T, rows, stride int, origin []T) {
	kernel.PackPanel(panel, a, rows, stride, origin)
}

// PackColumns puts each column of a depth×cols matrix in a lane, and so fills
// ⌈cols/[Lanes]⌉ panels, one after another:
//
//	panels[j/Lanes][k][j%Lanes] = b[k*stride+j],  k < depth, j < cols.
//
// The lanes left over hold zeros.
func PackColumns[T Float](panels, b []T, stride, depth, cols int) {
	kernel.PackColumns(panels, b, stride, depth, cols)
}

// SqDistPanel sets dst[l] to the squared distance from x to the vector in
// lane l of the panel.
func SqDistPanel[T Float](dst, x, panel []T) { kernel.SqDistPanel(dst, x, panel) }

// SqDistPicked measures x against the k rows of a that a lane picks, given index
// and dst from that lane on:
//
//	dst[j][0] = ‖x − a[index[j][0]*stride:][:len(x)]‖²,  j < k.
func SqDistPicked[T Float](dst, x, a []T, stride int, index []int32, k int) {
	kernel.SqDistPicked(dst, x, a, stride, index, k)
}

// MulPanel multiplies a rows×depth matrix by a panel:
//
//	c[i*cStride+l] = Σₖ a[i*aStride+k]·panel[k][l],  i < rows, l < Lanes.
//
// An element's bits depend only on its own row and lane.
//
// Meanwhile it brings ahead into the cache, evenly over the work, and as far as
// that goes. It is for what the caller will read next, and may be nil.
func MulPanel[T Float](c []T, cStride int, a []T, aStride int, panel []T, rows, depth int, ahead []T) {
	kernel.MulPanel(c, cStride, a, aStride, panel, rows, depth, ahead)
}

// MulPanels multiplies a rows×depth matrix by the first cols lanes of
// consecutive panels, as [PackColumns] leaves them:
//
//	c[i*cStride+j] += alpha·Σₖ a[i*aStride+k]·panels[j/Lanes][k][j%Lanes],  i < rows, j < cols.
//
// Unless add is set, it takes c as zero and does not read it. It sums the blocks
// of 64 products that [MulPanel] does, and applies alpha to each. So an
// element's bits depend only on its own row and column, and with alpha = 1 and
// without add it equals that of MulPanel.
func MulPanels[T Float](c []T, cStride int, a []T, aStride int, panels []T, rows, cols, depth int, alpha T, add bool) {
	kernel.MulPanels(c, cStride, a, aStride, panels, rows, cols, depth, alpha, add)
}

// SmallestLanes finds in each lane the k of values[:n] that have the least
// magnitudes. It writes them to least[:k] in ascending order, and their
// positions to index[:k]. It needs k ≤ n ≤ 1024.
//
// It orders keys: magnitudes whose low bits are replaced by their positions, so
// that a network of min and max instructions sorts both at once. Magnitudes
// that differ only in those bits may therefore come in either order. Infinities
// and NaNs come last.
func SmallestLanes[T Float](index []int32, least, values []T, k, n int) {
	kernel.SmallestLanes(index, least, values, k, n)
}

// CholeskyLanes factors the symmetric n×n matrix in each lane of a as L·D·Lᵀ,
// where L has a unit diagonal. It reads the lower triangle of a, and writes L to
// that of l, with the reciprocals of D on the diagonal. l may be a, and
// n is at most 64.
//
// It sets bit l of the result if lane l failed: a pivot was lost in rounding error,
// because the matrix is not finite or not numerically positive definite. What
// such a lane holds afterwards means nothing.
func CholeskyLanes[T Float](l, a []T, n int) (failed uint64) {
	return uint64(kernel.CholeskyLanes(l, a, n))
}

// ShiftedCholeskyLanes is [CholeskyLanes] for A − shift·(I + 11ᵀ), with each
// lane's own shift. Where A is what remains of a larger matrix once x₀ is
// eliminated by Σx = 1, it succeeds if all the eigenvalues of that matrix on
// the plane Σx = 1 exceed the shift.
func ShiftedCholeskyLanes[T Float](l, a, shift []T, n int) (failed uint64) {
	return uint64(kernel.ShiftedCholeskyLanes(l, a, shift, n))
}

// SolveLanes overwrites b[:n] with the solution of L·D·Lᵀ·x = b in each lane,
// where l is the result of [CholeskyLanes].
func SolveLanes[T Float](b, l []T, n int) { kernel.SolveLanes(b, l, n) }
