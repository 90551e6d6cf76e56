package main

import "fmt"

// labels counts those of the current kernel.
var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

func mark(label string) { fmt.Fprintf(&assembly, "\n%s:\n", label) }

// jumpIfLess jumps if n < bound.
func jumpIfLess(n register, bound int, label string) {
	emit("CMP $%d, %v", bound, n)
	emit("BLT %s", label)
}

// ifAtLeast emits: if n >= bound { body }.
func ifAtLeast(n register, bound int, body func()) {
	done := newLabel("done")
	jumpIfLess(n, bound, done)
	scope(body)
	mark(done)
}

// countDown emits: for ; n >= step; n -= step { body }.
func countDown(n register, step int, body func()) {
	ifAtLeast(n, step, func() {
		loop := newLabel("loop")
		mark(loop)
		body()
		emit("SUB $%d, %v", step, n)
		emit("CMP $%d, %v", step, n)
		emit("BGE %s", loop)
	})
}

// repeat runs body, takes step from n, and goes on while n is positive.
func repeat(n register, step int, body func()) {
	loop := newLabel("loop")
	mark(loop)
	scope(body)
	emit("SUBS $%d, %v", step, n)
	emit("BGT %s", loop)
}

// times runs body n times, and keeps n.
func times(n register, body func()) {
	scope(func() { countDown(clone(n), 1, body) })
}

// countUp emits: for i := range n { body(i) }.
func countUp(n register, body func(i register)) {
	scope(func() {
		i := constant(0)
		times(n, func() {
			body(i)
			advance(1, i)
		})
	})
}

// eachHeight covers some rows with blocks of 4, 2 and 1, and consumes rows.
func eachHeight(rows register, body func(height int)) {
	for _, height := range []int{4, 2, 1} {
		countDown(rows, height, func() { body(height) })
	}
}

// eachSpan covers n elements with spans of the widest number of bytes, a power
// of two, and the rest with at most one span of each lesser power. NEON has no
// masks, and so this is how every kernel keeps within its slices. It consumes n.
func (p precision) eachSpan(n register, widest int, body func(bytes int)) {
	countDown(n, widest/p.size, func() { body(widest) })
	for bytes := widest / 2; bytes >= p.size; bytes /= 2 {
		done := newLabel("done")
		emit("TBZ $%d, %v, %s", log2(bytes/p.size), n, done)
		scope(func() { body(bytes) })
		mark(done)
	}
}
