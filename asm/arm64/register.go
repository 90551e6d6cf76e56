package main

import (
	"fmt"
	"log"
	"math/bits"
)

// A register is a general one. Its verb %v gives its name.
type register int

func (r register) String() string { return fmt.Sprint("R", int(r)) }

// A vector is the number of a SIMD register, whose name depends on its use.
type vector int

// usable leaves out the registers of the linker (R16, R17), the platform (R18),
// the assembler (R27), the runtime (R28) and calls (R29, R30).
var usable = []register{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26}

// taken counts the registers in use. They are handed out like a stack.
var taken struct{ registers, vectors int }

// scope frees the registers that body takes. The body of every loop and branch
// is a scope.
func scope(body func()) {
	before := taken
	body()
	taken = before
}

func newRegister() register {
	if taken.registers++; taken.registers > len(usable) {
		log.Panic("out of general registers")
	}
	return usable[taken.registers-1]
}

func newVector() vector {
	if taken.vectors++; taken.vectors > 32 {
		log.Panic("out of vector registers")
	}
	return vector(taken.vectors - 1)
}

// several returns the results of n calls.
func several[E any](n int, next func() E) []E {
	all := make([]E, n)
	for i := range all {
		all[i] = next()
	}
	return all
}

func constant(value int64) register {
	r := newRegister()
	emit("MOVD $%d, %v", value, r)
	return r
}

func clone(src register) register {
	r := newRegister()
	emit("MOVD %v, %v", src, r)
	return r
}

func sum(a, b register) register {
	r := newRegister()
	emit("ADD %v, %v, %v", a, b, r)
	return r
}

// lower sets r to the lesser of itself and limit.
func lower(r, limit register) {
	emit("CMP %v, %v", limit, r)
	emit("CSEL LT, %v, %v, %[1]v", r, limit)
}

// advance moves pointers on by some bytes.
func advance(bytes int, pointers ...register) {
	for _, r := range pointers {
		emit("ADD $%d, %v", bytes, r)
	}
}

// advanceBy moves a pointer on by the bytes in a register.
func advanceBy(bytes, pointer register) { emit("ADD %v, %v", bytes, pointer) }

// takeRows returns pointers to n rows of a matrix, and moves first past them.
func takeRows(first, stride register, n int) []register {
	return several(n, func() register {
		row := clone(first)
		advanceBy(stride, first)
		return row
	})
}

// pickRow returns a pointer to the row of a whose number is an int32 in memory.
func pickRow(a, stride, index register) register {
	row := newRegister()
	emit("MOVWU (%v), %v", index, row)
	emit("MADD %v, %v, %v, %[3]v", stride, a, row)
	return row
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }
