package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/localcode/localcode/internal/parallel"
)

func TestEachBlock(t *testing.T) {
	for _, workers := range []int{0, 1, 2, 16} {
		for _, n := range []int{0, 1, 1000} {
			visits := make([]int, n)
			err := parallel.EachBlock(t.Context(), n, 7, workers, func() func(lo, hi int) error {
				return func(lo, hi int) error {
					for i := lo; i < hi; i++ {
						visits[i]++
					}
					if lo >= 490 {
						return fmt.Errorf("block %d", lo)
					}
					return nil
				}
			})
			if n > 490 && fmt.Sprint(err) != "block 490" || n <= 490 && err != nil {
				t.Errorf("%d rows, %d workers: error %v", n, workers, err)
			}
			if complete := visits[:min(n, 490)]; !slices.Equal(complete, slices.Repeat([]int{1}, len(complete))) {
				t.Errorf("%d rows, %d workers: visits %v", n, workers, complete)
			}
		}
	}
}

func TestEachBlockStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var blocks atomic.Int32
	err := parallel.EachBlock(ctx, 1000, 1, 4, func() func(int, int) error {
		return func(int, int) error {
			cancel()
			blocks.Add(1)
			return nil
		}
	})
	if !errors.Is(err, context.Canceled) || blocks.Load() > 4 {
		t.Errorf("error %v after %d blocks", err, blocks.Load())
	}
}

// A host can recover a panic only on its own goroutine.
func TestEachBlockPassesOnPanics(t *testing.T) {
	for _, guilty := range []int32{1, 2} {
		var started sync.WaitGroup
		var workers, running atomic.Int32
		started.Add(2)
		func() {
			defer func() {
				value := recover()
				if p, ok := value.(*parallel.WorkerPanic); ok && strings.Contains(p.Stack, t.Name()) {
					value = p.Value
				}
				if value != "planted" || running.Load() != 0 {
					t.Errorf("recovered %v, with %d blocks still running", value, running.Load())
				}
			}()
			_ = parallel.EachBlock(t.Context(), math.MaxInt32, 1, 2, func() func(int, int) error {
				worker := workers.Add(1)
				started.Done()
				started.Wait()
				return func(int, int) error {
					running.Add(1)
					defer running.Add(-1)
					if runtime.Gosched(); worker == guilty {
						panic("planted")
					}
					return nil
				}
			})
		}()
	}
}
