package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/lpc"
)

// pipelineContest sets a whole encode against Faiss's search followed by
// LAPACK's solves. Moving the neighbours between the two is not timed.
func pipelineContest(l *lab, coder *lpc.LPC[float32], rows blas.Matrix[float32], s int) (contest, error) {
	c := contest{ours: encodeBatch(coder, rows)}
	searches, err := faissSearches(l, coder.Anchors(), rows, request{K: s}, faissBlocks)
	if err != nil {
		return c, err
	}
	// Every search finds the same neighbours, so the first supplies them for all.
	if _, err := searches[0].run(1); err != nil {
		return c, err
	}
	index, errIndex := fetch[int64](l.faiss[0], "index")
	sqDist, errDist := fetch[float32](l.faiss[0], "sqDist")
	if err := errors.Join(errIndex, errDist); err != nil {
		return c, err
	}
	for _, uplo := range triangles {
		weigh := sposvWeights(uplo, coder, s, index, sqDist)
		for _, search := range searches {
			c.peers = append(c.peers, chain(search, weigh))
		}
	}
	return c, nil
}

// chain returns the side that runs first and then second.
func chain(first, second side) side {
	return side{
		name: first.name + " + " + second.name, units: second.units, answer: second.answer,
		run: func(times int) (time.Duration, error) {
			a, errFirst := first.run(times)
			b, errSecond := second.run(times)
			return a + b, errors.Join(errFirst, errSecond)
		},
	}
}

func pipelineRow(s shape) row {
	return contestRow(fmt.Sprintf("LPC-S against Faiss + LAPACK, %v", s), asSpeed, func(l *lab) (contest, error) {
		rows, coder, err := prepare[float32](l, s)
		if err != nil {
			return contest{}, err
		}
		return pipelineContest(l, coder, rows, s.nearest)
	})
}
