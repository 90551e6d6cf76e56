package main

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/localcode/localcode/kernel"
)

// A side is one way to do a piece of work.
type side struct {
	name  string
	units int // the rows, systems or calls in one run

	// run does the work a number of times, and returns how long that took.
	run func(times int) (time.Duration, error)
	// answer returns the result of the latest run, for the tests to compare.
	answer func() ([]float64, error)
}

// A clock returns the time since some fixed moment.
type clock func() time.Duration

// cpuClock counts the calling thread alone. After a cgo call, Go's monitor thread
// polls for some milliseconds, which would be charged to whichever side came next.
func cpuClock() time.Duration { return readClock(unix.CLOCK_THREAD_CPUTIME_ID) }

// processClock suits work that starts goroutines or makes garbage.
func processClock() time.Duration { return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) }

func readClock(id int32) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(id, &t); err != nil {
		panic(err)
	}
	return time.Duration(t.Nano())
}

var started = time.Now()

func wallClock() time.Duration { return time.Since(started) }

// repeat turns work into a side's run.
func (now clock) repeat(work func() error) func(int) (time.Duration, error) {
	return func(times int) (time.Duration, error) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		start := now()
		for range times {
			if err := work(); err != nil {
				return 0, err
			}
		}
		return now() - start, nil
	}
}

// fallible returns a side that works on this thread and leaves its answer in result.
func fallible[T kernel.Float](name string, units int, result []T, work func() error) side {
	return timedBy(cpuClock, name, units, result, work)
}

func timedBy[T kernel.Float](now clock, name string, units int, result []T, work func() error) side {
	return side{
		name: name, units: units, run: now.repeat(work),
		answer: func() ([]float64, error) { return widen(result), nil },
	}
}

// answering returns a side of one unit that works on this thread.
func answering(name string, answer func() []float64, work func() error) side {
	return side{name, 1, clock(cpuClock).repeat(work), func() ([]float64, error) { return answer(), nil }}
}

// local is [fallible] for work that cannot fail.
func local[T kernel.Float](name string, units int, result []T, work func()) side {
	return fallible(name, units, result, func() error { work(); return nil })
}

func widen[T kernel.Float](x []T) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}
