package codefile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/localcode/localcode/kernel"
)

// npyHeader returns the header of a version 1 npy file. Its length does not
// depend on the shape, so it can be written again once the rows are counted.
func npyHeader(descr, shape string) []byte {
	const (
		start  = "\x93NUMPY\x01\x00"
		length = 128 - len(start) - 2 // NumPy aligns the elements to 64 bytes
	)
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	header := binary.LittleEndian.AppendUint16([]byte(start), uint16(length))
	return fmt.Appendf(header, "%-*s\n", length-1, dict)
}

// descrOf returns NumPy's name for T.
func descrOf[T kernel.Float]() string { return fmt.Sprintf("<f%d", kernel.Bits[T]()/8) }

// appendFloat appends the little-endian bytes of v.
func appendFloat[T kernel.Float](b []byte, v T) []byte {
	if kernel.Bits[T]() == 32 {
		return binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(b, math.Float64bits(float64(v)))
}

// dense writes an npy array with a column for each anchor.
type dense[T kernel.Float] struct {
	dst     io.WriteSeeker
	out     *bufio.Writer
	anchors int
	row     []byte
}

func newDense[T kernel.Float](dst io.WriteSeeker, anchors int) *dense[T] {
	d := &dense[T]{dst, bufio.NewWriterSize(dst, bufferSize), anchors, make([]byte, anchors*(kernel.Bits[T]()/8))}
	// Blank until finish, so that an unfinished file cannot pass for an array.
	_, _ = d.out.Write(make([]byte, len(npyHeader("", "")))) // it fits in the buffer
	return d
}

func (d *dense[T]) write(row []entry[T], _ string) error {
	clear(d.row)
	for _, e := range row {
		appendFloat(d.row[:int(e.anchor)*(kernel.Bits[T]()/8)], e.weight) // in place
	}
	_, err := d.out.Write(d.row)
	return err
}

func (d *dense[T]) finish(rows int64) error {
	if err := d.out.Flush(); err != nil {
		return err
	}
	if _, err := d.dst.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := d.dst.Write(npyHeader(descrOf[T](), fmt.Sprintf("%d, %d", rows, d.anchors)))
	return err
}
