package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transposeWithin transposes the square that v holds in each 16-byte block.
func transposeWithin(v []reg.VecVirtual) []reg.VecVirtual {
	pairs := func(a, b reg.VecVirtual) []reg.VecVirtual {
		return []reg.VecVirtual{result(VUNPCKLPD, a, b), result(VUNPCKHPD, a, b)}
	}
	if len(v) == 2 {
		return pairs(v[0], v[1])
	}
	low0, high0 := result(VUNPCKLPS, v[0], v[1]), result(VUNPCKHPS, v[0], v[1])
	low1, high1 := result(VUNPCKLPS, v[2], v[3]), result(VUNPCKHPS, v[2], v[3])
	return append(pairs(low0, low1), pairs(high0, high1)...)
}

// transposeBlocks transposes the square of 16-byte blocks that v holds.
func transposeBlocks(v []reg.VecVirtual) []reg.VecVirtual {
	// deal returns the even blocks of a and b, and the odd ones.
	deal := func(a, b reg.VecVirtual) (even, odd reg.VecVirtual) {
		even, odd = vec(), vec()
		if wide() {
			VSHUFF32X4(U8(0x88), b, a, even)
			VSHUFF32X4(U8(0xdd), b, a, odd)
		} else {
			VPERM2F128(U8(0x20), b, a, even)
			VPERM2F128(U8(0x31), b, a, odd)
		}
		return even, odd
	}
	for n := len(v); n > 1; n /= 2 {
		next := make([]reg.VecVirtual, len(v))
		for i := range len(v) / 2 {
			next[i], next[len(v)/2+i] = deal(v[2*i], v[2*i+1])
		}
		v = next
	}
	return v
}

// columnsOf returns the columns of the square whose rows nextRow yields.
func (p precision) columnsOf(nextRow func() reg.VecVirtual) []reg.VecVirtual {
	side := 16 / p.size
	strips := make([][]reg.VecVirtual, side)
	for range vector / 16 {
		rows := make([]reg.VecVirtual, side)
		for i := range rows {
			rows[i] = nextRow()
		}
		for j, v := range transposeWithin(rows) {
			strips[j] = append(strips[j], v)
		}
	}
	columns := make([]reg.VecVirtual, p.width())
	for j, strip := range strips {
		for block, v := range transposeBlocks(strip) {
			columns[block*side+j] = v
		}
	}
	return columns
}

// A band is up to a vector's width of consecutive rows. Reading beyond its last
// row gives that row again.
type band struct{ first, last, stride reg.Register }

// nextRow returns the row at next, or the last, and moves next on.
func (b band) nextRow(next reg.Register) reg.Register {
	row := clone(next)
	CMPQ(row, b.last)
	CMOVQHI(b.last, row)
	ADDQ(b.stride, next)
	return row
}

// eachSquare passes on the columns of the band, a square at a time, and the
// number of them that exist. Unless origin is nil, it subtracts that from each row.
func (p precision) eachSquare(b band, cols, origin reg.Register, use func(columns []reg.VecVirtual, n reg.Register)) {
	top := clone(b.first)
	b.last = clone(b.last)
	repeat(cols, p.width(), func() {
		part, next := p.first(atMost(p.width(), cols)), clone(top)
		var shift reg.VecVirtual
		if origin != nil {
			shift = part.load(at(origin, 0))
			advance(vector, origin)
		}
		use(p.columnsOf(func() reg.VecVirtual {
			v := part.load(at(b.nextRow(next), 0))
			if origin != nil {
				p.sub(shift, v, v)
			}
			return v
		}), cols)
		advance(vector, top, b.last)
	})
}

// rowsArg returns the band that begins the kernel's argument a, of so many rows.
func (p precision) rowsArg() band {
	b := band{first: arg("a"), last: arg("rows"), stride: scaledArg("stride", p.size)}
	DECQ(b.last)
	IMULQ(b.stride, b.last)
	ADDQ(b.first, b.last)
	return b
}

func (p precision) packPanel() {
	p.function("packPanel", "func(panel, a, origin *T, rows, lenOrigin, stride int)",
		"is, for positive sizes,", "",
		"\tfor k := range lenOrigin { for l := range lanes { panel[k][l] = a[min(l, rows-1)*stride+k] - origin[k] } }")
	b, half := p.rowsArg(), arg("panel")
	repeat(constant(2), 1, func() {
		panel := clone(half)
		p.eachSquare(b, arg("lenOrigin"), arg("origin"), func(columns []reg.VecVirtual, n reg.Register) {
			firstOf(n, len(columns), func(k int) { VMOVUPS(columns[k], at(panel, k*group)) })
			advance(len(columns)*group, panel)
		})
		skipRows(b.first, b.stride, p.width())
		advance(vector, half)
	})
	finish()
}

func (p precision) transpose() {
	p.function("transpose", "func(dst, a *T, rows, cols, dstStride, stride int)",
		"is, for positive sizes,", "",
		"\tfor i := range rows { for j := range cols { dst[j*dstStride+i] = a[i*stride+j] } }")
	b, dstStride := p.rowsArg(), scaledArg("dstStride", p.size)
	copyBand := func(dst reg.Register, store func(reg.VecVirtual, Mem)) {
		p.eachSquare(b, arg("cols"), nil, func(columns []reg.VecVirtual, n reg.Register) {
			firstOf(n, len(columns), func(j int) {
				store(columns[j], at(dst, 0))
				ADDQ(dstStride, dst)
			})
		})
	}
	rows := arg("rows")
	ifLess(rows, p.width(), func() { copyBand(arg("dst"), p.first(rows).store) }, func() {
		dst := arg("dst")
		repeat(rows, p.width(), func() {
			// The last band overlaps the one before, which spares it masked stores.
			back := atMost(p.width(), rows)
			SUBQ(U32(p.width()), back)
			LEAQ(Mem{Base: dst, Index: back, Scale: uint8(p.size)}, dst)
			IMULQ(b.stride, back)
			ADDQ(back, b.first)

			copyBand(clone(dst), func(v reg.VecVirtual, m Mem) { VMOVUPS(v, m) })
			skipRows(b.first, b.stride, p.width())
			advance(vector, dst)
		})
	})
	finish()
}
