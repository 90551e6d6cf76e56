// Command avx2 writes the AVX2+FMA kernels of package kernel. Run it with
// go generate in the parent directory.
//
// Each generator function serves both precisions. The kernels check nothing:
// their callers in package kernel do.
package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes.
const (
	vector = 32         // one YMM register
	group  = 2 * vector // one element from each lane
)

func main() {
	ConstraintExpr("!purego")
	tailMasks = declareTailMasks()
	for _, p := range []precision{single, double} {
		p.pair(dot)
		p.pair(sqDist)
		p.rows(dot)
		p.rows(sqDist)
		p.dotRowsTwice()
		p.axpy()
		p.rescale()
		p.addRows()
		p.least()
		p.absSum()
		p.reciprocal()
		p.exp()
		p.packPanel()
		p.sqDistPanel()
		p.mulPanel()
		p.smallestLanes()
		p.choleskyLanes()
		p.solveLanes()
		p.gatherLanes()
		p.eliminateLanes()
	}
	prefetch()
	Generate()
}

// function begins the kernel nameF32 or nameF64. In the signature, T stands
// for the element type. The doc lines follow the name in the stub's comment.
func (p precision) function(name, signature string, doc ...string) {
	name = fmt.Sprintf("%sF%d", name, 8*p.size)
	TEXT(name, NOSPLIT, strings.ReplaceAll(signature, "T", fmt.Sprintf("float%d", 8*p.size)))
	Pragma("noescape")
	Doc(append([]string{name + " " + doc[0]}, doc[1:]...)...)
	labels = 0
}

// finish ends a kernel.
func finish() {
	VZEROUPPER()
	RET()
}

// arg loads an integer or pointer argument.
func arg(name string) reg.Register { return Load(Param(name), GP64()) }

// scaledArg loads an argument and multiplies it by size.
func scaledArg(name string, size int) reg.Register {
	r := arg(name)
	IMUL3Q(U32(size), r, r)
	return r
}

// clone copies a general register.
func clone(src reg.Register) reg.Register {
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
func countDown(n reg.Register, step int, body func()) {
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
