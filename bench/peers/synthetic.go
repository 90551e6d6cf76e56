package main

import (
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/testkit"
)

// normal returns normal deviates, with no padding between the rows.
func normal[T kernel.Float](seed uint64, rows, cols int) blas.Matrix[T] {
	rng, m := testkit.Rand(seed), blas.NewMatrix[T](rows, cols)
	for i := range m.Data {
		m.Data[i] = T(rng.NormFloat64())
	}
	return m
}

// nearSurface returns points close to a curved surface of three dimensions.
func nearSurface(seed uint64, rows, cols int) blas.Matrix[float32] {
	const surfaceDim, noise = 3, 0.01
	m := normal[float32](seed, rows, cols)
	latent, waves := normal[float64](seed+1, rows, surfaceDim), normal[float64](seed+2, cols, surfaceDim)
	phases := make([]float64, cols)
	for i := range rows {
		kernel.DotRows(phases, latent.Row(i), waves.Data, waves.Stride)
		row := m.Row(i)
		for j, phase := range phases {
			row[j] = noise*row[j] + float32(math.Sin(phase/2+float64(j)))
		}
	}
	return m
}

// definiteSystems returns diagonally dominant n×n matrices and right-hand
// sides, one to a row.
func definiteSystems[T kernel.Float](count, n int) (a, b blas.Matrix[T]) {
	a = normal[T](1, count, n*n)
	for i := range count {
		system := a.Row(i)
		for j := range n {
			system[j*n+j] += T(4 * n)
			for k := range j {
				system[k*n+j] = system[j*n+k]
			}
		}
	}
	return a, normal[T](2, count, n)
}
