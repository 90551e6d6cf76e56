package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/knn/kmeans"
)

// iterations is the default of both libraries.
const iterations = 25

// kmeansContest gives both sides all the rows. They answer with their centres.
func kmeansContest(l *lab, rows blas.Matrix[float32], k int) (contest, error) {
	if l.noFaiss != nil {
		return contest{}, l.noFaiss
	}
	centers := make([]float32, k*rows.Cols)
	c := contest{flops: iterations * 2 * float64(rows.Rows) * float64(len(centers)), bits: 32}
	c.ours = timedBy(processClock, "`kmeans.Fit`", 1, centers, func() error {
		fitted, err := kmeans.Fit(context.Background(), rows, k, kmeans.Options{Iterations: iterations, MaxRows: rows.Rows, Workers: 1})
		copy(centers, fitted.Clone().Data)
		return err
	})
	for _, f := range l.faiss {
		if err := f.load("rows", rows); err != nil {
			return c, err
		}
		for _, block := range []int{512, 4096} {
			c.peers = append(c.peers, f.side(request{Op: "kmeans", K: k, Iterations: iterations, Block: block}, 1, "centers"))
		}
	}
	return c, nil
}

// inertia returns the mean squared distance from a row to the nearest of the
// centres that a side last found.
func inertia(s side, rows blas.Matrix[float32]) (float64, error) {
	centers, err := s.answer()
	if err != nil {
		return 0, err
	}
	var sum float64
	sqDist := make([]float64, len(centers)/rows.Cols)
	for i := range rows.Rows {
		kernel.SqDistRows(sqDist, widen(rows.Row(i)), centers, rows.Cols)
		sum += slices.Min(sqDist)
	}
	return sum / float64(rows.Rows), nil
}

func kmeansRow(set corpus) row {
	work := fmt.Sprintf("k-means, %s, M = %d, all rows, %d iterations", set.name, set.Anchors, iterations)
	return row{work, func(l *lab) ([]line, error) {
		rows, err := l.data.read(set, allRows)
		if err != nil {
			return nil, err
		}
		c, err := kmeansContest(l, rows, set.Anchors)
		if err != nil {
			return nil, err
		}
		times, err := c.measure(l, work, asCost)
		if err != nil {
			return nil, err
		}
		ours, err := inertia(c.ours, rows)
		if err != nil {
			return nil, err
		}
		// Builds of Faiss share a seed, so any one speaks for all.
		theirs, err := inertia(c.peers[0], rows)
		quality := line{"k-means, inertia a row", fmt.Sprintf("%.5g", ours), fmt.Sprintf("%.5g, Faiss", theirs)}
		quality = append(quality, fmt.Sprintf("%.4f×", ours/theirs)) // two decimals would hide the difference
		return []line{times, quality}, err
	}}
}
