package datafile

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/localcode/localcode/internal/datafile/tempfile"
)

const (
	bufferSize   = 64 << 10
	maxInflation = 1032 // the best ratio that deflate can reach
	unknown      = -1   // a size or a count that nothing states
)

// opener opens the inputs of one Reader, and closes them together.
type opener struct {
	ctx     context.Context
	stdin   io.Reader
	closers []io.Closer
}

// input is the content of a file, decompressed.
type input struct {
	*bufio.Reader
	name   string
	size   int64 // of the content, or unknown
	most   int64 // bound on size, or unknown
	direct bool  // the content is meter.file itself
	meter  *meter
	source *meter // of the file as given; meter moves on to any scratch copy
	opener *opener
}

// meter counts the bytes taken from a stream or a file.
type meter struct {
	ctx    context.Context
	stream io.Reader
	file   io.ReaderAt
	done   atomic.Int64
	total  int64
}

func (m *meter) Read(p []byte) (int, error) {
	return m.count(m.stream.Read(p))
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.file.ReadAt(p, offset))
}

func (m *meter) count(n int, err error) (int, error) {
	m.done.Add(int64(n))
	if m.ctx.Err() != nil {
		return 0, m.ctx.Err()
	}
	return n, err
}

// size returns the bytes that are known to be there.
func (m *meter) size() int64 { return max(m.done.Load(), m.total) }

// open opens the file at path, or standard input for "-".
func (o *opener) open(path string) (*input, error) {
	m := &meter{ctx: o.ctx, stream: o.stdin, total: unknown}
	if path == "-" {
		if o.stdin == nil {
			return nil, errors.New("standard input is not available")
		}
		return o.decompress("stdin", m)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	o.closers = append(o.closers, f)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s: is a directory; name a file in it", path)
	}
	m.stream = f
	if info.Mode().IsRegular() {
		m.file, m.total = f, info.Size()
	}
	return o.decompress(path, m)
}

func (o *opener) decompress(name string, m *meter) (*input, error) {
	in := &input{
		Reader: bufio.NewReaderSize(m, bufferSize),
		name:   name, size: m.total, most: m.total, direct: m.file != nil, meter: m, source: m, opener: o,
	}
	if in.startsWith("\x1f\x8b\x08") {
		z, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, inFile(name, err)
		}
		in.Reader, in.size, in.direct = bufio.NewReaderSize(z, bufferSize), unknown, false
		if in.most != unknown {
			in.most *= maxInflation
		}
	}
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, inFile(name, errNoRows)
	} else if err != nil {
		return nil, inFile(name, err)
	}
	return in, nil
}

func (o *opener) close() error {
	var err error
	for _, c := range slices.Backward(o.closers) {
		err = errors.Join(err, c.Close())
	}
	o.closers = nil
	return err
}

// startsWith reports whether the unread content starts with signature.
func (in *input) startsWith(signature string) bool {
	head, _ := in.Peek(len(signature)) // the next read meets the error again
	return string(head) == signature
}

// rest gives random access to the unread content, which starts at offset. It
// ends the use of in as a stream, of which it copies at most enough bytes. If
// firstPass is not nil it reads the content on the way, so that a bad stream is
// refused before it has filled the disk.
func (in *input) rest(offset, enough int64, firstPass func(io.Reader) error) (*io.SectionReader, error) {
	if firstPass == nil {
		firstPass = func(io.Reader) error { return nil }
	}
	if in.direct {
		err := firstPass(in)
		in.meter.done.Store(offset)
		return io.NewSectionReader(in.meter, offset, in.size-offset), err
	}
	f, err := tempfile.New("")
	if err != nil {
		return nil, inFile(in.name, err)
	}
	in.opener.closers = append(in.opener.closers, f)
	if err := firstPass(io.TeeReader(in, f)); err != nil {
		return nil, err
	}
	if _, err := io.Copy(f, io.LimitReader(in, enough)); err != nil {
		return nil, inFile(in.name, err)
	}
	n, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	in.meter = &meter{ctx: in.opener.ctx, file: f, total: n}
	return io.NewSectionReader(in.meter, 0, n), nil
}
