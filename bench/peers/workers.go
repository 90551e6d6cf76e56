package main

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/localcode/localcode/lpc"
)

// workersRow sets two workers against one. A second line does the same for the
// loop of FMAs, in the same rounds: two virtual cores may share one real core.
func workersRow(s shape) row {
	work := fmt.Sprintf("Two workers, %v, all rows", s)
	return row{work, func(l *lab) ([]line, error) {
		if runtime.NumCPU() < 2 {
			return []line{{work, "not run: only one core is allowed"}}, nil
		}
		_, coder, err := prepare[float32](l, s)
		if err != nil {
			return nil, err
		}
		rows, err := l.data.read(s.set, allRows)
		if err != nil {
			return nil, err
		}
		codes := coder.NewCodes(rows.Rows)
		encodeAll := func(name string, workers int) []side {
			return []side{{name: name, units: rows.Rows, run: clock(wallClock).repeat(func() error {
				return lpc.EncodeAll(context.Background(), coder, codes, rows, workers)
			})}}
		}
		groups := [][]side{encodeAll("two workers", 2), encodeAll("one worker", 1)}
		if bits := l.level.vectorBits; bits > 0 {
			groups = append(groups, sharedPeak("two threads", bits, 2), sharedPeak("one thread", bits, 1))
		}
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
		records, err := interleave(l.budget, groups...)
		if err != nil {
			return nil, err
		}
		lines := []line{comparison(work, asSpeed, records[0], records[1])}
		if len(records) > 2 {
			lines = append(lines, comparison("Two threads of the FMA loop, for reference", asSpeed, records[2], records[3]))
		}
		return lines, nil
	}}
}

// sharedPeak divides a fixed number of FMA loops among the threads.
func sharedPeak(name string, vectorBits, threads int) []side {
	const loops = 512 // about as long as the encode
	return []side{{name: name, units: loops, run: clock(wallClock).repeat(func() error {
		var group sync.WaitGroup
		for range threads {
			group.Go(func() { peakLoop(vectorBits, 32, loops/threads*peakSteps) })
		}
		group.Wait()
		return nil
	})}}
}
