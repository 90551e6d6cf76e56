package dataset

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A dtype is the type of an array's elements.
type dtype struct {
	kind      byte // as in NumPy: 'f', 'i', 'u', 'S' for bytes or 'U' for UTF-32
	size      int  // in bytes
	bigEndian bool
}

func (t dtype) numeric() bool { return t.kind != 'S' && t.kind != 'U' }

// toLittleEndian puts the elements in b in the order that the other methods expect.
func (t dtype) toLittleEndian(b []byte) {
	unit := t.size
	if t.kind == 'U' {
		unit = 4
	}
	if t.bigEndian && unit > 1 && t.kind != 'S' {
		for word := range slices.Chunk(b, unit) {
			slices.Reverse(word)
		}
	}
}

// decode fills dst from the numbers in b. The common types have their own loops.
func (t dtype) decode(dst []float64, b []byte) {
	switch {
	case t.kind == 'u' && t.size == 1:
		for i, v := range b[:len(dst)] {
			dst[i] = float64(v)
		}
	case t.kind == 'f' && t.size == 4:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(b[4*i:])))
		}
	case t.kind == 'f' && t.size == 8:
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i:]))
		}
	case t.kind == 'f':
		for i := range dst {
			dst[i] = float16(binary.LittleEndian.Uint16(b[2*i:]))
		}
	case t.kind == 'i':
		for i := range dst {
			dst[i] = float64(t.signed(b[t.size*i:]))
		}
	default:
		for i := range dst {
			dst[i] = float64(t.unsigned(b[t.size*i:]))
		}
	}
}

func (t dtype) unsigned(b []byte) (v uint64) {
	for i, digit := range b[:t.size] {
		v |= uint64(digit) << (8 * i)
	}
	return v
}

func (t dtype) signed(b []byte) int64 {
	spare := 64 - 8*t.size
	return int64(t.unsigned(b)<<spare) >> spare
}

// float16 returns the value of an IEEE 754 half-precision number. It moves the fields to their
// places in a float32, and then makes up for the difference in the exponent's bias.
func float16(bits uint16) float64 {
	wide := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // infinite or NaN
		wide |= 0x7f800000
	}
	return float64(math.Float32frombits(wide)) * 0x1p112
}

// format returns one element as a label. A whole number has no decimal point, whatever its type.
func (t dtype) format(b []byte) string {
	switch t.kind {
	case 'i':
		return strconv.FormatInt(t.signed(b), 10)
	case 'u':
		return strconv.FormatUint(t.unsigned(b), 10)
	case 'S':
		return strings.TrimRight(string(b), "\x00")
	case 'U':
		var text []byte
		for word := range slices.Chunk(b, 4) {
			r := rune(binary.LittleEndian.Uint32(word))
			if !utf8.ValidRune(r) {
				return string(append(text, 0xff)) // not UTF-8 either
			}
			text = utf8.AppendRune(text, r)
		}
		return strings.TrimRight(string(text), "\x00")
	}
	var v [1]float64
	t.decode(v[:], b)
	switch {
	case math.IsNaN(v[0]):
		return ""
	case v[0] == 0:
		return "0" // also for −0
	}
	return strconv.FormatFloat(v[0], 'f', -1, max(32, 8*t.size))
}
