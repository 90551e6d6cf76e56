package main

import (
	"fmt"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/solve"
)

var potrfColumns = line{"Work", "Ours", "Peer", "Ratio", "Ratio if it also unpacks"}

func potrfRows[T kernel.Float]() (rows []row) {
	for _, n := range []int{16, 24, 32, 50, 64, 100, 128, 200, 300} {
		work := fmt.Sprintf("`solve.Cholesky` %d, %T", n, T(0))
		rows = append(rows, row{work, func(l *lab) ([]line, error) {
			c, err := potrfContest[T](n)
			if err != nil {
				return nil, err
			}
			r, err := interleave(l.budget, []side{c.ours}, c.peers[:1], c.peers[1:])
			if err != nil {
				return nil, err
			}
			return []line{append(comparison(work, asSpeed, r[0], r[1]), asSpeed(ratio(r[0], r[2])))}, nil
		}})
	}
	return rows
}

// potrfContest has two peers: BLASFEO without unpacking, and with it. Both sides leave their input as it was, so ours
// copies it where BLASFEO packs it.
func potrfContest[T kernel.Float](n int) (contest, error) {
	a, _ := definiteSystems[T](max(1, 2048/(n*n)), n) // enough to hide the cost of a call to C
	factors := a.Clone()
	c := contest{ours: fallible("`solve.Cholesky`", a.Rows, factors.Data, func() error {
		if a.Rows > 1 {
			copy(factors.Data, a.Data)
		} else {
			for i := range n { // only the triangle, as BLASFEO packs it
				copy(factors.Data[i*n:], a.Data[i*n:][:i+1])
			}
		}
		for i := range a.Rows {
			if !solve.Cholesky(blas.Matrix[T]{Rows: n, Cols: n, Stride: n, Data: factors.Row(i)}) {
				return solve.NotDefinite
			}
		}
		return nil
	})}
	c.ours.answer = func() ([]float64, error) { return lowerTriangles(factors, n, n, 1), nil }
	for _, unpack := range []bool{false, true} {
		peer, err := blasfeoFactorLoop(a, n, unpack)
		if err != nil {
			return c, err
		}
		c.peers = append(c.peers, peer)
	}
	return c, nil
}
