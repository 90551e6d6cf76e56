package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestPickedRows(t *testing.T) { both(t, testPickedRows[float32], testPickedRows[float64]) }

func testPickedRows[T Float](t *testing.T) {
	xs, as, alphas := newArena[T](t, 320), newArena[T](t, 5*323), newArena[T](t, 1000)
	for n := range 321 {
		if trimmed(n > 70 && n%Padding != 0) {
			continue
		}
		for p, placement := range []int{atEnd, 0, 1 + n%15} {
			stride, index := n+(n/Padding+p)%4, make([]int32, []int{0, 1, 3, 10, 1000}[(n+p)%5])
			for i := range index {
				index[i] = int32(4 - i*i%5)
			}
			x, a, dots := xs.random(n, placement), as.random(4*stride+n, placement), alphas.random(len(index), placement)
			twin := slices.Clone(dots)
			DotPicked(dots, x, a, stride, index)
			dotPickedGo(twin, x, a, stride, index)
			alphas.checkUntouched(t)
			for i, row := range index {
				sum, magnitude := exactDot(x, a[int(row)*stride:])
				checkClose(t, "DotPicked, twin", []T{dots[i], twin[i]}, []float64{sum, sum}, (SqDistError[T](n)+float64(n)*0x1p-53)*magnitude)
			}
			if n%Padding != 0 {
				continue
			}

			alpha, want, twin := alphas.random(len(index), placement), slices.Clone(a), slices.Clone(a)
			for i, row := range index {
				Axpy(want[int(row)*stride:][:n], alpha[i], x)
			}
			SpreadRows(a, stride, index, alpha, x)
			spreadRowsGo(twin, stride, index, alpha, x)
			as.checkUntouched(t)
			checkClose(t, "SpreadRows", a, want, 0)
			checkClose(t, "twin", twin, want, float64(64*len(index))*Roundoff[T]())
		}
	}
}

func TestBetween(t *testing.T) { both(t, testBetween[float32], testBetween[float64]) }

func testBetween[T Float](t *testing.T) {
	const rows = 5
	xs, as := newArena[T](t, 160), newArena[T](t, rows*160)
	positions := []float64{0, 0.25, 3.5, 1, 1, 2.875, 3, 7.5} // the last counts as 3.5
	for n := Padding; n <= 160; n += Padding {
		for _, placement := range placements {
			x, a := xs.random(n, placement), as.random(rows*n, placement)
			var places []uint32
			added, spread := slices.Clone(x), slices.Clone(a)
			for _, position := range positions[:1+(n/Padding+placement+1)%len(positions)] {
				places = append(places, Place(position))
				k, beyond := min(int(position), rows-2), T(position-math.Floor(position))
				for j := range n {
					added[j] += (1-beyond)*a[k*n+j] + beyond*a[(k+1)*n+j]
					spread[k*n+j] += (1 - beyond) * x[j]
					spread[(k+1)*n+j] += beyond * x[j]
				}
			}
			tol, x0, twinX, twinA := 256*Roundoff[T](), slices.Clone(x), slices.Clone(x), slices.Clone(a)
			AddBetween(x, a, places)
			addBetweenGo(twinX, a, places, n, rows-2)
			checkClose(t, "AddBetween, twin", slices.Concat(x, twinX), slices.Concat(added, added), tol)
			SpreadBetween(a, x0, places)
			spreadBetweenGo(twinA, x0, places, n, rows-2)
			checkClose(t, "SpreadBetween, twin", slices.Concat(a, twinA), slices.Concat(spread, spread), tol)
			xs.checkUntouched(t)
			as.checkUntouched(t)
		}
	}
}

func TestAdam(t *testing.T) { both(t, testAdam[float32], testAdam[float64]) }

func testAdam[T Float](t *testing.T) {
	for _, n := range []int{0, Padding, 5 * Padding, chunk + 3*Padding} {
		var arenas []*arena[T]
		var v, twin [4][]T // weights, gradient, mean and square
		for i := range v {
			arenas = append(arenas, newArena[T](t, n+i))
			v[i] = arenas[i].random(n, []int{atEnd, 3}[(i+n/Padding)%2])
		}
		var want [4][]float64
		for j := range n {
			v[3][j] = 0.1 + v[3][j]*v[3][j]
			g := float64(v[1][j]) + 1e-12
			mean, square := 0.75*float64(v[2][j])+0.25*g, 0.875*float64(v[3][j])+0.125*g*g
			for i, value := range []float64{0.5*float64(v[0][j]) - 0.0625*mean/math.Sqrt(square+1e-12), 0, mean, square} {
				want[i] = append(want[i], value)
			}
		}
		for i := range v {
			twin[i] = slices.Clone(v[i])
		}
		Adam(v[0], v[1], v[2], v[3], 0.0625, 0.5, 0.25, 0.125)
		adamGo(twin[0], twin[1], twin[2], twin[3], 0.0625, 0.5, 0.25, 0.125, 1e-12)
		for i := range v {
			checkClose(t, "Adam, twin", slices.Concat(v[i], twin[i]), slices.Concat(want[i], want[i]), 128*Roundoff[T]())
			arenas[i].checkUntouched(t)
		}
	}
}

func TestQuickSoftmax(t *testing.T) { both(t, testQuickSoftmax[float32], testQuickSoftmax[float64]) }

func testQuickSoftmax[T Float](t *testing.T) {
	xs := newArena[T](t, 100)
	for n := 1; n <= 100; n++ {
		x, want := xs.random(n, atEnd), make([]T, n)
		x[0] *= T(n * n)
		Softmax(want, x, 1)
		QuickSoftmax(x)
		checkClose(t, "QuickSoftmax", x, want, 64*Roundoff[T]())
		xs.checkUntouched(t)
	}
}

func TestLocate(t *testing.T) {
	knots := []float64{-1, 0, 2, 6, 7}
	for _, c := range [][3]float64{{-9, 0, 0}, {-0.5, 0, 0.5}, {math.Copysign(0, -1), 1, 0}, {3, 2, 0.25}, {6, 3, 0}, {7, 4, 0}, {1e300, 4, 0}} {
		if k, beyond := Locate(knots, c[0]); float64(k) != c[1] || beyond != c[2] {
			t.Errorf("Locate(%v) = %d, %v, want %v", c[0], k, beyond, c[1:])
		}
	}
}
