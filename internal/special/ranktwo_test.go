package special

import (
	"slices"
	"testing"

	"github.com/localcode/localcode/internal/kerneltest"
	"github.com/localcode/localcode/internal/oracle"
)

func TestUpdateAndMul(t *testing.T) {
	const most = 5 * VectorBlock
	var arenas [7]*kerneltest.Arena[float64]
	for i := range arenas {
		arenas[i] = kerneltest.NewArena[float64](t, most*(most+3))
	}
	for _, placement := range kerneltest.Placements[:4] {
		for cols := VectorBlock; cols <= most; cols += VectorBlock {
			for rows := VectorBlock; rows <= most; rows += VectorBlock {
				get := func(i, n int) []float64 { return arenas[i].Random(n, placement) }
				stride := cols + rows%3
				a, dst := get(0, (rows-1)*stride+cols), get(1, rows)
				p, q, x, y, v := get(2, rows), get(3, rows), get(4, cols), get(5, cols), get(6, cols)
				check := func(name string, p, q []float64, at func(i, j int) int, update func()) {
					want, product := slices.Clone(a), make([]float64, rows)
					for i := range rows {
						for j := range cols {
							want[at(i, j)] = a[at(i, j)] - p[i]*x[j] - q[i]*y[j]
							product[i] += want[at(i, j)] * v[j]
						}
					}
					update()
					kerneltest.CheckClose(t, name, slices.Concat(dst, a), slices.Concat(product, want), 1e-12)
				}
				check("UpdateGemv", p, q, func(i, j int) int { return i*stride + j },
					func() { UpdateGemv(dst, a, stride, p, x, q, y, v) })
				if rows == cols {
					check("UpdateSymv", y, x, func(i, j int) int {
						if j < i/VectorBlock*VectorBlock {
							i, j = j, i
						}
						return i*stride + j
					}, func() { UpdateSymv(dst, a, stride, x, y, v) })
				}
				for _, arena := range arenas {
					arena.CheckUntouched(t)
				}
			}
		}
	}
}

// rankTwo checks updateAndMul, which is float64 in a trial of either precision.
func (t trial[T]) rankTwo() {
	const rows = VectorBlock
	d := kerneltest.NewTrial[float64](t.Case)
	cols, symmetric := VectorBlock*t.Size("blocks", 1, 20), t.OneIn("symmetric", 2)
	a, stride := d.Matrix(rows, cols)
	p, q, x, y, v := d.Values(rows), d.Values(rows), d.Values(cols), d.Values(cols), d.Values(cols)
	updates := map[int]kerneltest.Claim{}
	for i := range rows {
		for j := range cols {
			sum := kerneltest.Products([]float64{1, -p[i], -q[i]}, []float64{a[i*stride+j], x[j], y[j]}, 0, 1)
			updates[i*stride+j] = kerneltest.Rounded[float64](sum, 3)
		}
	}
	d.Compare("updateAndMul, update", a, updates,
		func(a []float64) { updateAndMul(make([]float64, cols), a, stride, p, x, q, y, v, symmetric) },
		func(a []float64) { updateAndMulGo(make([]float64, cols), a, stride, p, x, q, y, v, symmetric) })

	// With no update, the product is that of the matrix as it stands.
	dst, zeros, products := d.Values(cols), make([]float64, rows), map[int]kerneltest.Claim{}
	for j := range cols {
		var sum oracle.Sum
		switch {
		case j < rows:
			sum = kerneltest.Products(v, a, j*stride, 1)
		case symmetric:
			sum = kerneltest.Products(v[:rows], a, j, stride)
		}
		sum.Add(dst[j])
		products[j] = kerneltest.Rounded[float64](sum, cols+2)
	}
	d.Compare("updateAndMul, product", dst, products,
		func(dst []float64) { updateAndMul(dst, a, stride, zeros, x, zeros, y, v, symmetric) },
		func(dst []float64) { updateAndMulGo(dst, a, stride, zeros, x, zeros, y, v, symmetric) })
}
