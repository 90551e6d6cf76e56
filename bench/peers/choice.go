package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/knn"
)

var (
	gridDims  = []int{2, 3, 4, 6, 8, 12, 16, 32, 128, 784}
	gridSizes = []int{32, 128, 512, 2048, 8192, 65536}
	gridData  = []struct {
		name string
		draw func(seed uint64, rows, cols int) blas.Matrix[float32]
	}{{"normal", normal[float32]}, {"near a surface", nearSurface}}
)

// A cell is the index that knn.New chose for some points, beside the other kind.
type cell struct {
	data          string
	dim, size     int
	chosen, other *record
}

// regret returns the time of the choice over that of the better index.
func (c cell) regret() float64 { return max(1, ratio(c.chosen, c.other)) }

func choiceContest(points, queries blas.Matrix[float32]) (c contest, err error) {
	chosen, err := knn.New(points, neighbors)
	if err != nil {
		return c, err
	}
	var other knn.Index[float32]
	chosenName, otherName := "tree", "scan"
	if chosen.String() == "VP-tree" {
		other, err = knn.NewFlat(points)
	} else {
		chosenName, otherName = otherName, chosenName
		other, err = knn.NewVPTree(points)
	}
	if err != nil {
		return c, err
	}
	if c.ours, err = searchBatch(chosenName, chosen, queries, neighbors); err != nil {
		return c, err
	}
	peer, err := searchBatch(otherName, other, queries, neighbors)
	c.peers = []side{peer}
	return c, err
}

// measureChoice spends its time on wrong choices, because the worst of many
// hurried measurements would be mostly noise.
func measureChoice(budget time.Duration, points, queries blas.Matrix[float32]) (chosen, other *record, err error) {
	c, err := choiceContest(points, queries)
	if err != nil {
		return nil, nil, err
	}
	records, err := interleave(budget/50, []side{c.ours}, c.peers)
	if err == nil && ratio(records[0], records[1]) > 1 {
		records, err = interleave(budget/4, []side{c.ours}, c.peers)
	}
	if err != nil {
		return nil, nil, err
	}
	// Without their sides, the records let go of the indexes.
	for _, r := range records {
		r.side = side{name: r.name}
	}
	return records[0], records[1], nil
}

func measureGrid(budget time.Duration, dims, sizes []int) (grid []cell, err error) {
	const mostQueries, leastQueries, elementsRead = 1024, 32, 1 << 28
	for _, data := range gridData {
		for _, dim := range dims {
			drawn := data.draw(1, mostQueries+slices.Max(sizes), dim)
			for _, size := range sizes {
				queries := drawn.Slice(0, min(max(elementsRead/(size*dim), leastQueries), mostQueries))
				c := cell{data: data.name, dim: dim, size: size}
				points := drawn.Slice(mostQueries, mostQueries+size)
				if c.chosen, c.other, err = measureChoice(budget, points, queries); err != nil {
					return nil, err
				}
				grid = append(grid, c)
			}
		}
	}
	return grid, nil
}

func choiceRow() row {
	const work = "Automatic choice of index"
	return row{work, func(l *lab) (_ []line, err error) {
		if l.grid, err = measureGrid(l.budget, gridDims, gridSizes); err != nil {
			return nil, err
		}
		worst := slices.MaxFunc(l.grid, func(a, b cell) int { return cmp.Compare(ratio(a.chosen, a.other), ratio(b.chosen, b.other)) })
		where := fmt.Sprintf("%s, worst of %d: D = %d, M = %d, %s", work, len(l.grid), worst.dim, worst.size, worst.data)
		return []line{{where, worst.chosen.String(), worst.other.String(), asCost(worst.regret())}}, nil
	}}
}

func printGrid(w io.Writer, grid []cell) {
	if len(grid) == 0 {
		return
	}
	t := table{
		caption: fmt.Sprintf("The automatic choice of index for k = %d. Times are for one query.", neighbors),
		columns: line{"Data", "D", "M", "Chosen", "Other", "Chosen over better"},
	}
	t.printHead(w)
	for _, c := range grid {
		t.printLine(w, line{c.data, fmt.Sprint(c.dim), fmt.Sprint(c.size), c.chosen.String(), c.other.String(), fmt.Sprintf("%.2f×", c.regret())})
	}
	fmt.Fprintln(w)
}
