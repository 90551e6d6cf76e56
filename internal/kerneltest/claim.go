package kerneltest

import (
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/simd"
)

// A Claim is what one element of a result must be.
type Claim struct {
	Exact oracle.Sum
	Tol   float64 // the greatest distance from Exact
}

// Exactly claims a value that takes no rounding, or only the one that made it.
func Exactly[T fp.Float](v T) (c Claim) {
	c.Exact.Add(float64(v))
	return c
}

// Within claims a sum to a fraction of the size of its terms. Each of a number of
// operations may also underflow, in the kernel and in the reference.
func Within[T fp.Float](s oracle.Sum, relative float64, operations int) Claim {
	return Claim{s, relative*s.Size + float64(operations)*4*fp.Roundoff[T]()*fp.Tiny[T]()}
}

// Rounded claims a sum whose every term passes through at most n roundings.
func Rounded[T fp.Float](s oracle.Sum, n int) Claim {
	nu := float64(n) * fp.Roundoff[T]()
	return Within[T](s, nu/(1-nu), n)
}

// Each returns a claim for each of the first n elements.
func Each(n int, f func(i int) Claim) map[int]Claim {
	claims := make(map[int]Claim, n)
	for i := range n {
		claims[i] = f(i)
	}
	return claims
}

// SumOf adds the terms.
func SumOf[T fp.Float](terms ...T) (s oracle.Sum) {
	for _, v := range terms {
		s.Add(float64(v))
	}
	return s
}

// Products returns Σₖ x[k]·y[first+k*stride].
func Products[T fp.Float](x, y []T, first, stride int) (s oracle.Sum) {
	for k, v := range x {
		s.AddProduct(float64(v), float64(y[first+k*stride]))
	}
	return s
}

// SqDiffs claims Σₖ (x[k] − y[first+k*stride])², to the bound of a squared distance.
func SqDiffs[T fp.Float](x, y []T, first, stride int) Claim {
	var s oracle.Sum
	for k, v := range x {
		s.AddSqDiff(float64(v), float64(y[first+k*stride]))
	}
	return Within[T](s, simd.SqDistError[T](len(x)), len(x))
}
