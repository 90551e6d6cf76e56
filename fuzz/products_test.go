package fuzz

import (
	"math"
	"slices"
	"testing"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/internal/oracle"
	"github.com/localcode/localcode/internal/property"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

var products = property.Property{
	Single: routines[float32]{blas.Gonum{}.Sgemm, blas.Gonum{}.Sgemv, blas.Gonum{}.Ssyrk}.areAccurate,
	Double: routines[float64]{blas.Gonum{}.Dgemm, blas.Gonum{}.Dgemv, blas.Gonum{}.Dsyrk}.areAccurate,
	Cases:  1000,
}

func TestProducts(t *testing.T) { products.Check(t) }
func FuzzProducts(f *testing.F) { products.Fuzz(f) }

// routines are the methods of [blas.Gonum] in one precision.
type routines[T kernel.Float] struct {
	gemm func(tA, tB gonum.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemv func(tA gonum.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	syrk func(ul gonum.Uplo, tA gonum.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
}

// A factor is op(A).
type factor[T kernel.Float] struct {
	blas.Matrix[T]
	op gonum.Transpose
}

func (f factor[T]) at(i, j int) float64 {
	if f.op != gonum.NoTrans {
		i, j = j, i
	}
	return float64(f.Data[i*f.Stride+j])
}

// Each element of alpha·AB + beta·C is within k + 3 roundings of the size of its
// terms, which holds for any order of summing, and nothing else is written.
func (r routines[T]) areAccurate(c *property.Case) {
	routine := property.Pick(c, "routine", "gemm", "gemv", "syrk")
	m, n := c.Size("m", 1, 280), 1
	switch routine {
	case "gemm":
		n = c.Size("n", 1, 280)
	case "syrk":
		n = m
	}
	k := c.Size("k", 1, min(600, 2+(1<<18)/(m*n)))
	half, power := math.Ilogb(fp.Huge[T]())/2, 0
	if c.OneIn("rescale", 3) {
		power = drawPower(c, -half-20, half-12)
	}
	mean := property.Pick(c, "mean", 0.0, 4) // terms of one sign do not hide errors
	draw := func(op gonum.Transpose, rows, cols, power int) factor[T] {
		if op != gonum.NoTrans {
			rows, cols = cols, rows
		}
		f := factor[T]{testkit.Generate[T](rows, cols, func(int, int) float64 { return math.Ldexp(mean+c.Rand.NormFloat64(), power) }), op}
		if c.OneIn("no padding", 2) {
			f.Matrix = f.Clone()
		}
		return f
	}
	ops := []gonum.Transpose{gonum.NoTrans, gonum.Trans}
	a, before := draw(property.Pick(c, "op(A)", ops...), m, k, power), draw(gonum.NoTrans, m, n, 2*power)
	alpha, beta := property.Pick[T](c, "alpha", 1, -1, 0.3, -5, 0), property.Pick[T](c, "beta", 0, 1, -0.7)
	if beta == 0 {
		before.Data[c.Rand.IntN(m)*before.Stride] = T(math.NaN())
	}

	b, part, after := factor[T]{}, gonum.All, slices.Clone(before.Data)
	switch routine {
	case "gemm":
		b = draw(property.Pick(c, "op(B)", ops...), k, n, power)
		r.gemm(a.op, b.op, m, n, k, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, after, before.Stride)
	case "gemv":
		b = draw(gonum.NoTrans, k, 1, power)
		r.gemv(a.op, a.Rows, a.Cols, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, after, before.Stride)
	case "syrk":
		b, part = factor[T]{a.Matrix, ops[1-slices.Index(ops, a.op)]}, property.Pick(c, "triangle", gonum.Upper, gonum.Lower)
		r.syrk(part, a.op, n, k, alpha, a.Data, a.Stride, beta, after, before.Stride)
	}

	for at, got := range widen(after) {
		i, j, old := at/before.Stride, at%before.Stride, float64(before.Data[at])
		if j >= n || part == gonum.Upper && j < i || part == gonum.Lower && j > i {
			if math.Float64bits(got) != math.Float64bits(old) {
				c.Fatalf("%s wrote %v outside its result, at (%d, %d)", routine, got, i, j)
			}
			continue
		}
		var dot, want oracle.Sum
		for l := range k {
			dot.AddProduct(a.at(i, l), b.at(l, j))
		}
		if want.AddScaled(float64(alpha), dot); beta != 0 {
			want.AddProduct(float64(beta), old)
		}
		// An underflow, here or in the reference, may be multiplied by alpha.
		if limit := float64(k+3) * (fp.Roundoff[T]()*want.Size + 8*quantum[T]()); !(want.Miss(got) <= limit) {
			c.Fatalf("%s, %d×%d×%d: element (%d, %d) is %v, want %v ± %.2g", routine, m, n, k, i, j, got, want.Value(), limit)
		}
	}
}
