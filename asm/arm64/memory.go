package main

import "math"

// Sizes in bytes. A group is one element from each lane, so it must agree with simd.Lanes.
const (
	vectorBytes = 16
	group       = 4 * vectorBytes
	cacheLine   = 64
)

// moves holds the instruction that loads or stores the first bytes of a vector.
// A load clears the rest.
var moves = map[int]string{4: "FMOVS", 8: "FMOVD", vectorBytes: "FMOVQ"}

// vectorsFor returns the number of vectors that hold a span.
func vectorsFor(bytes int) int { return max(1, bytes/vectorBytes) }

// load reads a span, whose bytes are a power of two, into new vectors.
func load(src register, offset, bytes int) []vector {
	span := several(vectorsFor(bytes), newVector)
	loadInto(span, src, offset, bytes)
	return span
}

func loadInto(span []vector, src register, offset, bytes int) {
	if len(span) == 1 {
		emit("%s %d(%v), F%d", moves[bytes], offset, src, span[0])
	}
	for i := 0; i+1 < len(span); i += 2 {
		emit("FLDPQ %d(%v), (F%d, F%d)", offset+i*vectorBytes, src, span[i], span[i+1])
	}
}

// store writes a span.
func store(dst register, offset, bytes int, span ...vector) {
	if len(span) == 1 {
		emit("%s F%d, %d(%v)", moves[bytes], span[0], offset, dst)
	}
	for i := 0; i+1 < len(span); i += 2 {
		emit("FSTPQ (F%d, F%d), %d(%v)", span[i], span[i+1], offset+i*vectorBytes, dst)
	}
}

// zeros returns a span of zeros.
func zeros(bytes int) []vector {
	return several(vectorsFor(bytes), func() vector {
		v := newVector()
		emit("VMOVI $0, V%d.B16", v)
		return v
	})
}

// nextSplat reads an element into all of a new vector, and moves src past it.
func (p precision) nextSplat(src register) vector {
	v := newVector()
	emit("VLD1R.P %d(%v), [%s]", p.size, src, p.all(v))
	return v
}

// splatBits returns a vector with the bits of r in every element.
func (p precision) splatBits(r register) vector {
	v := newVector()
	emit("VDUP %v, %s", r, p.all(v))
	return v
}

// splat returns a vector with a float, an argument or a constant, in every element.
func (p precision) splat(operand string) vector {
	v := newVector()
	emit("%s %s, F%d", moves[p.size], operand, v)
	emit("VDUP %s, %s", p.element(v, 0), p.all(v))
	return v
}

// splatValue returns a vector with x in every element.
func (p precision) splatValue(x float64) (v vector) {
	bits := int64(math.Float64bits(x))
	if p == single {
		bits = int64(math.Float32bits(float32(x)))
	}
	v = newVector()
	scope(func() { emit("VDUP %v, %s", constant(bits), p.all(v)) })
	return v
}

// splatAt reads an element into all of a new vector.
func (p precision) splatAt(src register) vector {
	v := newVector()
	emit("VLD1R (%v), [%s]", src, p.all(v))
	return v
}

func loadVector(src register, offset int) vector { return load(src, offset, vectorBytes)[0] }
