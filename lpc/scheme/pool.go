package scheme

import (
	"math"

	"github.com/localcode/localcode/kernel"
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
	if err := codes.CheckAnchors(lo, hi, len(dst)); err != nil {
		return err
	}
	clear(dst)
	for i := lo; i < hi; i++ {
		index, weight := codes.Row(i)
		for anchor, w := range weight {
			if index != nil {
				anchor = int(index[anchor])
			}
			dst[anchor] = merge(dst[anchor], w)
		}
	}
	return nil
}
