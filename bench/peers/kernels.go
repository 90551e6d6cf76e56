package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

var kernelColumns = line{"Kernel", "Time", "GFLOP/s", "FMA peak", "Share of peak"}

func kernelRows[T kernel.Float]() []row {
	const rows, dim = 96, 256
	var all []row
	add := func(name string, flops float64, setUp func() side) {
		all = append(all, kernelRow(fmt.Sprintf("%s, %T", name, T(0)), flops, kernel.Bits[T](), setUp))
	}
	for _, s := range []shape{usps.shape(), sift.shape()} {
		add(fmt.Sprintf("`blas.Mul`, %d×%d by %[2]d×%d", rows, s.dim, s.anchors), float64(2*rows*s.dim*s.anchors), func() side {
			return mul(normal[T](1, rows, s.dim), normal[T](2, s.anchors, s.dim))
		})
	}
	add(fmt.Sprintf("`kernel.Dot`, D = %d", dim), 2*dim, func() side { return dots[T](dim) })
	add(fmt.Sprintf("`kernel.SqDist`, D = %d", dim), sqDistFlops(dim), func() side { return sqDists[T](dim) })
	add(fmt.Sprintf("`kernel.DotRows`, %d×%d", rows, dim), rows*2*dim, func() side { return overRows(kernel.DotRows[T], rows, dim) })
	add(fmt.Sprintf("`kernel.SqDistRows`, %d×%d", rows, dim), rows*sqDistFlops(dim), func() side { return overRows(kernel.SqDistRows[T], rows, dim) })
	for _, n := range []int{10, 32} {
		add(fmt.Sprintf("`solve.Batch`, a system of %d×%[1]d", n), choleskyFlops(n), func() side {
			return batchSolve(definiteSystems[T](systems/4, n))
		})
	}
	return all
}

func kernelRow(work string, flops float64, bits int, setUp func() side) row {
	return row{work, func(l *lab) ([]line, error) {
		groups := [][]side{{setUp()}}
		if l.level.vectorBits > 0 {
			groups = append(groups, []side{peak(l.level.vectorBits, bits)})
		}
		// Two steady sides need less time than a peer's many variants.
		records, err := interleave(l.budget/2, groups...)
		if err != nil {
			return nil, err
		}
		ours := records[0]
		result := line{work, duration(ours.median()), fmt.Sprintf("%.1f", flops/ours.median())}
		for _, top := range records[1:] {
			result = append(result, fmt.Sprintf("%.1f", 1/top.median()), share(flops, ours, top))
		}
		return []line{result}, nil
	}}
}

func mul[T kernel.Float](rows, anchors blas.Matrix[T]) side {
	product, packed := blas.NewMatrix[T](rows.Rows, anchors.Rows), blas.PackTransposed(anchors)
	return local("`Mul`", 1, product.Data, func() { blas.Mul(product, rows, packed) })
}

// dots and sqDists are apart because a call through a func value would be a
// good part of their time.
func dots[T kernel.Float](dim int) side {
	x, ys := hot[T](dim)
	dst := make([]T, callsInRun)
	return local("`Dot`", len(dst), dst, func() {
		for i := range dst {
			dst[i] = kernel.Dot(x, ys[i%hotVectors])
		}
	})
}

func sqDists[T kernel.Float](dim int) side {
	x, ys := hot[T](dim)
	dst := make([]T, callsInRun)
	return local("`SqDist`", len(dst), dst, func() {
		for i := range dst {
			dst[i] = kernel.SqDist(x, ys[i%hotVectors])
		}
	})
}

func overRows[T kernel.Float](f func(dst, x, a []T, stride int), rows, dim int) side {
	x, a, dst := normal[T](1, 1, dim), normal[T](2, rows, dim), make([]T, rows)
	return local("a kernel over rows", 1, dst, func() { f(dst, x.Data, a.Data, a.Stride) })
}
