package main

import (
	"fmt"
	"slices"

	gblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
)

// adapter is the implementation that the table calls ours.
var adapter blas.Gonum

// routines are the parts of a BLAS that the adapter speeds up.
type routines[T kernel.Float] struct {
	gemm func(tA, tB gblas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemv func(tA gblas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	syrk func(ul gblas.Uplo, tA gblas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
}

func single(b gblas.Float32) routines[float32] { return routines[float32]{b.Sgemm, b.Sgemv, b.Ssyrk} }
func double(b gblas.Float64) routines[float64] { return routines[float64]{b.Dgemm, b.Dgemv, b.Dsyrk} }

// A call is one routine on n×n operands.
type call[T kernel.Float] struct {
	name  string
	n     int
	flops int
	do    func(r routines[T], a, b, c []T)
}

func squareCalls[T kernel.Float](gemmSizes []int, n int) (calls []call[T]) {
	const no = gblas.NoTrans
	for _, n := range gemmSizes {
		calls = append(calls, call[T]{"Gemm", n, 2 * n * n * n, func(r routines[T], a, b, c []T) {
			r.gemm(no, no, n, n, n, 1, a, n, b, n, 0, c, n)
		}})
	}
	return append(calls,
		call[T]{"Gemv", n, 2 * n * n, func(r routines[T], a, x, y []T) { r.gemv(no, n, n, 1, a, n, x, 1, 0, y, 1) }},
		call[T]{"Syrk", n, n * n * (n + 1), func(r routines[T], a, _, c []T) { r.syrk(gblas.Upper, no, n, n, 1, a, n, 0, c, n) }},
	)
}

// contest returns ours against OpenBLAS, and gonum's own as a third side.
func (c call[T]) contest(ours, gonums routines[T]) (contest, side) {
	a, b := normal[T](1, c.n, c.n), normal[T](2, c.n, c.n)
	with := func(now clock, name string, r routines[T]) side {
		result := make([]T, c.n*c.n)
		return timedBy(now, name, 1, result, func() error { c.do(r, a.Data, b.Data, result); return nil })
	}
	match := contest{with(cpuClock, "the adapter", ours), []side{with(cpuClock, "OpenBLAS", openBLAS[T]())}, float64(c.flops), kernel.Bits[T]()}
	return match, with(processClock, "gonum", gonums) // it starts goroutines even on one core
}

var adapterColumns = slices.Concat(contestColumns, line{"gonum's own", "Ours against it"})

func adapterRows() []row {
	return slices.Concat(
		callRows(single(adapter), single(gonum.Implementation{})),
		callRows(double(adapter), double(gonum.Implementation{})))
}

func callRows[T kernel.Float](ours, gonums routines[T]) (rows []row) {
	for _, c := range squareCalls[T]([]int{64, 128, 256, 512, 1024}, 256) {
		work := fmt.Sprintf("%s %d, %T", c.name, c.n, T(0))
		rows = append(rows, row{work, func(l *lab) ([]line, error) {
			match, slow := c.contest(ours, gonums)
			result, err := match.measure(l, work, asSpeed)
			if err != nil {
				return nil, err
			}
			// Apart, so that gonum's long turns do not starve the close comparison of rounds.
			r, err := interleave(l.budget/5, []side{match.ours}, []side{slow})
			if err != nil {
				return nil, err
			}
			return []line{append(result, duration(r[1].median()), asSpeed(ratio(r[0], r[1])))}, nil
		}})
	}
	return rows
}
