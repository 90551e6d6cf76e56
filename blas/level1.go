package blas

import (
	"math"

	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// Sdot returns Σ x[i]·y[i].
func (g Gonum) Sdot(n int, x []float32, incX int, y []float32, incY int) float32 {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) {
		return kernel.Dot(x[:n], y[:n])
	}
	return g.Implementation.Sdot(n, x, incX, y, incY)
}

// Ddot returns Σ x[i]·y[i].
func (g Gonum) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) {
		return kernel.Dot(x[:n], y[:n])
	}
	return g.Implementation.Ddot(n, x, incX, y, incY)
}

// Saxpy sets y += alpha·x.
func (g Gonum) Saxpy(n int, alpha float32, x []float32, incX int, y []float32, incY int) {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) && alpha != 0 {
		kernel.Axpy(y[:n], alpha, x[:n])
		return
	}
	g.Implementation.Saxpy(n, alpha, x, incX, y, incY)
}

// Daxpy sets y += alpha·x.
func (g Gonum) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) && alpha != 0 {
		kernel.Axpy(y[:n], alpha, x[:n])
		return
	}
	g.Implementation.Daxpy(n, alpha, x, incX, y, incY)
}

// Sscal sets x = alpha·x.
func (g Gonum) Sscal(n int, alpha float32, x []float32, incX int) {
	if suitsKernel(n, x, incX, leastLength/2) { // gonum's is not in assembly
		scale(x[:n], alpha)
		return
	}
	g.Implementation.Sscal(n, alpha, x, incX)
}

// Dscal sets x = alpha·x.
func (g Gonum) Dscal(n int, alpha float64, x []float64, incX int) {
	if suitsKernel(n, x, incX, leastLength) {
		scale(x[:n], alpha)
		return
	}
	g.Implementation.Dscal(n, alpha, x, incX)
}

// Snrm2 returns √(Σ x[i]²), even where the squares overflow or underflow.
func (g Gonum) Snrm2(n int, x []float32, incX int) float32 {
	if norm, ok := nrm2(n, x, incX); ok {
		return norm
	}
	return g.Implementation.Snrm2(n, x, incX)
}

// Dnrm2 returns √(Σ x[i]²), even where the squares overflow or underflow.
func (g Gonum) Dnrm2(n int, x []float64, incX int) float64 {
	if norm, ok := nrm2(n, x, incX); ok {
		return norm
	}
	return g.Implementation.Dnrm2(n, x, incX)
}

// Sswap exchanges x and y.
func (g Gonum) Sswap(n int, x []float32, incX int, y []float32, incY int) {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) {
		swap(x[:n], y[:n])
		return
	}
	g.Implementation.Sswap(n, x, incX, y, incY)
}

// Dswap exchanges x and y.
func (g Gonum) Dswap(n int, x []float64, incX int, y []float64, incY int) {
	if suitsKernel(n, x, incX, leastLength) && suitsKernel(n, y, incY, leastLength) {
		swap(x[:n], y[:n])
		return
	}
	g.Implementation.Dswap(n, x, incX, y, incY)
}

// nrm2 sums the squares without scaling, and reports whether that was safe. A
// square that underflows loses less than Tiny·Roundoff.
func nrm2[T kernel.Float](n int, x []T, incX int) (norm T, ok bool) {
	if !suitsKernel(n, x, incX, leastNorm) {
		return 0, false
	}
	sum := float64(kernel.Dot(x[:n], x[:n]))
	return T(math.Sqrt(sum)), sum >= float64(n)*fp.Tiny[T]() && sum <= fp.Huge[T]()
}

// swap goes through a buffer, since copy moves whole vector registers.
func swap[T kernel.Float](x, y []T) {
	var buf [128]T
	for len(x) > 0 {
		n := copy(buf[:], x)
		copy(x, y[:n])
		copy(y, buf[:n])
		x, y = x[n:], y[n:]
	}
}
