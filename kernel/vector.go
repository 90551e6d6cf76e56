package kernel

import "github.com/localcode/localcode/internal/kernel"

// Dot returns Σ x[j]·y[j]. The lengths must be equal.
func Dot[T Float](x, y []T) T { return kernel.Dot(x, y) }

// SqDist returns Σ (x[j] − y[j])². The lengths must be equal. It subtracts
// first, so a common offset costs no accuracy.
func SqDist[T Float](x, y []T) T { return kernel.SqDist(x, y) }

// SqDist64 returns Σ (x[j] − y[j])², summed in order in float64. It gives the
// same bits on every path and processor, and so defines which of two points
// is the nearer.
func SqDist64[T Float](x, y []T) float64 { return kernel.SqDist64(x, y) }

// Axpy adds alpha·x to y. The lengths must be equal.
func Axpy[T Float](y []T, alpha T, x []T) { kernel.Axpy(y, alpha, x) }

// Rescale sets dst[j] = (x[j] − origin)·factor. The lengths must be equal,
// and dst may be x.
func Rescale[T Float](dst, x []T, origin, factor T) { kernel.Rescale(dst, x, origin, factor) }

// DotRows sets dst[i] to the dot product of x and a[i*stride:][:len(x)].
func DotRows[T Float](dst, x, a []T, stride int) { kernel.DotRows(dst, x, a, stride) }

// DotRowsTwice is [DotRows] for two vectors of one length, and reads a only
// once. Neither result depends on the other vector.
func DotRowsTwice[T Float](dst0, dst1, x0, x1, a []T, stride int) {
	kernel.DotRowsTwice(dst0, dst1, x0, x1, a, stride)
}

// SqDistRows sets dst[i] to the squared distance from x to
// a[i*stride:][:len(x)].
func SqDistRows[T Float](dst, x, a []T, stride int) { kernel.SqDistRows(dst, x, a, stride) }

// AddRows adds Σ alpha[i]·a[index[i]*stride:][:len(y)] to y, in that order.
// The lengths of alpha and index must be equal, and y must not overlap a.
func AddRows[T Float](y, alpha, a []T, stride int, index []int32) {
	kernel.AddRows(y, alpha, a, stride, index)
}

// Transpose copies the transpose of a rows×cols matrix, which dst must not
// overlap. It is the way out of lanes, and for integers the way in too:
//
//	dst[j*dstStride+i] = a[i*stride+j],  i < rows, j < cols.
func Transpose[E Float | int32](dst []E, dstStride int, a []E, stride, rows, cols int) {
	kernel.Transpose(dst, dstStride, a, stride, rows, cols)
}

// MulMatrix is [MulPanels], to the same bits, for a depth×cols matrix b that is
// not packed. It is the faster while b is small or the rows are few.
func MulMatrix[T Float](c []T, cStride int, a []T, aStride int, b []T, bStride, rows, cols, depth int, alpha T, add bool) {
	kernel.MulMatrix(c, cStride, a, aStride, b, bStride, rows, cols, depth, alpha, add)
}
