package main

import "fmt"

// A contest sets ours against the variants of a peer.
type contest struct {
	ours  side
	peers []side

	// flops counts the operations in a unit, on numbers of the given bits. It
	// is 0 where a share of the peak would mean nothing.
	flops float64
	bits  int
}

var contestColumns = line{"Work", "Ours", "Peer", "Ratio", "Our share of peak", "Peer's share"}

// contestRow returns the row that sets up a contest, runs it and reports it.
func contestRow(work string, f format, setUp func(*lab) (contest, error)) row {
	return row{work, func(l *lab) ([]line, error) {
		c, err := setUp(l)
		if err != nil {
			return nil, err
		}
		result, err := c.measure(l, work, f)
		return []line{result}, err
	}}
}

func (c contest) measure(l *lab, work string, f format) (line, error) {
	groups := [][]side{{c.ours}, c.peers}
	withPeak := c.flops > 0 && l.level.vectorBits > 0
	if withPeak {
		groups = append(groups, []side{peak(l.level.vectorBits, c.bits)})
	}
	records, err := interleave(l.budget, groups...)
	if err != nil {
		return nil, err
	}
	ours, peer := records[0], records[1]
	result := comparison(work, f, ours, peer)
	if !withPeak {
		return append(result, "", ""), nil
	}
	top := records[2]
	return append(result, fmt.Sprintf("%s of %.0f GFLOP/s", share(c.flops, ours, top), 1/top.median()), share(c.flops, peer, top)), nil
}

func comparison(work string, f format, ours, peer *record) line {
	if len(ours.nanos) == 1 {
		work += " (one round)"
	}
	return line{work, duration(ours.median()), peer.String(), f(ratio(ours, peer))}
}

func (r *record) String() string { return duration(r.median()) + ", " + r.name }

// share returns the part of the peak that r reaches with so many flops a unit.
func share(flops float64, r, peak *record) string {
	return fmt.Sprintf("%.0f%%", 100*flops*ratio(peak, r))
}
