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
	// step takes an implicit QR step, which chases a bulge down the block.
	step(lo, hi int)
	// reversed is told that the order of the block's rows and columns was reversed.
	reversed(lo, hi int)
}

// diagonalize takes steps on the last unreduced block until there is none. An element of e is negligible beside
// the geometric mean of its neighbours in d, and a block is turned so that its greater end is on top. Both
// serve the small values of a graded matrix.
func (b band) diagonalize(ctx context.Context, method qrMethod) error {
	const epsilon = 0x1p-52
	d, e, n := b.d, b.e, len(b.d)
	floor, turned := 4*leastSquare, n // the blocks from this row on are the right way up
	for hi, steps := n-1, 0; hi > 0; {
		lo := hi
		for lo > 0 && e[lo-1]*e[lo-1] > epsilon*epsilon*math.Abs(d[lo-1]*d[lo])+floor {
			lo--
		}
		if lo > 0 {
			e[lo-1] = 0
		}
		if lo == hi {
			hi--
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
		method.step(lo, hi)

		// About two steps for each value are usual. A bulge can underflow on its way through a valley
		// of tiny elements, and then only a test against the whole matrix makes progress.
		if steps++; steps == 5*n {
			floor += epsilon * epsilon * (sumSquares(d) + sumSquares(e)) / float64(n)
		} else if steps > 30*n {
			return errRange
		}
	}
	return nil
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
