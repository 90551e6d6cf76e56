package blas

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// EachBlock shares the rows 0 to n−1 among workers, in blocks of the given
// size. Each worker calls newWorker once, to set up its scratch space, and
// then calls the result on one block [lo, hi) after another. With workers ≤ 0
// there are GOMAXPROCS of them. The calling goroutine is one, and the others
// have ended when EachBlock returns.
//
// An error, or the end of ctx, stops the work at the next block. EachBlock
// returns the error of the lowest block that failed; all blocks before that
// one are complete.
func EachBlock(ctx context.Context, n, size, workers int, newWorker func() func(lo, hi int) error) error {
	if n < 0 || size < 1 {
		panic(badShape)
	}
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	var (
		blocks  = (n + size - 1) / size
		claimed atomic.Int64
		mu      sync.Mutex
		lowest  = blocks
		result  error
	)
	run := func() {
		do := newWorker()
		for {
			block := int(claimed.Add(1) - 1)
			if block >= blocks {
				return
			}
			err := ctx.Err()
			if err == nil {
				err = do(block*size, min((block+1)*size, n))
			}
			if err != nil {
				claimed.Store(int64(blocks))
				mu.Lock()
				if block < lowest {
					lowest, result = block, err
				}
				mu.Unlock()
			}
		}
	}
	var others sync.WaitGroup
	for range min(workers, blocks) - 1 {
		others.Go(run)
	}
	run()
	others.Wait()
	return result
}
