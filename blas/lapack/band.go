package lapack

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/localcode/localcode/internal/check"
)

var errRange = fmt.Errorf("a matrix is %w: its eigenvalues cannot be found", check.ErrRange)

// A band is a symmetric tridiagonal matrix, or an upper bidiagonal one. It has the diagonal d, and e above that.
type band struct{ d, e []float64 }

// A qrMethod is what the QR algorithm does to an unreduced block of a band, from row lo to row hi.
type qrMethod interface {
	// shift returns a shift for the block, from its last two rows.
	shift(block band) float64
	// chase takes an implicit QR step, which chases a bulge down the block.
	chase(block band, shift float64)
	// rotate gives the rotations of the last step to the vectors, if any.
	rotate(lo, hi int)
	// reversed is told that the order of the block's rows and columns was reversed.
	reversed(lo, hi int)
}

// diagonalize takes steps on the last unreduced block until there is none. An element of e is negligible beside
// the geometric mean of its neighbours in d, and a block is turned so that its greater end is on top. Both
// serve the small values of a graded matrix.
func (b band) diagonalize(ctx context.Context, method qrMethod) error {
	d, e, n := b.d, b.e, len(b.d)
	tolerance := 0x1p-106 * float64(max(n, 4)) // the square of √n roundoffs, which the rotations add anyway
	spare := make([]float64, 2*window)
	floor, turned := 4*leastSquare, n // the blocks from this row on are the right way up
	for hi, stalled := n-1, 0; hi > 0; {
		lo := hi
		for lo > 0 && e[lo-1]*e[lo-1] > tolerance*math.Abs(d[lo-1]*d[lo])+floor {
			lo--
		}
		if lo > 0 && e[lo-1] != 0 {
			e[lo-1], stalled = 0, 0
		}
		if lo == hi {
			hi, stalled = hi-1, 0
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if hi < turned {
			if turned = lo; math.Abs(d[lo])+math.Abs(e[lo]) < math.Abs(d[hi])+math.Abs(e[hi-1]) {
				slices.Reverse(d[lo : hi+1])
				slices.Reverse(e[lo:hi])
				method.reversed(lo, hi)
			}
		}
		block := band{d[lo : hi+1], e[lo:hi]}
		method.chase(block, block.refinedShift(method, spare))
		method.rotate(lo, hi)

		// The block usually splits after a step or two. A bulge can underflow on its way through a valley
		// of tiny elements, and then only a test against the whole matrix makes progress.
		if stalled++; stalled == 20+n {
			floor += tolerance * (sumSquares(d) + sumSquares(e)) / float64(n)
		} else if stalled > 30*(20+n) {
			return errRange
		}
	}
	if slices.ContainsFunc(d, math.IsNaN) { // which passes for negligible in the test above
		return errRange
	}
	return nil
}

// window is the most rows that a shift comes from.
const window = 24

// refinedShift returns a value of the last few rows of the block, which it finds by steps on a copy of them in
// spare. That is mostly a value of the whole block to full precision, so that one step does the work of two.
func (b band) refinedShift(method qrMethod, spare []float64) float64 {
	n, shift := len(b.e), method.shift(b)
	k := min(window-1, n/8)
	if k < 4 {
		return shift
	}
	end := band{spare[:k+1], spare[window:][:k]}
	copy(end.d, b.d[n-k:])
	copy(end.e, b.e[n-k:])
	// The error of a shift is about the square of the last element of e.
	for i := 0; i < 4 && shift != 0 && math.Abs(end.e[k-1]) > 0x1p-27*math.Abs(end.d[k]); i++ {
		method.chase(end, shift)
		shift = method.shift(end)
	}
	return shift
}

// sortedOrder returns the positions of the values in ascending order.
func sortedOrder(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}
