package model

import "sync"

// A freeList keeps scratch space between calls. Unlike a sync.Pool it never
// drops any, so callers stop allocating once each has been served.
type freeList[V any] struct {
	mu   sync.Mutex
	free []V
}

func (l *freeList[V]) get(create func() V) V {
	l.mu.Lock()
	last := len(l.free) - 1
	if last < 0 {
		l.mu.Unlock()
		return create()
	}
	v := l.free[last]
	l.free = l.free[:last]
	l.mu.Unlock()
	return v
}

func (l *freeList[V]) put(v V) {
	l.mu.Lock()
	l.free = append(l.free, v)
	l.mu.Unlock()
}
