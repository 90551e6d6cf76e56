package main

import "fmt"

var cliffColumns = line{"Shape", "Ours", "Over `sgemm`", "Neighbour", "Ours", "Over `sgemm`", "Ratio"}

func cliffRows() []row {
	u, m, s, l := usps.shape(), mnist.shape(), sift.shape(), letter.shape()
	return []row{
		cliffRow(l.withDim(15), l),
		cliffRow(u.withDim(17), u.withDim(16)),
		cliffRow(u.withDim(129), u.withDim(128)),
		cliffRow(u.withDim(255), u),
		cliffRow(m.withDim(783), m),

		cliffRow(u.withAnchors(33), u.withAnchors(32)),
		cliffRow(u.withAnchors(97), u.withAnchors(96)),
		cliffRow(u.withAnchors(129), u.withAnchors(128)),
		cliffRow(s.withAnchors(1023), s),
		// These are where a selection takes two chunks, and where the table of pairs ends.
		cliffRow(s.withAnchors(1025), s),
		cliffRow(s.withAnchors(1100), s),
		cliffRow(s.withAnchors(2049), s.withAnchors(2048)),
		cliffRow(l.withAnchors(1025), l.withAnchors(1024)),
		cliffRow(l.withAnchors(2049), l.withAnchors(2048)),

		cliffRow(u.withNearest(7), u.withNearest(8)),
		// These are where a selection needs one more pass.
		cliffRow(u.withNearest(11), u),
		cliffRow(u.withNearest(16), u.withNearest(15)),
		cliffRow(u.withNearest(22), u.withNearest(21)),
		cliffRow(u.withNearest(32), u.withNearest(31)),

		cliffRow(l.withStride(17), l),
		cliffRow(u.withStride(259), u),
		cliffRow(u.withStride(1024), u),
	}
}

// cliffRow runs both shapes and both of their products in the same rounds. It
// compares our two times directly, since OpenBLAS has steps of its own.
func cliffRow(odd, round shape) row {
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
		r, err := interleave(l.budget, groups...)
		if err != nil {
			return nil, err
		}
		result := line{
			odd.String(), duration(r[0].median()), fmt.Sprintf("%.2f×", ratio(r[0], r[1])),
			round.String(), duration(r[2].median()), fmt.Sprintf("%.2f×", ratio(r[2], r[3])),
		}
		return []line{append(result, asCost(ratio(r[0], r[2])))}, nil
	}}
}
