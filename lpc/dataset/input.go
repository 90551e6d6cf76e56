package dataset

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/localcode/localcode/internal/tempfile"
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
	ctx         context.Context
	stream      io.Reader
	file        io.ReaderAt
	done, total int64
	progress    func(done, total int64) // or nil
	beforeWait  func() error            // or nil; is called before each read of the stream
}

func (m *meter) Read(p []byte) (int, error) {
	if m.beforeWait != nil {
		if err := m.beforeWait(); err != nil {
			return 0, err
		}
	}
	return m.count(m.stream.Read(p))
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	return m.count(m.file.ReadAt(p, offset))
}

func (m *meter) count(n int, err error) (int, error) {
	m.done += int64(n)
	if m.ctx.Err() != nil {
		return 0, m.ctx.Err()
	}
	if m.progress != nil && m.total == unknown {
		m.progress(m.done, unknown)
	} else if m.progress != nil {
		m.progress(min(m.done, m.total), m.total) // the directory of an npz is read twice
	}
	return n, err
}

// size returns the bytes that are known to be there.
func (m *meter) size() int64 { return max(m.done, m.total) }

// A bounded is bzip2, held to the ratio that bounds deflate. Its own is in the millions.
type bounded struct {
	io.Reader
	source *meter
	done   int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.done > 1<<30+maxInflation*b.source.done {
		return 0, fmt.Errorf("the file inflates past the limit of 1 GiB and %d times its size; if it is real, decompress it first", maxInflation)
	}
	n, err := b.Reader.Read(p)
	b.done += int64(n)
	return n, err
}

// open opens the file at path, or standard input for "-", unless it is given the content.
func (o *opener) open(path string, content io.Reader, progress func(done, total int64)) (*input, error) {
	m := &meter{ctx: o.ctx, stream: o.stdin, total: unknown, progress: progress}
	if content != nil {
		m.stream = content
		return o.decompress(path, m)
	}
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
	} else if in.startsWith("BZh") {
		if head, _ := in.Peek(10); len(head) == 10 && (string(head[4:]) == "1AY&SY" || string(head[4:]) == "\x17rE8P\x90") {
			z := &bounded{Reader: bzip2.NewReader(in.Reader), source: m}
			in.Reader, in.size, in.most, in.direct = bufio.NewReaderSize(z, bufferSize), unknown, unknown, false
		}
	}
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, inFile(name, ErrNoRows)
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

// startsWith reports whether the unread content starts with signature. It waits for no
// more of a pipe than it must.
func (in *input) startsWith(signature string) bool {
	for n := 1; n <= len(signature); n++ {
		if head, _ := in.Peek(n); string(head) != signature[:n] { // the next read meets any error again
			return false
		}
	}
	return true
}

// rest gives random access to the unread content, which starts at offset. It
// ends the use of in as a stream, of which it copies at most enough bytes.
func (in *input) rest(offset, enough int64) (*io.SectionReader, error) {
	if in.direct {
		in.meter.done = offset
		return io.NewSectionReader(in.meter, offset, in.size-offset), nil
	}
	return in.spool(func(f io.Writer) error {
		if _, err := io.Copy(f, io.LimitReader(in, enough)); err != nil {
			return inFile(in.name, err)
		}
		return nil
	})
}

// again returns the text once more, after a first pass over its lines. That pass can
// refuse a bad stream before it has filled the disk.
func (in *input) again(text *lines, firstPass func() error) (*io.SectionReader, error) {
	if in.direct {
		if err := firstPass(); err != nil {
			return nil, err
		}
		return in.rest(0, in.size)
	}
	return in.spool(func(f io.Writer) error {
		text.copy = bufio.NewWriterSize(f, bufferSize)
		return cmp.Or(firstPass(), text.copy.Flush())
	})
}

// spool returns a scratch file with the given content.
func (in *input) spool(fill func(io.Writer) error) (*io.SectionReader, error) {
	f, err := tempfile.New("")
	if err != nil {
		return nil, inFile(in.name, err)
	}
	in.opener.closers = append(in.opener.closers, f)
	if err := fill(f); err != nil {
		return nil, err
	}
	n, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	in.meter = &meter{ctx: in.opener.ctx, file: f, total: n}
	if in.source != nil {
		in.meter.progress = in.source.progress
	}
	return io.NewSectionReader(in.meter, 0, n), nil
}
