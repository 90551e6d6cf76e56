package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The instruction set of this run, and its sizes in bytes. This file holds
// most of what differs between the two.
var (
	isa    string
	vector int // one register
	group  int // one element from each lane: two vectors
)

const cacheLine = 64

// wide reports whether the instruction set is AVX-512.
func wide() bool { return vector == 64 }

// vec returns a new vector register.
func vec() reg.VecVirtual {
	if wide() {
		return ZMM()
	}
	return YMM()
}

// sidelined returns room for n vectors that a kernel needs beside sixteen
// others: more registers in AVX-512, and in AVX2 the stack.
func sidelined(n int) []Op {
	room := make([]Op, n)
	if wide() {
		for i := range room {
			room[i] = vec()
		}
		return room
	}
	base := alignedLocal(n)
	for i := range room {
		room[i] = at(base, i*vector)
	}
	return room
}

// alignedLocal returns the address of room for n vectors on the stack. Go aligns
// the stack only to words, and a store across cache lines is slow to read back.
func alignedLocal(n int) reg.Register {
	base := GP64()
	LEAQ(AllocLocal((n+1)*vector).Offset(vector-1), base)
	ANDQ(I32(-vector), base)
	return base
}

// foldTo128 combines the 16-byte blocks of v with op, and returns the result.
func foldTo128(op func(...Op), v reg.VecVirtual) reg.Register {
	low, high := halves(v)
	op(high, low, low)
	if wide() {
		high = XMM()
		VEXTRACTF32X4(U8(1), low, high)
		op(high, v.AsX(), v.AsX())
	}
	return v.AsX()
}

// halves returns the low and the high half of v.
func halves(v reg.VecVirtual) (low, high reg.Register) {
	if wide() {
		high = YMM()
		VEXTRACTF64X4(U8(1), v, high)
		return v.AsY(), high
	}
	high = XMM()
	VEXTRACTF128(U8(1), v, high)
	return v.AsX(), high
}

// lowWords returns the low 32 bits of each 64-bit element of g, in order.
func lowWords(g laneGroup) reg.VecVirtual {
	v := vec()
	if wide() {
		high := YMM()
		VPMOVQD(g[0], v.AsY())
		VPMOVQD(g[1], high)
		VINSERTF64X4(U8(1), high, v, v)
	} else {
		VSHUFPS(U8(0x88), g[1], g[0], v)
		VPERMPD(U8(0xd8), v, v)
	}
	return v
}

// A mask picks some elements of a vector. In AVX2 it is a vector itself.
type mask struct {
	precision
	bits reg.Register
}

// tailMasks is a vector of ones followed by a vector of zeros, for AVX2.
var tailMasks Mem

func declareTailMasks() {
	if wide() {
		return
	}
	tailMasks = GLOBL("tailMasks", RODATA|NOPTR)
	for i := 0; i < vector; i += 8 {
		DATA(i, U64(1<<64-1))
	}
	for i := vector; i < 2*vector; i += 8 {
		DATA(i, U64(0))
	}
}

// first returns the mask of the first n elements, for n up to the width.
func (p precision) first(n reg.Register) mask {
	if wide() {
		bits, k := zero(), K()
		BTSQ(n, bits)
		DECQ(bits)
		KMOVQ(bits, k)
		return mask{p, k}
	}
	table, back := GP64(), clone(n)
	LEAQ(tailMasks, table)
	NEGQ(back)
	return mask{p, load(Mem{Base: table, Index: back, Scale: uint8(p.size), Disp: vector})}
}

// Predicates of a comparison, which are false for NaN.
const (
	atMostOrdered  = 0x12
	greaterOrdered = 0x1e
)

func (p precision) compare(predicate U8, a reg.Register, b Op) mask {
	m := mask{p, vec()}
	if wide() {
		m.bits = K()
	}
	p.cmp(predicate, b, a, m.bits)
	return m
}

// greater returns the mask of a > b.
func (p precision) greater(a reg.Register, b Op) mask { return p.compare(greaterOrdered, a, b) }

// require removes from m the elements that other does not pick.
func (m mask) require(other mask) {
	if wide() {
		KANDW(other.bits, m.bits, m.bits)
	} else {
		VANDPS(other.bits, m.bits, m.bits)
	}
}

// clear makes m pick no element.
func (m mask) clear() {
	if wide() {
		KXORW(m.bits, m.bits, m.bits)
	} else {
		VXORPS(m.bits, m.bits, m.bits)
	}
}

// toBits returns a bit for each element.
func (m mask) toBits() reg.GPVirtual {
	r := GP64()
	if wide() {
		KMOVW(m.bits, r.As32())
	} else {
		m.signBits(m.bits, r.As32())
	}
	return r
}

// load reads the chosen elements and no others, which become zeros.
func (m mask) load(src Mem) reg.VecVirtual {
	v := vec()
	if wide() {
		m.moveOrZero(src, m.bits, v)
	} else {
		m.maskMove(src, m.bits, v)
	}
	return v
}

// store writes the chosen elements and no others.
func (m mask) store(v reg.VecVirtual, dst Mem) {
	if wide() {
		m.move(v, m.bits, dst)
	} else {
		m.maskMove(v, m.bits, dst)
	}
}

// keep clears the other elements of v.
func (m mask) keep(v reg.VecVirtual) {
	if wide() {
		m.moveOrZero(v, m.bits, v)
	} else {
		VANDPS(m.bits, v, v)
	}
}

// A laneSet is the lanes that have met some conditions: a mask for each vector
// of a group.
type laneSet [2]mask

func (p precision) allLanes() (s laneSet) {
	for h := range s {
		s[h] = p.first(constant(p.width()))
	}
	return s
}

// returnOthers sets the kernel's result to a bit for each lane not in s.
func (s laneSet) returnOthers() {
	words, width := [2]reg.GPVirtual{s[0].toBits(), s[1].toBits()}, s[0].width()
	SHLQ(U8(width), words[1])
	ORQ(words[1], words[0])
	XORQ(constant(1<<(2*width)-1), words[0])
	Store(words[0], ReturnIndex(0))
}
