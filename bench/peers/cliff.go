package main

import "fmt"

var cliffColumns = line{"Shape", "Ours", "Over `sgemm`", "Neighbour", "Ours", "Over `sgemm`", "Ratio", "Target", "Result"}

func cliffRows() []row {
	// A step of a quarter leaves room for one more partly filled tile.
	near := atMost(1.25)
	u, m, s, l := usps.shape(), mnist.shape(), sift.shape(), letter.shape()
	return []row{
		cliffRow(l.withDim(15), l, near),
		cliffRow(u.withDim(17), u.withDim(16), near),
		cliffRow(u.withDim(129), u.withDim(128), near),
		cliffRow(u.withDim(255), u, near),
		cliffRow(m.withDim(783), m, near),

		cliffRow(u.withAnchors(33), u.withAnchors(32), near),
		cliffRow(u.withAnchors(97), u.withAnchors(96), near),
		cliffRow(u.withAnchors(129), u.withAnchors(128), near),
		cliffRow(s.withAnchors(1023), s, near),
		// These are where a selection takes two chunks, and where the table of pairs ends.
		cliffRow(s.withAnchors(1025), s, near),
		cliffRow(s.withAnchors(1100), s, near),
		cliffRow(s.withAnchors(2049), s.withAnchors(2048), atMost(1.15)),
		cliffRow(l.withAnchors(1025), l.withAnchors(1024), near),
		cliffRow(l.withAnchors(2049), l.withAnchors(2048), atMost(1.15)),

		cliffRow(u.withNearest(7), u.withNearest(8), near),
		// These are where a selection needs one more pass.
		cliffRow(u.withNearest(11), u, near),
		cliffRow(u.withNearest(16), u.withNearest(15), near),
		cliffRow(u.withNearest(22), u.withNearest(21), near),
		cliffRow(u.withNearest(32), u.withNearest(31), near),

		cliffRow(l.withStride(17), l, near),
		cliffRow(u.withStride(259), u, near),
		cliffRow(u.withStride(1024), u, near),
	}
}

// cliffRow runs both shapes and both of their products in the same rounds. It
// judges our two times directly, since OpenBLAS has steps of its own.
func cliffRow(odd, round shape, goal target) row {
	// Two full batches would evict each other from the cache, at random.
	const limit = 1152
	return row{odd.String(), func(l *lab) ([]line, error) {
		var groups [][]side
		for _, s := range []shape{odd, round} {
			c, err := batchContest[float32](l, s, limit)
			if err != nil {
				return nil, err
			}
			groups = append(groups, []side{c.ours}, c.peers)
		}
		r, err := race(l.budget, groups...)
		if err != nil {
			return nil, err
		}
		result := line{
			odd.String(), duration(r[0].median()), fmt.Sprintf("%.2f×", ratio(r[0], r[1])),
			round.String(), duration(r[2].median()), fmt.Sprintf("%.2f×", ratio(r[2], r[3])),
		}
		return []line{append(result, goal.judge(ratio(r[0], r[2]))...)}, nil
	}}
}
