package codefile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/localcode/localcode/internal/tempfile"
	"github.com/localcode/localcode/kernel"
)

// spool holds an array on disk until its length, which comes first, is known.
type spool struct {
	*bufio.Writer
	file *tempfile.File
	row  []byte // room for one row's part
}

// csr writes a compressed sparse row matrix as scipy.sparse.save_npz does.
type csr[T kernel.Float] struct {
	dst                   io.Writer
	anchors               int
	entries               int64
	data, indices, indptr spool
}

func newCSR[T kernel.Float](dst io.Writer, dir string, anchors int) (*csr[T], error) {
	c := &csr[T]{dst: dst, anchors: anchors}
	for _, s := range c.spools() {
		f, err := tempfile.New(dir)
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		*s = spool{Writer: bufio.NewWriterSize(f, bufferSize), file: f}
	}
	return c, c.write(nil, "") // the first row starts at 0
}

func (c *csr[T]) spools() []*spool { return []*spool{&c.data, &c.indices, &c.indptr} }

func (c *csr[T]) write(row []entry[T], _ string) error {
	c.entries += int64(len(row))
	for _, e := range row {
		c.data.row = appendFloat(c.data.row, e.weight)
		c.indices.row = binary.LittleEndian.AppendUint32(c.indices.row, uint32(e.anchor))
	}
	c.indptr.row = binary.LittleEndian.AppendUint64(c.indptr.row, uint64(c.entries))
	for _, s := range c.spools() {
		if _, err := s.Write(s.row); err != nil {
			return err
		}
		s.row = s.row[:0]
	}
	return nil
}

func (c *csr[T]) finish(rows int64) error {
	for _, s := range c.spools() {
		if err := s.Flush(); err != nil {
			return err
		}
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
	}
	shape := binary.LittleEndian.AppendUint64(nil, uint64(rows))
	shape = binary.LittleEndian.AppendUint64(shape, uint64(c.anchors))
	vector := func(n int64) string { return fmt.Sprintf("%d,", n) }

	z := zip.NewWriter(c.dst)
	for _, m := range []struct {
		key, descr, shape string
		elements          io.Reader
	}{
		{"format", "|S3", "", bytes.NewBufferString("csr")},
		{"shape", "<i8", vector(2), bytes.NewBuffer(shape)},
		{"data", descrOf[T](), vector(c.entries), c.data.file},
		{"indices", "<i4", vector(c.entries), c.indices.file},
		{"indptr", "<i8", vector(rows + 1), c.indptr.file},
	} {
		// Weights hardly compress.
		epoch := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // zip's, so that the same codes give the same file
		w, err := z.CreateHeader(&zip.FileHeader{Name: m.key + ".npy", Method: zip.Store, Modified: epoch})
		if err != nil {
			return err
		}
		if _, err := io.Copy(w, io.MultiReader(bytes.NewReader(npyHeader(m.descr, m.shape)), m.elements)); err != nil {
			return err
		}
	}
	return z.Close()
}

func (c *csr[T]) Close() (err error) {
	for _, s := range c.spools() {
		if s.file != nil {
			err = errors.Join(err, s.file.Close())
		}
	}
	return err
}
