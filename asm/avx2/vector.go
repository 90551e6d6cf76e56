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
		d := YMM()
		p.sub(y, x, d)
		p.fma(d, d, acc)
	}}
)

// reduce returns r of x with each of ys over n elements, in element 0 of a
// register each. It keeps unroll partial sums for each, and consumes n.
func (p precision) reduce(r reduction, x reg.Register, ys []reg.Register, n reg.Register, unroll int) []reg.Register {
	acc := zeros(len(ys) * unroll)
	offset := zero()
	for _, vectors := range []int{unroll, 1} {
		countDown(n, vectors*p.width(), func() {
			for v := range vectors {
				xv := load(atIndex(x, offset, v*vector))
				for i, y := range ys {
					r.step(p, acc[i*unroll+v], xv, atIndex(y, offset, v*vector))
				}
			}
			advance(vectors*vector, offset)
		})
	}
	ifNonzero(n, func() {
		mask, xv, yv := p.tailMask(n), YMM(), YMM()
		p.maskMove(atIndex(x, offset, 0), mask, xv)
		for i, y := range ys {
			p.maskMove(atIndex(y, offset, 0), mask, yv)
			r.step(p, acc[i*unroll+1], xv, yv)
		}
	})
	sums := make([]reg.Register, len(ys))
	for i := range sums {
		sums[i] = p.sum(p.fold(acc[i*unroll : (i+1)*unroll]))
	}
	return sums
}

func (p precision) pair(r reduction) {
	p.function(r.name, "func(x, y *T, n int) T", "is", "",
		"\tfor j := range n { sum += "+r.term+" }")
	sums := p.reduce(r, arg("x"), []reg.Register{arg("y")}, arg("n"), 4)
	VZEROUPPER() // before the store, which is an SSE instruction
	Store(sums[0], ReturnIndex(0))
	RET()
}

func (p precision) rows(r reduction) {
	p.function(r.name+"Rows", "func(dst, x, a *T, rows, n, stride int)", "is", "",
		"\tfor i := range rows { dst[i] = "+r.name+"(x[:n], a[i*stride:][:n]) }")
	dst, x, a := arg("dst"), arg("x"), arg("a")
	rows, n, stride := arg("rows"), arg("n"), scaledArg("stride", p.size)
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

// elementwise sets dst[j] = f(dst[j], x[j]) for j < n. The function f gets
// its operands from fetch, which loads whole vectors or single elements.
func (p precision) elementwise(dst, x, n reg.Register, f func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual) {
	for _, vectors := range []int{4, 1} {
		countDown(n, vectors*p.width(), func() {
			for v := range vectors {
				result := f(func(src reg.Register) reg.VecVirtual { return load(at(src, v*vector)) })
				VMOVUPS(result, at(dst, v*vector))
			}
			advance(vectors*vector, dst, x)
		})
	}
	// Masked stores are slow on AMD processors, so the tail goes by elements.
	countDown(n, 1, func() {
		result := f(func(src reg.Register) reg.VecVirtual { return p.loadOne(at(src, 0)) })
		p.storeOne(result.AsX(), at(dst, 0))
		advance(p.size, dst, x)
	})
}

func (p precision) axpy() {
	p.function("axpy", "func(y *T, alpha T, x *T, n int)", "is", "",
		"\tfor j := range n { y[j] += alpha * x[j] }")
	y, alpha, x := arg("y"), p.splatArg("alpha"), arg("x")
	p.elementwise(y, x, arg("n"), func(fetch func(reg.Register) reg.VecVirtual) reg.VecVirtual {
		sum := fetch(y)
		p.fma(fetch(x), alpha, sum)
		return sum
	})
	finish()
}

func (p precision) addRows() {
	p.function("addRows", "func(y, alpha, a *T, index *int32, rows, n, stride int)", "is", "",
		"\tfor i := range rows { axpy(y[:n], alpha[i], a[index[i]*stride:][:n]) }")
	y, a, n := arg("y"), arg("a"), arg("n")
	alpha, index, rows, stride := arg("alpha"), arg("index"), arg("rows"), scaledArg("stride", p.size)
	// A strip of y stays in registers while the rows pass.
	strip := func(vectors int, fetch func(Mem) reg.VecVirtual) []reg.VecVirtual {
		sums := make([]reg.VecVirtual, vectors)
		for v := range sums {
			sums[v] = fetch(at(y, v*vector))
		}
		i := zero()
		countDown(clone(rows), 1, func() {
			row, factor := GP64(), YMM()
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
	countDown(n, 1, func() {
		p.storeOne(strip(1, p.loadOne)[0].AsX(), at(y, 0))
		advance(p.size, y, a)
	})
	finish()
}

func prefetch() {
	TEXT("prefetchBytes", NOSPLIT, "func(x *byte, n int)")
	Pragma("noescape")
	Doc("prefetchBytes asks for every cache line of x[:n].")
	x, n := arg("x"), arg("n")
	PREFETCHT0(atIndex(x, n, -1))
	countDown(n, group, func() {
		PREFETCHT0(at(x, 0))
		advance(group, x)
	})
	PREFETCHT0(at(x, 0))
	RET()
}

func (p precision) dotRowsTwice() {
	p.function("dotRowsTwice", "func(dst0, dst1, x0, x1, a *T, rows, n, stride int)", "is", "",
		"\tdotRows(dst0, x0, a, rows, n, stride); dotRows(dst1, x1, a, rows, n, stride)")
	dsts := []reg.Register{arg("dst0"), arg("dst1")}
	a, rows, stride := arg("a"), arg("rows"), scaledArg("stride", p.size)
	for _, height := range []int{5, 2, 1} {
		countDown(rows, height, func() {
			xs, ys, n := []reg.Register{arg("x0"), arg("x1")}, newStrided(a, stride, height), arg("n")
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
			ifNonzero(n, func() {
				mask := p.tailMask(n)
				step(func(src Mem) reg.VecVirtual {
					v := YMM()
					p.maskMove(src, mask, v)
					return v
				})
			})
			for i, sum := range sums {
				p.storeOne(p.sum(sum), at(dsts[i%2], i/2*p.size))
			}
			advance(height*p.size, dsts...)
			skipRows(a, stride, height)
		})
	}
	finish()
}
