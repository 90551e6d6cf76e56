// Package parallel shares work among goroutines, and brings their panics back.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A WorkerPanic is the value of a panic that began on another goroutine of
// [EachBlock].
type WorkerPanic struct {
	Value any    // as recover gave it; nil after runtime.Goexit
	Stack string // of that goroutine
}

func (p *WorkerPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Workers returns n, or GOMAXPROCS if n ≤ 0.
func Workers(n int) int {
	if n <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return n
}

// For is [EachBlock] for work that needs no scratch space.
func For(ctx context.Context, n, size, workers int, do func(lo, hi int) error) error {
	return EachBlock(ctx, n, size, workers, func() func(lo, hi int) error { return do })
}

// EachBlock shares the rows 0 to n−1 among workers, in blocks of the given
// size. Each worker calls newWorker once, to set up its scratch space, and
// then calls the result on one block [lo, hi) after another. With workers ≤ 0
// there are GOMAXPROCS of them. The calling goroutine is one, and the others
// have ended when EachBlock returns.
//
// An error, or the end of ctx, stops the work at the next block. EachBlock
// returns the error of the lowest block that failed; all blocks before that
// one are complete. A panic in any worker stops the others too, and then goes on
// in the calling goroutine, where it can be recovered; see [WorkerPanic].
func EachBlock(ctx context.Context, n, size, workers int, newWorker func() func(lo, hi int) error) (err error) {
	var (
		blocks  = (n + size - 1) / size
		claimed atomic.Int64
		mu      sync.Mutex
		lowest  = blocks
		crash   atomic.Pointer[WorkerPanic]
	)
	run := func() {
		do := newWorker()
		for {
			block := int(claimed.Add(1) - 1)
			if block >= blocks {
				return
			}
			failure := ctx.Err()
			if failure == nil {
				failure = do(block*size, min((block+1)*size, n))
			}
			if failure != nil {
				claimed.Store(int64(blocks))
				mu.Lock()
				if block < lowest {
					lowest, err = block, failure
				}
				mu.Unlock()
			}
		}
	}
	var others sync.WaitGroup
	for range min(Workers(workers), blocks) - 1 {
		others.Go(func() {
			finished := false
			defer func() {
				if !finished {
					claimed.Store(int64(blocks))
					crash.Store(&WorkerPanic{recover(), string(debug.Stack())})
				}
			}()
			run()
			finished = true
		})
	}
	func() {
		defer others.Wait()
		defer claimed.Store(int64(blocks)) // in case of a panic here
		run()
	}()
	if p := crash.Load(); p != nil {
		panic(p)
	}
	return err
}
