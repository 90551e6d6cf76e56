package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
)

// A Team shares one short job after another. Its helpers stay awake between the jobs,
// since waking a thread can take as long as a job does.
type Team struct{ job atomic.Pointer[job] }

type job struct {
	do            func(task int) error
	errors        []error // of each task
	claimed, done atomic.Int32
}

// Lead calls lead with a team of some workers, which has gone when Lead returns. A panic in
// any of them goes on in the calling goroutine, as in [EachBlock].
func Lead(workers int, lead func(*Team) error) error {
	var team Team
	var over atomic.Bool
	workers = min(Workers(workers), runtime.GOMAXPROCS(0))
	return For(context.Background(), workers, 1, workers, func(member, _ int) error {
		if member == 0 {
			defer over.Store(true)
			return lead(&team)
		}
		for ; !over.Load(); runtime.Gosched() {
			if j := team.job.Load(); j != nil {
				j.work()
			}
		}
		return nil
	})
}

// Do does the tasks 0 to n−1, and returns the error of the lowest that failed.
func (t *Team) Do(n int, do func(task int) error) error {
	j := &job{do: do, errors: make([]error, n)}
	t.job.Store(j)
	for j.work(); int(j.done.Load()) < n; {
		runtime.Gosched()
	}
	return cmp.Or(j.errors...)
}

// work claims and runs tasks until none is left.
func (j *job) work() {
	for int(j.claimed.Load()) < len(j.errors) {
		if task := int(j.claimed.Add(1) - 1); task < len(j.errors) {
			j.run(task)
		}
	}
}

// errPanicked ends the leader's work after a helper's panic, so that the panic itself can go on.
var errPanicked = &WorkerPanic{}

func (j *job) run(task int) {
	defer j.done.Add(1)
	j.errors[task] = errPanicked // unless do returns
	j.errors[task] = j.do(task)
}
