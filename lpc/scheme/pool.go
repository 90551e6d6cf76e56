package scheme

import (
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/kernel"
	"github.com/localcode/localcode/lpc"
)

// SumPool sets dst, which has an element for each anchor, to the sum of the
// codes from row lo up to, but not including, hi.
func SumPool[T kernel.Float](dst []T, codes *lpc.Codes[T], lo, hi int) error {
	return pool(dst, codes, lo, hi, func(pooled, weight T) T { return pooled + weight })
}

// MaxPool is like [SumPool], but takes each anchor's greatest weight, or 0 if
// none is positive.
func MaxPool[T kernel.Float](dst []T, codes *lpc.Codes[T], lo, hi int) error {
	return pool(dst, codes, lo, hi, func(pooled, weight T) T { return max(pooled, weight) })
}

// MaxAbsPool is like [MaxPool], but takes the greatest magnitude, as is usual
// for sparse codes.
func MaxAbsPool[T kernel.Float](dst []T, codes *lpc.Codes[T], lo, hi int) error {
	return pool(dst, codes, lo, hi, func(pooled, weight T) T { return max(pooled, T(math.Abs(float64(weight)))) })
}

func pool[T kernel.Float](dst []T, codes *lpc.Codes[T], lo, hi int, merge func(pooled, weight T) T) error {
	if codes == nil || lo < 0 || hi < lo || hi > codes.Rows() ||
		codes.Index == nil && len(dst) != codes.Width || codes.Index != nil && len(codes.Index) < hi*codes.Width {
		return fmt.Errorf("%w: cannot pool rows %d to %d of these codes on %d anchors", lpc.ErrShape, lo, hi, len(dst))
	}
	clear(dst)
	for i := lo; i < hi; i++ {
		index, weight := codes.Row(i)
		for anchor, w := range weight {
			if index != nil {
				anchor = int(index[anchor])
			}
			if anchor < 0 || anchor >= len(dst) {
				return check.InRow(i, fmt.Errorf("anchor %d is %w", anchor, lpc.ErrRange))
			}
			dst[anchor] = merge(dst[anchor], w)
		}
	}
	return nil
}
