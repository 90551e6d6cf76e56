package main

import (
	"fmt"
	"strings"
)

// A precision is an element type, with the instructions that depend on it.
type precision struct {
	name   string
	size   int
	letter string // for an element, in Go's assembly
	gnu    string // and in GNU's
}

var (
	single = precision{"float32", 4, "S", "s"}
	double = precision{"float64", 8, "D", "d"}
)

// width returns the number of elements in a vector.
func (p precision) width() int { return vectorBytes / p.size }

// all names the whole of v.
func (p precision) all(v vector) string { return fmt.Sprintf("V%d.%s%d", v, p.letter, p.width()) }

// element names an element of v.
func (p precision) element(v vector, i int) string { return fmt.Sprintf("V%d.%s[%d]", v, p.letter, i) }

// An operation sets dst from x and y, element by element.
type operation func(dst, x, y vector)

func (p precision) add(dst, x, y vector)      { p.encode("fadd", 0x4e20d400, dst, x, y) }
func (p precision) sub(dst, x, y vector)      { p.encode("fsub", 0x4ea0d400, dst, x, y) }
func (p precision) mul(dst, x, y vector)      { p.encode("fmul", 0x6e20dc00, dst, x, y) }
func (p precision) div(dst, x, y vector)      { p.encode("fdiv", 0x6e20fc00, dst, x, y) }
func (p precision) min(dst, x, y vector)      { p.encode("fmin", 0x4ea0f400, dst, x, y) }
func (p precision) max(dst, x, y vector)      { p.encode("fmax", 0x4e20f400, dst, x, y) }
func (p precision) greater(dst, x, y vector)  { p.encode("fcmgt", 0x6ea0e400, dst, x, y) }
func (p precision) addPairs(dst, x, y vector) { p.encode("faddp", 0x6e20d400, dst, x, y) }

func (p precision) atLeast(dst, x, y vector) { p.encode("fcmge", 0x6e20e400, dst, x, y) }

// These pass over a NaN.
func (p precision) minNumber(dst, x, y vector) { p.encode("fminnm", 0x4ea0c400, dst, x, y) }
func (p precision) maxNumber(dst, x, y vector) { p.encode("fmaxnm", 0x4e20c400, dst, x, y) }

func (p precision) abs(dst, x vector)     { p.unary("fabs", 0x4ea0f800, dst, x) }
func (p precision) round(dst, x vector)   { p.unary("fcvtns", 0x4e21a800, dst, x) } // to integers
func (p precision) convert(dst, x vector) { p.unary("scvtf", 0x4e21d800, dst, x) }  // from them

func (p precision) addProduct(sum, x, y vector) { p.named("VFMLA")(sum, x, y) }
func (p precision) subProduct(sum, x, y vector) { p.named("VFMLS")(sum, x, y) }
func (p precision) addBits(dst, x, y vector)    { p.named("VADD")(dst, x, y) }
func (p precision) subBits(dst, x, y vector)    { p.named("VSUB")(dst, x, y) }

func and(dst, x, y vector) { emit("VAND V%d.B16, V%d.B16, V%d.B16", y, x, dst) }

func move(dst, x vector) { emit("VMOV V%d.B16, V%d.B16", x, dst) }

func copyOf(x vector) vector {
	v := newVector()
	move(v, x)
	return v
}

// addMultiple adds x times element i of y to sum.
func (p precision) addMultiple(sum, x, y vector, i int) {
	word32 := i * p.size / 4 // goes in the bits called H and L
	p.word("fmla", 0x4f801000|word32>>1<<11|word32&1<<21, sum, x, y, fmt.Sprintf("v%d.%s[%d]", y, p.gnu, i))
}

// named returns an operation that Go's assembler knows.
func (p precision) named(mnemonic string) operation {
	return func(dst, x, y vector) { emit("%s %s, %s, %s", mnemonic, p.all(y), p.all(x), p.all(dst)) }
}

// encode emits an operation that it does not know, given the float32 opcode.
func (p precision) encode(mnemonic string, opcode int, dst, x, y vector) {
	p.word(mnemonic, opcode, dst, x, y, p.allGNU(y))
}

// word emits an instruction as a number, and as a comment in GNU's syntax. A test
// holds the two against the disassembler.
func (p precision) word(mnemonic string, opcode int, dst, x, y vector, last string) {
	opcode |= p.size/8<<22 | int(y<<16|x<<5|dst)
	emit("WORD $%#08x // %s %s, %s, %s", opcode, mnemonic, p.allGNU(dst), p.allGNU(x), last)
}

func (p precision) unary(mnemonic string, opcode int, dst, x vector) {
	shape := fmt.Sprintf("v%%d.%d%s", p.width(), p.gnu)
	instruction(opcode|p.size/8<<22, dst, x, 0, mnemonic+" "+shape+", "+shape)
}

// instruction is word for any opcode. The comment has a verb for each of its two or three registers.
func instruction(opcode int, dst, x, y vector, comment string) {
	emit("WORD $%#08x // "+comment, []any{opcode | int(y<<16|x<<5|dst), dst, x, y}[:1+strings.Count(comment, "%")]...)
}

func (p precision) allGNU(v vector) string { return fmt.Sprintf("v%d.%d%s", v, p.width(), p.gnu) }

// each applies op to every vector of some spans.
func each(op operation, dst, x, y []vector) {
	for i := range dst {
		op(dst[i], x[i], y[i])
	}
}

// eachWith is each, with the same y throughout.
func eachWith(op operation, dst, x []vector, y vector) {
	for i := range dst {
		op(dst[i], x[i], y)
	}
}
