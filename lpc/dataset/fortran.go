package dataset

import (
	"bytes"
	"io"
)

const transposeBytes = 4 << 20

// transposer reads an array stored in Fortran order as if it were in C order,
// a block of rows at a time.
type transposer struct {
	file    io.ReaderAt
	size    int   // of an element
	stored  []int // for each column in C order, its place in the file
	row     int64 // the first of the next block
	rows    int64
	block   []byte
	column  []byte
	pending bytes.Reader // what is unread of block
}

func newTransposer(in *input, offset int64, size, width int, shape []int64) (*transposer, error) {
	rows, rowSize := shape[0], int64(width*size)
	file, err := in.rest(offset, rows*rowSize+1) // one more byte shows any excess
	if err != nil {
		return nil, err
	}
	if file.Size() < rows*rowSize {
		return nil, inFile(in.name, errTruncated)
	} else if file.Size() > rows*rowSize {
		return nil, inFile(in.name, errTrailing)
	}
	stored := []int{0}
	for _, n := range shape[1:] {
		if n == 1 {
			continue
		}
		stride := len(stored)
		next := make([]int, 0, stride*int(n))
		for _, place := range stored {
			for i := range int(n) {
				next = append(next, place+i*stride)
			}
		}
		stored = next
	}
	height := min(rows, transposeBytes/rowSize+1)
	return &transposer{
		file: file, size: size, stored: stored, rows: rows,
		block: make([]byte, height*rowSize), column: make([]byte, int(height)*size),
	}, nil
}

func (t *transposer) Read(p []byte) (int, error) {
	if t.pending.Len() == 0 && t.row < t.rows {
		height := int(min(t.rows-t.row, int64(len(t.column)/t.size)))
		column, width := t.column[:height*t.size], len(t.stored)
		for j, place := range t.stored {
			if n, err := t.file.ReadAt(column, (int64(place)*t.rows+t.row)*int64(t.size)); n < len(column) {
				return 0, truncation(err)
			}
			for i := range height {
				copy(t.block[(i*width+j)*t.size:], column[i*t.size:][:t.size])
			}
		}
		t.row += int64(height)
		t.pending.Reset(t.block[:len(column)*width])
	}
	return t.pending.Read(p)
}
