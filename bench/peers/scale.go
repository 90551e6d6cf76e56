package main

import (
	"fmt"
	"runtime"

	"github.com/localcode/localcode/lpc"
)

func scaleRows() []row {
	return []row{linearRow(mnist.shape()), largeCoderRow(100000, 128)}
}

func linearRow(s shape) row {
	return contestRow(fmt.Sprintf("A row among 10× as many, %v", s), asCost, func(l *lab) (contest, error) {
		_, coder, err := prepare[float32](l, s)
		if err != nil {
			return contest{}, err
		}
		rows, err := l.data.read(s.set, allRows)
		if err != nil {
			return contest{}, err
		}
		tenth := encodeBatch(coder, rows.Slice(0, rows.Rows/10))
		tenth.name = fmt.Sprintf("among %d", tenth.units)
		return contest{ours: encodeBatch(coder, rows), peers: []side{tenth}}, nil
	})
}

// largeCoderRow builds once, because that takes many seconds.
func largeCoderRow(m, dim int) row {
	work := fmt.Sprintf("Coder of %d anchors, D = %d", m, dim)
	return row{work, func(*lab) ([]line, error) {
		anchors := normal[float32](1, m, dim)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		before, start := liveHeap(), cpuClock()
		coder, err := lpc.New(anchors)
		if err != nil {
			return nil, err
		}
		took := cpuClock() - start
		held, given := liveHeap()-before, float64(4*len(anchors.Data))
		runtime.KeepAlive(coder)
		runtime.KeepAlive(anchors)
		heap := line{work + ": live heap", fmt.Sprintf("%.1f MB", held/1e6), fmt.Sprintf("%.1f MB, the anchors", given/1e6)}
		return []line{{work + ": build", duration(float64(took))}, append(heap, asCost(held/given))}, nil
	}}
}

func liveHeap() float64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
