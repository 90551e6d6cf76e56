// Command amd64 writes the kernels of package kernel or special for one instruction set:
// AVX2 with FMA, AVX-512, or AVX-512 with VNNI. Run it with go generate in the parent directory.
//
// Each generator function serves both precisions and both instruction sets.
// The kernels check nothing: their callers in Go do.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	. "github.com/mmcloughlin/avo/build"
)

func main() {
	flag.StringVar(&isa, "isa", "", "the instruction set: AVX2, AVX512, or VNNI for the kernels that gain from it")
	flag.Parse()
	switch isa {
	case "AVX2":
		vector = 32
	case "AVX512", "VNNI":
		vector = 64
	default:
		log.Fatalf("unknown instruction set %q", isa)
	}
	group = 2 * vector

	ConstraintExpr("!purego")
	declareTailMasks()
	pkg := flag.Lookup("pkg").Value.String() // avo's own flag
	for _, p := range []precision{single, double} {
		if pkg == "kernel" {
			p.general()
		} else {
			p.special()
		}
	}
	if pkg == "special" {
		untyped()
	}
	Generate()
}

// untyped writes the kernels of package special that serve both precisions alike.
func untyped() {
	scoreBlock("scoreInt16", false)
	scoreBlock("scoreInt8", true)
	if isa != "VNNI" {
		sqDistBoxes()
		rotate()
		updateAndMul()
		reflectRows()
		eliminate()
	}
	if !wide() {
		prefetch()
	}
}

// general writes the kernels of package kernel.
func (p precision) general() {
	p.pair(dot)
	p.pair(sqDist)
	p.rows(dot)
	p.rows(sqDist)
	p.sqDistPicked()
	p.dotRowsTwice()
	p.axpy()
	p.rescale()
	p.addRows()
	p.spreadRows()
	p.dotPicked()
	p.packPanel()
	p.transpose()
	p.sqDistPanel()
	p.mulPanel()
	p.packColumns()
	p.mulPanels()
	p.smallestLanes()
	p.smallest()
	p.mulRow()
	p.choleskyLanes()
	p.solveLanes()
	if wide() { // AVX2 has too few registers
		p.mulAndSelect()
	}
}

// special writes those of package special.
func (p precision) special() {
	p.mulInt16Panel()
	p.mulInt16Rows()
	p.mulInt8Rows()
	if isa == "VNNI" {
		return
	}
	p.addBetween()
	p.spreadBetween()
	p.adam()
	p.quantize()
	p.quantizePanel()
	p.solveRow()
	p.locate()
	p.nearTieLanes()
	p.maskAtMost()
	p.gatherLanes()
	p.gatherFirstLane()
	p.eliminateLanes()
	p.restoreLanes()
	p.leastLanes()
	p.absSumLanes()
	p.scaleLanes()
	p.reciprocalLanes()
	p.decayLanes()
	p.sqNorm()
	p.nearestLanes()
	p.substituteRows()
	p.factorBlock()
	p.packLower()
	p.unpackLower()
	p.addAbs()
	p.indexMaxAbs()
	if !wide() { // wider vectors would gain little, so AVX-512 runs these too
		p.extendRow()
		p.clamp()
		p.addOffsets()
	}
}

// function begins the kernel for the portable twin nameGo. In the signature,
// T stands for the element type; see command dispatch for the rest. The doc
// lines follow the name in the stub's comment.
func (p precision) function(name, signature string, doc ...string) {
	p.functionWithFrame(name, signature, doc...)
	Attributes(NOSPLIT)
}

// functionWithFrame begins a kernel whose locals may need the stack to grow.
func (p precision) functionWithFrame(name, signature string, doc ...string) {
	if doc == nil {
		doc = []string{"is " + name + "Go."}
	}
	name = fmt.Sprintf("%sF%d%s", name, 8*p.size, isa)
	TEXT(name, 0, strings.NewReplacer("*T", "*"+p.name(), " T", " "+p.name()).Replace(signature))
	Pragma("noescape")
	Doc(append([]string{name + " " + doc[0]}, doc[1:]...)...)
	labels = 0
}

// untypedFunction begins a kernel that has no precision in its name.
func untypedFunction(name, signature string) {
	TEXT(name+isa, 0, signature)
	Pragma("noescape")
	Doc(name + isa + " is " + name + "Go.")
	labels = 0
}

// finish ends a kernel.
func finish() {
	VZEROUPPER()
	RET()
}
