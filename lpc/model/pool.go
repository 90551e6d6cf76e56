package model

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc/internal/pipeline"
)

// A pool keeps pipelines between calls. Unlike a sync.Pool it holds on to them
// through collections, so that callers do not allocate. It keeps two for each core:
// more are in use only while goroutines wait for a core, as in a burst of requests.
type pool[T kernel.Float] struct {
	plan *pipeline.Plan[T]
	rows int // that each pipeline takes

	first   atomic.Pointer[pipeline.Pipeline[T]] // a slot without a lock, tried before free
	mu      sync.Mutex
	free    []*pipeline.Pipeline[T]
	maxFree int
}

func (l *pool[T]) get() *pipeline.Pipeline[T] {
	if p := l.first.Swap(nil); p != nil {
		return p
	}
	l.mu.Lock()
	last := len(l.free) - 1
	if last < 0 {
		l.maxFree = 2*runtime.GOMAXPROCS(0) - 1
		l.mu.Unlock()
		return l.plan.New(l.rows)
	}
	p := l.free[last]
	l.free[last], l.free = nil, l.free[:last]
	l.mu.Unlock()
	return p
}

func (l *pool[T]) put(p *pipeline.Pipeline[T]) {
	if l.first.CompareAndSwap(nil, p) {
		return
	}
	l.mu.Lock()
	if len(l.free) < l.maxFree {
		l.free = append(l.free, p)
	}
	l.mu.Unlock()
}
