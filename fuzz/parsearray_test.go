package fuzz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/localcode/localcode/testkit"
)

func npyBytes[E int8 | uint8 | uint16 | int32 | int64 | float32 | float64](descr, fortran, shape string, elements ...E) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	return testkit.Must(binary.Append(append(file, header...), binary.LittleEndian, elements))
}

// npzBytes stores the members without checksums, so that changed ones are still read.
func npzBytes(x, y []byte) []byte {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for i, member := range [][]byte{x, y} {
		if size := uint64(len(member)); size > 0 {
			w := testkit.Must(z.CreateRaw(&zip.FileHeader{Name: "Xy"[i:i+1] + ".npy", CompressedSize64: size, UncompressedSize64: size}))
			testkit.Must(w.Write(member))
		}
	}
	_ = z.Close() // a Buffer takes everything
	return b.Bytes()
}

// FuzzArray reads npy, npz, IDX, fvecs and bvecs, as rows and as labels. With
// zipped, the two inputs become the members of one npz.
func FuzzArray(f *testing.F) {
	plain := npyBytes[float32]("<f4", "False", "2, 2", 1, 2, 3, 4)
	words := npyBytes[int32]("<U2", "False", "2,", '猫', 0, 'o', 'x')
	for _, seed := range []struct {
		file, labels []byte
		format       readMode
	}{
		{file: plain},
		{file: plain, labels: words},
		{file: plain, labels: npzBytes(nil, npyBytes[int64]("<i8", "False", "2, 1", -1, 1))},
		{file: npzBytes(plain, words)},
		{file: gzipBytes(plain), labels: gzipBytes(npyBytes[uint8]("|S1", "False", "2,", 'a', 'b'))},
		{file: npyBytes[float64]("<f8", "True", "2, 1, 3", 1, 2, 3, 4, 5, 6)},
		{file: npyBytes[uint16](">f2", "False", "1, 2", 0x3c, 0x100)},
		{file: npyBytes[int8]("|i1", "True", "2L, 2L, 2L", 1, -2, 3, 4, 5, 6, 7, 8)},
		{file: []byte("\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x02abcd"), labels: []byte("\x00\x00\x08\x01\x00\x00\x00\x02\x07\x03")},
		{file: []byte("\x02\x00\x00\x00\x00\x00\x80\x3f\x00\x00\x00\x40"), format: 1},
		{file: []byte("\x02\x00\x00\x00ab\x02\x00\x00\x00cd"), format: 2},

		// Headers that promise what does not follow.
		{file: npyBytes[float64]("<f8", "False", "1000000000000, 128")},
		{file: npyBytes[float64]("<f8", "False", "1, 1048576")},
		{file: npyBytes[float64]("<f8", "True", "1, 1024, 1024")},
		{file: npyBytes[uint8]("|u1", "False", "50000, 2", 1, 2)},
		{file: []byte("\x00\x00\x0e\x02\xff\xff\xff\xff\x00\x10\x00\x00")},
		{file: []byte("\x00\x00\x10\x00"), format: 1},
	} {
		for _, mode := range []readMode{0, readPiped, readGzipped | readColumn, readForModel} {
			f.Add(seed.file, seed.labels, uint16(mode|seed.format*readFormat), false)
		}
		f.Add(seed.file, seed.labels, uint16(0), true)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file, labels []byte, mode uint16, zipped bool) {
		c := parseCase{file, labels, readMode(mode), readMode(mode).options("", "fvecs", "bvecs", "npy", "npz", "idx")}
		content := c.content()
		if zipped {
			c.file, c.labels = npzBytes(file, labels), nil
		}
		perByte := perArrayByte
		if c.opt.Format == "" || len(c.labels) > 0 {
			perByte = perTextByte // what has no signature is read as text
		}
		c.check(t, dir, perByte*content)
	})
}
