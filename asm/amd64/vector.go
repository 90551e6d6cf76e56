package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A reduction is a sum over the elements of two vectors.
type reduction struct {
	name string
	term string // term j of the sum, as Go
	step func(p precision, acc, x reg.VecVirtual, y Op)
}

var (
	dot = reduction{"dot", "x[j] * y[j]", func(p precision, acc, x reg.VecVirtual, y Op) {
		p.fma(y, x, acc)
	}}
	sqDist = reduction{"sqDist", "(x[j] - y[j]) * (x[j] - y[j])", func(p precision, acc, x reg.VecVirtual, y Op) {
		d := vec()
		p.sub(y, x, d)
		p.fma(d, d, acc)
	}}
)

// reduce returns r of x with each of ys over n elements, in element 0 of a
// register each. It keeps unroll partial sums for each, and consumes n.
func (p precision) reduce(
	r reduction, x reg.Register, ys []reg.Register, n reg.Register, unroll int,
) (sums []reg.Register) {
	for _, parts := range p.accumulate(r, x, ys, n, unroll) {
		sums = append(sums, p.sum(parts))
	}
	return sums
}

// accumulate is reduce, but leaves each sum spread over the elements of a vector.
func (p precision) accumulate(
	r reduction, x reg.Register, ys []reg.Register, n reg.Register, unroll int,
) []reg.VecVirtual {
	acc := zeros(len(ys) * unroll)
	offset := zero()
	steps := func(vectors int) {
		countDown(n, vectors*p.width(), func() {
			for v := range vectors {
				xv := load(atIndex(x, offset, v*vector))
				for i, y := range ys {
					r.step(p, acc[i*unroll+v%unroll], xv, atIndex(y, offset, v*vector))
				}
			}
			advance(vectors*vector, offset)
		})
	}
	steps(2 * unroll)
	ifNonzero(n, func() {
		steps(2)
		steps(1)
		ifNonzero(n, func() {
			tail := p.first(n)
			xv := tail.load(atIndex(x, offset, 0))
			for i, y := range ys {
				r.step(p, acc[i*unroll+1], xv, tail.load(atIndex(y, offset, 0)))
			}
		})
	})
	sums := make([]reg.VecVirtual, len(ys))
	for i := range sums {
		sums[i] = p.fold(acc[i*unroll : (i+1)*unroll])
	}
	return sums
}

func (p precision) pair(r reduction) {
	p.function(r.name, "func(x, y *T, lenX int) T", "is", "",
		"\tfor j := range lenX { sum += "+r.term+" }")
	p.returnSum(r, arg("x"), arg("y"))
}

func (p precision) sqNorm() {
	p.function("sqNorm", "func(x *T, lenX int) T")
	x := arg("x")
	p.returnSum(dot, x, x)
}

func (p precision) returnSum(r reduction, x, y reg.Register) {
	returnFloat(p.reduce(r, x, []reg.Register{y}, arg("lenX"), 4)[0])
}

// returnFloat ends a kernel whose result is element 0 of v.
func returnFloat(v reg.Register) {
	VZEROUPPER() // before the store, which is an SSE instruction
	Store(v, ReturnIndex(0))
	RET()
}

func (p precision) rows(r reduction) {
	p.function(r.name+"Rows", "func(dst, x, a *T, lenDst, lenX, stride int)", "is", "",
		"\tfor i := range lenDst { dst[i] = "+r.name+"(x, a[i*stride:][:lenX]) }")
	dst, x, a := arg("dst"), arg("x"), arg("a")
	rows, n, stride := arg("lenDst"), arg("lenX"), scaledArg("stride", p.size)
	for _, height := range []int{4, 2, 1} {
		countDown(rows, height, func() {
			ys := make([]reg.Register, height)
			for i := range ys {
				ys[i] = clone(a)
				ADDQ(stride, a)
			}
			for i, sum := range p.reduce(r, x, ys, clone(n), 2) {
				p.storeOne(sum, at(dst, i*p.size))
			}
			advance(height*p.size, dst)
		})
	}
	finish()
}

func (p precision) sqDistPicked() {
	p.function("sqDistPicked", "func(dst, x, a *T, index *int32, k, lenX, stride int)", "is", "",
		"\tfor j := range k { dst[j*lanes] = sqDist(x, a[index[j*lanes]*stride:][:lenX]) }")
	dst, x, index, k := arg("dst"), arg("x"), arg("index"), arg("k")
	indexGroup := 4 * group / p.size
	for _, height := range []int{5, 2, 1} {
		countDown(k, height, func() {
			ys := make([]reg.Register, height)
			for j := range ys {
				row := GP64()
				MOVL(at(index, j*indexGroup), row.As32())
				IMULQ(scaledArg("stride", p.size), row)
				ADDQ(arg("a"), row)
				ys[j] = row
			}
			for j, sum := range p.reduce(sqDist, x, ys, arg("lenX"), 2) {
				p.storeOne(sum, at(dst, j*group))
			}
			advance(height*group, dst)
			advance(height*indexGroup, index)
		})
	}
	finish()
}

// elementwise sets dst[j] = f(dst[j], sources[0][j], …) for j < n. The function f gets
// its operands from fetch, which loads whole vectors or single elements.
func (p precision) elementwise(dst reg.Register, sources []reg.Register, n reg.Register,
	f func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual,
) {
	all := append([]reg.Register{dst}, sources...)
	for _, vectors := range []int{4, 1} {
		countDown(n, vectors*p.width(), func() {
			for v := range vectors {
				result := f(func(src reg.Register) reg.VecVirtual { return load(at(src, v*vector)) })
				VMOVUPS(result, at(dst, v*vector))
			}
			advance(vectors*vector, all...)
		})
	}
	if wide() {
		ifNonzero(n, func() {
			tail := p.first(n)
			tail.store(f(func(src reg.Register) reg.VecVirtual { return tail.load(at(src, 0)) }), at(dst, 0))
		})
		return
	}
	// AVX2's masked stores are slow on AMD processors, so the tail goes by elements.
	countDown(n, 1, func() {
		result := f(func(src reg.Register) reg.VecVirtual { return p.loadOne(at(src, 0)) })
		p.storeOne(result.AsX(), at(dst, 0))
		advance(p.size, all...)
	})
}

func (p precision) axpy() {
	p.function("axpy", "func(y *T, alpha T, x *T, lenX int)", "is", "",
		"\tfor j := range lenX { y[j] += alpha * x[j] }")
	y, alpha, x := arg("y"), p.splatArg("alpha"), arg("x")
	p.elementwise(y, []reg.Register{x}, arg("lenX"), func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual {
		sum := fetch(y)
		p.fma(fetch(x), alpha, sum)
		return sum
	})
	finish()
}

func (p precision) rescale() {
	p.function("rescale", "func(dst, x *T, origin, factor T, lenX int)", "is", "",
		"\tfor j := range lenX { dst[j] = (x[j] - origin) * factor }")
	x, origin, factor := arg("x"), p.splatArg("origin"), p.splatArg("factor")
	dst, n := arg("dst"), arg("lenX")
	p.elementwise(dst, []reg.Register{x}, n, func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual {
		return result(p.mul, result(p.sub, fetch(x), origin), factor)
	})
	finish()
}

func (p precision) clamp() {
	p.function("clamp", "func(dst, x, low, high *T, lenX int)", "is", "",
		"\tfor j := range lenX { dst[j] = min(max(x[j], low[j]), high[j]) + (x[j] - x[j]) }")
	x, low, high := arg("x"), arg("low"), arg("high")
	dst, n := arg("dst"), arg("lenX")
	p.elementwise(dst, []reg.Register{x, low, high}, n, func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual {
		v := fetch(x)
		return result(p.add, result(p.min, result(p.max, v, fetch(low)), fetch(high)), result(p.sub, v, v))
	})
	finish()
}

func (p precision) addRows() {
	p.function("addRows", "func(y, alpha, a *T, index *int32, lenIndex, lenY, stride int)", "is", "",
		"\tfor i := range lenIndex { axpy(y, alpha[i], a[index[i]*stride:][:lenY]) }")
	y, a, n := arg("y"), arg("a"), arg("lenY")
	alpha, index, rows, stride := arg("alpha"), arg("index"), arg("lenIndex"), scaledArg("stride", p.size)
	// A strip of y stays in registers while the rows pass.
	strip := func(vectors int, fetch func(Mem) reg.VecVirtual) []reg.VecVirtual {
		sums := make([]reg.VecVirtual, vectors)
		for v := range sums {
			sums[v] = fetch(at(y, v*vector))
		}
		i := zero()
		countDown(clone(rows), 1, func() {
			row, factor := GP64(), vec()
			MOVL(Mem{Base: index, Index: i, Scale: 4}, row.As32())
			IMULQ(stride, row)
			ADDQ(a, row)
			p.broadcast(Mem{Base: alpha, Index: i, Scale: uint8(p.size)}, factor)
			for v, sum := range sums {
				p.fma(fetch(at(row, v*vector)), factor, sum)
			}
			INCQ(i)
		})
		return sums
	}
	for _, vectors := range []int{8, 4, 2, 1} {
		countDown(n, vectors*p.width(), func() {
			for v, sum := range strip(vectors, load) {
				VMOVUPS(sum, at(y, v*vector))
			}
			advance(vectors*vector, y, a)
		})
	}
	ifNonzero(n, func() {
		tail := p.first(n)
		tail.store(strip(1, tail.load)[0], at(y, 0))
	})
	finish()
}

func prefetch() {
	TEXT("prefetch"+isa, NOSPLIT, "func(x *byte, lenX int)")
	Pragma("noescape")
	Doc("prefetch" + isa + " asks for every cache line of x.")
	x, n := arg("x"), arg("lenX")
	PREFETCHT0(atIndex(x, n, -1))
	countDown(n, cacheLine, func() {
		PREFETCHT0(at(x, 0))
		advance(cacheLine, x)
	})
	PREFETCHT0(at(x, 0))
	RET()
}

func (p precision) dotRowsTwice() {
	p.function("dotRowsTwice", "func(dst0, dst1, x0, x1, a *T, lenDst0, lenX0, stride int)", "is", "",
		"\tdotRows(dst0, x0, a, stride); dotRows(dst1, x1, a, stride)")
	dsts := []reg.Register{arg("dst0"), arg("dst1")}
	a, rows, stride := arg("a"), arg("lenDst0"), scaledArg("stride", p.size)
	for _, height := range []int{5, 2, 1} {
		countDown(rows, height, func() {
			xs, ys, n := []reg.Register{arg("x0"), arg("x1")}, newStrided(a, stride, height), arg("lenX0")
			sums := zeros(2 * height)
			step := func(fetch func(Mem) reg.VecVirtual) {
				x0, x1 := fetch(at(xs[0], 0)), fetch(at(xs[1], 0))
				for i := range height {
					y := fetch(ys.at(i, 0))
					p.fma(y, x0, sums[2*i])
					p.fma(y, x1, sums[2*i+1])
				}
			}
			countDown(n, p.width(), func() {
				step(load)
				advance(vector, append(xs, ys.bases...)...)
			})
			ifNonzero(n, func() { step(p.first(n).load) })
			for i, sum := range sums {
				p.storeOne(p.sum(sum), at(dsts[i%2], i/2*p.size))
			}
			advance(height*p.size, dsts...)
			skipRows(a, stride, height)
		})
	}
	finish()
}
