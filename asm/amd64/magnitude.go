package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachMagnitude passes on |x| a vector at a time, with its offset in bytes from the first element of x.
// It takes runs of four vectors, whose places in the run it gives too, and then the rest with a mask.
func (p precision) eachMagnitude(use func(size reg.VecVirtual, place int, offset reg.Register, part *mask)) {
	x, n, offset, abs := arg("x"), arg("lenX"), zero(), p.magnitudeMask()
	for _, run := range []int{4, 1} {
		countDown(n, run*p.width(), func() {
			for place := range run {
				use(result(VANDPS, abs, atIndex(x, offset, 0)), place, offset, nil)
				advance(vector, offset)
			}
		})
	}
	ifNonzero(n, func() {
		part := p.first(n)
		use(result(VANDPS, abs, part.load(atIndex(x, offset, 0))), 1, offset, &part)
	})
}

func (p precision) addAbs() {
	p.function("addAbs", "func(sums, x *T, lenX int) T")
	sums, totals := arg("sums"), zeros(4)
	p.eachMagnitude(func(size reg.VecVirtual, place int, offset reg.Register, part *mask) {
		p.add(size, totals[place], totals[place])
		if sum := atIndex(sums, offset, 0); part == nil {
			VMOVUPS(result(p.add, size, sum), sum)
		} else {
			part.store(result(p.add, size, part.load(sum)), sum)
		}
	})
	returnFloat(p.sum(p.fold(totals)))
}

// indexMaxAbs finds the greatest magnitude, and then the first that is no less.
func (p precision) indexMaxAbs() {
	p.function("indexMaxAbs", "func(x *T, lenX int) int")
	parts := zeros(4)
	p.eachMagnitude(func(size reg.VecVirtual, place int, _ reg.Register, _ *mask) {
		p.max(parts[place], size, parts[place]) // keeps the part if size is NaN
	})
	greatest := result(p.max, result(p.max, parts[0], parts[1]), result(p.max, parts[2], parts[3]))
	p.broadcast(p.across(p.max, greatest), greatest)

	index, hits, found := zero(), zero(), label("found")
	p.eachMagnitude(func(size reg.VecVirtual, _ int, _ reg.Register, part *mask) {
		equal := p.compare(atMostOrdered, greatest, size)
		if part != nil {
			equal.require(*part)
		}
		BSFQ(equal.toBits(), hits)
		JNZ(LabelRef(found))
		advance(p.width(), index)
	})
	XORQ(index, index)
	XORQ(hits, hits)
	Label(found)
	ADDQ(hits, index)
	Store(index, ReturnIndex(0))
	finish()
}
