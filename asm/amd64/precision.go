package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A precision is an element type and the instructions that work on it.
// Operands are in Go order, with the destination last.
type precision struct {
	size int // bytes in an element

	add, sub, mul, div, min, max, cmp func(...Op)
	fma, fnma, broadcast, storeOne    func(...Op)
	addBits, subBits, move, sqrt      func(...Op)
	maskMove, moveOrZero              func(Op, Op, Op)
	fnmaOne, fmaBroadcast             func(...Op)
	signBits                          func(Op, Op)
}

var (
	single = precision{
		size: 4,
		add:  VADDPS, sub: VSUBPS, mul: VMULPS, div: VDIVPS,
		min: VMINPS, max: VMAXPS, cmp: VCMPPS, fma: VFMADD231PS, fnma: VFNMADD231PS,
		broadcast: VBROADCASTSS, storeOne: VMOVSS, maskMove: VMASKMOVPS, signBits: VMOVMSKPS,
		addBits: VPADDD, subBits: VPSUBD, move: VMOVUPS, sqrt: VSQRTPS, moveOrZero: VMOVUPS_Z, fnmaOne: VFNMADD231SS,
		fmaBroadcast: VFMADD231PS_BCST,
	}
	double = precision{
		size: 8,
		add:  VADDPD, sub: VSUBPD, mul: VMULPD, div: VDIVPD,
		min: VMINPD, max: VMAXPD, cmp: VCMPPD, fma: VFMADD231PD, fnma: VFNMADD231PD,
		broadcast: VBROADCASTSD, storeOne: VMOVSD, maskMove: VMASKMOVPD, signBits: VMOVMSKPD,
		addBits: VPADDQ, subBits: VPSUBQ, move: VMOVUPD, sqrt: VSQRTPD, moveOrZero: VMOVUPD_Z, fnmaOne: VFNMADD231SD,
		fmaBroadcast: VFMADD231PD_BCST,
	}
)

func (p precision) name() string { return fmt.Sprint("float", 8*p.size) }

// width returns the number of elements in a vector.
func (p precision) width() int { return vector / p.size }

// splat returns a vector of elements with the bits that suit the precision.
func (p precision) splat(bits32 uint32, bits64 uint64) reg.VecVirtual {
	if p.size == 4 {
		bits64 = uint64(bits32)
	}
	r := GP64()
	MOVQ(U64(bits64), r)
	return p.splatBits(r)
}

// splatBits returns a vector of elements with the low bits of r.
func (p precision) splatBits(r reg.Register) reg.VecVirtual {
	v := vec()
	VMOVQ(r, v.AsX())
	p.broadcast(v.AsX(), v)
	return v
}

// splatValue returns a vector whose elements all equal x.
func (p precision) splatValue(x float64) reg.VecVirtual {
	return p.splat(math.Float32bits(float32(x)), math.Float64bits(x))
}

// magnitudeMask returns the vector that clears sign bits.
func (p precision) magnitudeMask() reg.VecVirtual { return p.splat(1<<31-1, 1<<63-1) }

// splatArg returns a vector whose elements all equal an argument.
func (p precision) splatArg(name string) reg.VecVirtual {
	// Loading it to a register would mix in an SSE instruction, which stalls AVX.
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.loadOne(param.Addr)
}

// sum adds the elements of v, in a tree, and returns the total in element 0.
func (p precision) sum(v reg.VecVirtual) reg.Register { return p.across(p.add, v) }

// across combines the elements of v with op, and returns the result in element 0.
func (p precision) across(op func(...Op), v reg.VecVirtual) reg.Register {
	low, high := foldTo128(op, v), XMM()
	VUNPCKHPD(low, low, high)
	op(high, low, low)
	if p.size == 4 {
		VMOVSHDUP(low, high)
		op(high, low, low)
	}
	return low
}

// fold adds a power-of-two number of vectors in a tree and returns the total.
func (p precision) fold(v []reg.VecVirtual) reg.VecVirtual {
	for n := len(v) / 2; n > 0; n /= 2 {
		for i := range n {
			p.add(v[i+n], v[i], v[i])
		}
	}
	return v[0]
}

func load(src Mem) reg.VecVirtual {
	v := vec()
	VMOVUPS(src, v)
	return v
}

// loadOne returns a vector whose elements all equal the one at src.
func (p precision) loadOne(src Mem) reg.VecVirtual {
	v := vec()
	p.broadcast(src, v)
	return v
}

// copyOne copies an element through a general register.
func (p precision) copyOne(dst, src Mem) {
	if p.size == 4 {
		MOVL(word(src).As32(), dst)
	} else {
		MOVQ(clone(src), dst)
	}
}

// result returns a op b, in a new vector.
func result(op func(...Op), a reg.Register, b Op) reg.VecVirtual {
	v := vec()
	op(b, a, v)
	return v
}

// copyOf returns a new vector that equals v.
func copyOf(v reg.Register) reg.VecVirtual {
	c := vec()
	VMOVAPS(v, c)
	return c
}

// zeros returns n vectors of zeros.
func zeros(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = vec()
		VXORPS(v[i], v[i], v[i])
	}
	return v
}

// A laneGroup holds one element from each lane. Its two vectors are
// independent, which hides half the latency of a chain of operations.
type laneGroup [2]reg.VecVirtual

func loadGroup(src Mem) laneGroup { return laneGroup{load(src), load(src.Offset(vector))} }

func (g laneGroup) store(dst Mem) {
	for h, v := range g {
		VMOVUPS(v, dst.Offset(h*vector))
	}
}

// apply sets g = g op src.
func (g laneGroup) apply(op func(...Op), src Mem) {
	for h, v := range g {
		op(src.Offset(h*vector), v, v)
	}
}

// combine sets g = g op other.
func (g laneGroup) combine(op func(...Op), other laneGroup) {
	for h, v := range g {
		op(other[h], v, v)
	}
}
