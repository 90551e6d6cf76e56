package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
	"github.com/localcode/localcode/knn/kmeans"
)

// iterations is our default, and Faiss's.
const iterations = 25

// kmeansContest gives ours and Faiss all the rows. They answer with their centres.
func kmeansContest(l *lab, rows blas.Matrix[float32], k int) (contest, error) {
	centers := make([]float32, k*rows.Cols)
	c := contest{flops: iterations * 2 * float64(rows.Rows) * float64(len(centers)), bits: 32}
	c.ours = timedBy(processClock, "`kmeans.Fit`", 1, centers, func() error {
		fitted, err := kmeans.Fit(context.Background(), rows, k, kmeans.Options{Iterations: iterations, MaxRows: rows.Rows, Workers: 1})
		copy(centers, fitted.Clone().Data)
		return err
	})
	for _, f := range l.faiss {
		for _, block := range []int{512, 4096} {
			c.peers = append(c.peers, f.side(request{Op: "kmeans", K: k, Iterations: iterations, Block: block}, 1, "centers"))
		}
	}
	return c, l.loadAll(blas.Matrix[float32]{}, rows)
}

// sklearnMeans clusters the rows of the latest [kmeansContest], from one seeding of a kind.
func sklearnMeans(l *lab, k int, seeding string) (side, error) {
	req := request{Op: "sklearn", Name: seeding, K: k, Iterations: iterations}
	return l.sideOf("scikit-learn", "`KMeans`, "+seeding, req, 1, seeding)
}

// inertia returns the mean squared distance from a row to the nearest of the
// centres that a side last found.
func inertia(s side, rows blas.Matrix[float32]) (float64, error) {
	values, err := s.answer()
	if err != nil {
		return 0, err
	}
	const block = 1024
	centers := blas.Matrix[float64]{Rows: len(values) / rows.Cols, Cols: rows.Cols, Stride: rows.Cols, Data: values}
	sum, sqDist := 0.0, blas.NewMatrix[float64](block, centers.Rows)
	for lo := 0; lo < rows.Rows; lo += block {
		some := blas.Convert[float64](rows.Slice(lo, min(lo+block, rows.Rows)))
		if err := knn.PairwiseSqDist(sqDist.Slice(0, some.Rows), some, centers); err != nil {
			return 0, err
		}
		for i := range some.Rows {
			sum += slices.Min(sqDist.Row(i))
		}
	}
	return sum / float64(rows.Rows), nil
}

func kmeansRows() []row {
	return []row{
		kmeansRow(normalRows(500000, 3), 64),
		kmeansRow(normalRows(50000, 7), 256),
		kmeansRow(images, 10),
		kmeansRow(projected, 1024),
	}
}

// kmeansRow reports the time of the fastest peer, and the inertia of each.
func kmeansRow(from source, k int) row {
	work := fmt.Sprintf("k-means, %s, k = %d", from.name, k)
	return row{work, func(l *lab) ([]line, error) {
		data, err := l.data.split(from)
		if err != nil {
			return nil, err
		}
		c, errFaiss := kmeansContest(l, data.points, k)
		greedy, errGreedy := sklearnMeans(l, k, "k-means++")
		random, errRandom := sklearnMeans(l, k, "random")
		if err := cmp.Or(errFaiss, errGreedy, errRandom); err != nil {
			return nil, err
		}
		c.peers = append(c.peers, greedy, random)
		times, err := c.measure(l, work, asSpeed)
		if err != nil {
			return nil, err
		}
		ours, err := inertia(c.ours, data.points)
		if err != nil {
			return nil, err
		}
		lines := []line{times}
		// Builds of Faiss share a seed, so any one speaks for all.
		for _, peer := range []side{c.peers[0], greedy, random} {
			theirs, err := inertia(peer, data.points)
			if err != nil {
				return nil, err
			}
			cells := line{"Its inertia a row", fmt.Sprintf("%.5g", ours), fmt.Sprintf("%.5g, %s", theirs, peer.name)}
			lines = append(lines, append(cells, fmt.Sprintf("%.4f×", ours/theirs))) // two decimals would hide the gap
		}
		return lines, nil
	}}
}
