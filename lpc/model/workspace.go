package model

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/simd"
	"github.com/localcode/localcode/kernel"
	"github.com/localcode/localcode/lpc"
	"github.com/localcode/localcode/lpc/llsvm"
)

// A workspace is the scratch space for a block of rows.
type workspace[T kernel.Float] struct {
	pipeline pipeline[T]
	rows     blas.Matrix[T] // as the coder sees them
	codes    *lpc.Codes[T]
	scores   *llsvm.Scores[T]
}

func (m *Model[T]) newWorkspace(rows int) *workspace[T] {
	w := &workspace[T]{pipeline: newPipeline(m.parts.Stages, rows, m.Dim()), rows: blas.NewMatrix[T](rows, m.Anchors().Cols)}
	if m.parts.Head != nil {
		w.codes, w.scores = m.parts.Coder.NewCodes(rows), m.parts.Head.NewScores(rows, m.parts.Coder.Width())
	}
	return w
}

func (m *Model[T]) newSingle() *workspace[T] { return m.newWorkspace(1) }
func (m *Model[T]) newBatch() *workspace[T]  { return m.newWorkspace(m.blockRows()) }

// blockRows returns a number of whole tiles that stays in cache.
func (m *Model[T]) blockRows() int {
	const unit = 3 * simd.MaxLanes // and a multiple of tileRows
	return unit * min(max(1, (1<<18)/m.Anchors().Cols/unit), 3)
}

// A freeList keeps workspaces between calls. Unlike a sync.Pool it holds on to them
// through collections, so that callers do not allocate. It keeps two for each core:
// more are in use only while goroutines wait for a core, as in a burst of requests.
type freeList[T kernel.Float] struct {
	first atomic.Pointer[workspace[T]] // which takes half the time of the lock
	mu    sync.Mutex
	free  []*workspace[T]
	most  int
}

func (l *freeList[T]) get(create func() *workspace[T]) *workspace[T] {
	if w := l.first.Swap(nil); w != nil {
		return w
	}
	l.mu.Lock()
	last := len(l.free) - 1
	if last < 0 {
		l.most = 2*runtime.GOMAXPROCS(0) - 1
		l.mu.Unlock()
		return create()
	}
	w := l.free[last]
	l.free[last], l.free = nil, l.free[:last]
	l.mu.Unlock()
	return w
}

func (l *freeList[T]) put(w *workspace[T]) {
	if l.first.CompareAndSwap(nil, w) {
		return
	}
	l.mu.Lock()
	if len(l.free) < l.most {
		l.free = append(l.free, w)
	}
	l.mu.Unlock()
}
