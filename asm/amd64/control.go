package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// arg loads an integer or pointer argument.
func arg(name string) reg.Register { return Load(Param(name), GP64()) }

// scaledArg loads an argument and multiplies it by size.
func scaledArg(name string, size int) reg.Register {
	r := arg(name)
	IMUL3Q(U32(size), r, r)
	return r
}

// clone copies a general register, or a word of memory, to a new one.
func clone(src Op) reg.Register {
	dst := GP64()
	MOVQ(src, dst)
	return dst
}

// zero returns a general register that holds 0.
func zero() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

// constant returns a general register that holds n.
func constant(n int) reg.Register {
	r := GP64()
	MOVQ(U64(n), r)
	return r
}

// atMost returns a general register that holds the lesser of n and limit.
func atMost(limit int, n Op) reg.Register {
	r := constant(limit)
	CMPQ(n, r)
	CMOVQLT(n, r)
	return r
}

// spill moves a general register to the stack, for want of registers.
func spill(r reg.Register) Mem {
	slot := AllocLocal(8)
	MOVQ(r, slot)
	return slot
}

// at addresses the byte at an offset from base.
func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// atIndex addresses the byte at an offset from base + index.
func atIndex(base, index reg.Register, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: 1, Disp: offset}
}

// advance adds a number of bytes to each pointer.
func advance(bytes int, pointers ...reg.Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

var labels int

// label returns a name that is unique in the current kernel.
func label(name string) string {
	labels++
	return fmt.Sprintf("%s%d", name, labels)
}

// countDown emits
//
//	for ; n >= step; n -= step { body() }
func countDown(n Op, step int, body func()) {
	loop, done := label("loop"), label("done")
	CMPQ(n, U32(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), n)
	CMPQ(n, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}

// eachGroup emits
//
//	for ; i < end; i += group { body() }
func eachGroup(i, end reg.Register, body func()) {
	loop, done := label("loop"), label("done")
	CMPQ(i, end)
	JGE(LabelRef(done))
	Label(loop)
	body()
	advance(group, i)
	CMPQ(i, end)
	JL(LabelRef(loop))
	Label(done)
}

// repeat emits
//
//	do { body(); n -= step } while n > 0
func repeat(n Op, step int, body func()) {
	loop := label("loop")
	Label(loop)
	body()
	SUBQ(U32(step), n)
	JG(LabelRef(loop))
}

// ifNonzero emits
//
//	if n != 0 { body() }
func ifNonzero(n reg.Register, body func()) {
	skip := label("skip")
	TESTQ(n, n)
	JZ(LabelRef(skip))
	body()
	Label(skip)
}

// ifLess emits
//
//	if n < limit { less() } else { otherwise() }
func ifLess(n Op, limit int, less, otherwise func()) {
	other, done := label("other"), label("done")
	CMPQ(n, U32(limit))
	JGE(LabelRef(other))
	less()
	JMP(LabelRef(done))
	Label(other)
	otherwise()
	Label(done)
}

// firstOf emits step(i) for each i below both most and n, which is positive.
func firstOf(n Op, most int, step func(i int)) {
	done := label("done")
	for i := range most {
		if i > 0 {
			CMPQ(n, U32(i))
			JLE(LabelRef(done))
		}
		step(i)
	}
	Label(done)
}
