package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

// systems is the size of a batch; at 10×10 it fits the second-level cache.
const systems = 512

func batchSolve[T kernel.Float](a, b blas.Matrix[T]) side {
	batch, x, status := solve.NewBatch[T](b.Cols), blas.NewMatrix[T](b.Rows, b.Cols), make([]solve.Status, b.Rows)
	return fallible("`solve.Batch`", b.Rows, x.Data, func() error { return unsolved(batch.Solve(x, status, a, b)) })
}

// choleskyFlops counts a factorisation and two triangular solves.
func choleskyFlops(n int) float64 { return float64(n*n*n)/3 + float64(2*n*n) }

func choleskyContest(count, n int) contest {
	a, b := definiteSystems[float32](count, n)
	c := contest{ours: batchSolve(a, b), flops: choleskyFlops(n), bits: 32}
	for _, uplo := range triangles {
		c.peers = append(c.peers, sposvLoop(uplo, a, b))
	}
	return c
}

// batchSolveRows compares at orders up to 100, with a few hundred kilobytes of systems, or else 32 of them.
func batchSolveRows[T kernel.Float]() (rows []row) {
	for _, n := range []int{3, 4, 5, 8, 10, 12, 16, 17, 24, 32, 48, 64, 65, 80, 96, 100} {
		work := fmt.Sprintf("`solve.Batch` %d, %T", n, T(0))
		rows = append(rows, contestRow(work, asSpeed, func(*lab) (contest, error) {
			a, b := definiteSystems[T](min(systems, simd.MaxLanes*max(1, 1024/(n*n))), n)
			peer, err := blasfeoSolveLoop(a, b)
			c := contest{ours: batchSolve(a, b), peers: []side{peer}, flops: choleskyFlops(n), bits: kernel.Bits[T]()}
			return c, err
		}))
	}
	return rows
}
