package modelfile

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/localcode/localcode/blas"
	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/fp"
	"github.com/localcode/localcode/kernel"
)

// A fieldWriter builds the body of a model file.
type fieldWriter[T kernel.Float] struct{ body []byte }

func (w *fieldWriter[T]) int(n int) { w.body = byteOrder.AppendUint32(w.body, uint32(n)) }
func (w *fieldWriter[T]) float(v float64) {
	w.body = byteOrder.AppendUint64(w.body, math.Float64bits(v))
}

func (w *fieldWriter[T]) bool(b bool) {
	if b {
		w.int(1)
	} else {
		w.int(0)
	}
}

func (w *fieldWriter[T]) string(s string) {
	w.int(len(s))
	w.body = append(w.body, s...)
}

func (w *fieldWriter[T]) strings(list []string) {
	w.int(len(list))
	for _, s := range list {
		w.string(s)
	}
}

func (w *fieldWriter[T]) matrix(m blas.Matrix[T]) {
	w.int(m.Rows)
	w.int(m.Cols)
	for i := range m.Rows {
		w.body, _ = binary.Append(w.body, byteOrder, m.Row(i)) // floats have a fixed size
	}
}

// A fieldReader takes a body apart. After the first fault it returns zeros.
// No count is believed unless the body has the bytes for it.
type fieldReader[T kernel.Float] struct {
	body []byte
	bits int // of a value in a matrix
	err  error

	coders []storedCoder[T]
}

// require records a fault unless ok.
func (r *fieldReader[T]) require(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.err, r.body = fmt.Errorf("%w: %s", ErrCorrupt, fault), nil
	}
	return r.err == nil
}

// holds reports whether there are bytes left for n items of a size.
func (r *fieldReader[T]) holds(n, size int) bool {
	return r.require(size == 0 || n <= len(r.body)/size, "a field runs past its end")
}

func (r *fieldReader[T]) take(n int) []byte {
	field := r.body[:n]
	r.body = r.body[n:]
	return field
}

func (r *fieldReader[T]) int() int {
	if !r.holds(1, 4) {
		return 0
	}
	n := byteOrder.Uint32(r.take(4))
	if !r.require(n <= math.MaxInt32, "a count is too large") {
		return 0
	}
	return int(n)
}

// count reads the length of a list whose items take at least size bytes.
func (r *fieldReader[T]) count(size int) int {
	if n := r.int(); r.holds(n, size) {
		return n
	}
	return 0
}

func (r *fieldReader[T]) float() float64 {
	if !r.holds(1, 8) {
		return 0
	}
	return math.Float64frombits(byteOrder.Uint64(r.take(8)))
}

func (r *fieldReader[T]) bool() bool {
	n := r.int()
	return r.require(n <= 1, "a flag is neither 0 nor 1") && n == 1
}

func (r *fieldReader[T]) string() string { return string(r.take(r.count(1))) }

// strings returns nil for an empty list.
func (r *fieldReader[T]) strings(most int) []string {
	n := r.count(4)
	if !r.require(n <= most, "a list of names or labels is past its limit") || n == 0 {
		return nil
	}
	list := make([]string, n)
	for i := range list {
		list[i] = r.string()
	}
	return list
}

func (r *fieldReader[T]) matrix() blas.Matrix[T] {
	rows, cols := r.int(), r.int()
	if !r.require((rows == 0) == (cols == 0), "a matrix has one empty side") ||
		!r.holds(cols, r.bits/8) || !r.holds(rows, cols*(r.bits/8)) {
		return blas.Matrix[T]{}
	}
	m := blas.NewMatrix[T](rows, cols)
	for i := range m.Data {
		var v float64
		if r.bits == 32 {
			v = float64(math.Float32frombits(byteOrder.Uint32(r.take(4))))
		} else {
			v = r.float()
		}
		if !(math.Abs(v) <= fp.Huge[T]()) {
			if r.require(math.Abs(v) <= math.MaxFloat64, "a value is not finite") {
				r.err = fmt.Errorf("the model's values are %w for float32; load it as float64", check.ErrRange)
				r.body = nil
			}
			return blas.Matrix[T]{}
		}
		m.Data[i] = T(v)
	}
	return m
}
