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
	"math"
	"os"
	"slices"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/internal/tempfile"
)

const (
	bufferSize   = 64 << 10
	maxInflation = 1032 // the best ratio that deflate can reach
	unknown      = -1   // a size or a count that nothing states
)

// An opener opens the inputs of one Reader, and closes them together.
type opener struct {
	ctx     context.Context
	stdin   io.Reader
	closers []io.Closer
}

// An input is the content of a file, decompressed.
type input struct {
	*bufio.Reader
	name     string
	size     int64        // of the content, or unknown
	maxSize  int64        // bound on size, or unknown
	seekable bool         // the content is a plain file, which allows random access
	raw      *byteCounter // of the file as given
	opener   *opener
}

// A byteCounter counts the bytes taken from a stream or a file.
type byteCounter struct {
	ctx         context.Context
	stream      io.Reader
	file        io.ReaderAt
	done, total int64
	progress    func(done, total int64) // or nil
	beforeWait  func() error            // or nil; is called before each read of the stream
}

func (c *byteCounter) Read(p []byte) (int, error) {
	if c.beforeWait != nil {
		if err := c.beforeWait(); err != nil {
			return 0, err
		}
	}
	return c.count(c.stream.Read(p))
}

func (c *byteCounter) ReadAt(p []byte, offset int64) (int, error) {
	return c.count(c.file.ReadAt(p, offset))
}

func (c *byteCounter) count(n int, err error) (int, error) {
	c.done += int64(n)
	if c.ctx.Err() != nil {
		return 0, c.ctx.Err()
	}
	if c.progress != nil && c.total == unknown {
		c.progress(c.done, unknown)
	} else if c.progress != nil {
		c.progress(min(c.done, c.total), c.total) // the directory of an npz is read twice
	}
	return n, err
}

// size returns the bytes that are known to be there.
func (c *byteCounter) size() int64 { return max(c.done, c.total) }

// An inflationLimiter holds bzip2 to the ratio that bounds deflate. Its own is in the millions.
type inflationLimiter struct {
	io.Reader
	raw  *byteCounter
	done int64
}

func (b *inflationLimiter) Read(p []byte) (int, error) {
	if b.done > 1<<30+maxInflation*b.raw.done {
		return 0, fmt.Errorf("the file inflates past the limit of 1 GiB and %d times its size; "+
			"if it is real, decompress it first", maxInflation)
	}
	n, err := b.Reader.Read(p)
	b.done += int64(n)
	return n, err
}

// open opens the file at path, or standard input for "-", unless it is given the content.
func (o *opener) open(path string, content io.Reader, progress func(done, total int64)) (*input, error) {
	c := &byteCounter{ctx: o.ctx, stream: o.stdin, total: unknown, progress: progress}
	switch {
	case content != nil:
		c.stream = content
		return o.decompress(path, c)
	case path == "-" && o.stdin == nil:
		return nil, errors.New("standard input is not available")
	case path == "-":
		return o.decompress("stdin", c)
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
	c.stream = f
	if info.Mode().IsRegular() {
		c.file, c.total = f, info.Size()
	}
	return o.decompress(path, c)
}

func (o *opener) decompress(name string, c *byteCounter) (*input, error) {
	in := &input{
		Reader: bufio.NewReaderSize(c, bufferSize),
		name:   name, size: c.total, maxSize: c.total, seekable: c.file != nil, raw: c, opener: o,
	}
	if in.startsWith("\x1f\x8b\x08") {
		z, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, inFile(name, err)
		}
		in.Reader, in.size, in.seekable = bufio.NewReaderSize(z, bufferSize), unknown, false
		if in.maxSize != unknown {
			in.maxSize *= maxInflation
		}
	} else if in.startsWith("BZh") { // as text may, so the magic of a block or of the end must follow the level
		head, _ := in.Peek(10)
		if magic := string(head[min(4, len(head)):]); magic == "1AY&SY" || magic == "\x17rE8P\x90" {
			z := &inflationLimiter{Reader: bzip2.NewReader(in.Reader), raw: c}
			in.Reader, in.size, in.maxSize, in.seekable = bufio.NewReaderSize(z, bufferSize), unknown, unknown, false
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
	for _, closer := range slices.Backward(o.closers) {
		err = errors.Join(err, closer.Close())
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

// randomAccess gives random access to the unread content, which starts at offset. It
// ends the use of in as a stream, of which it copies at most enough bytes.
func (in *input) randomAccess(offset, enough int64) (*io.SectionReader, error) {
	if in.seekable {
		in.raw.done = offset
		return io.NewSectionReader(in.raw, offset, in.size-offset), nil
	}
	return in.spool(func(f io.Writer) error {
		if _, err := io.Copy(f, io.LimitReader(in, enough)); err != nil {
			return inFile(in.name, err)
		}
		return nil
	})
}

// reread returns the text once more, after a first pass over its lines. That pass can
// refuse a bad stream before it has filled the disk.
func (in *input) reread(text *lineReader, firstPass func() error) (*io.SectionReader, error) {
	if in.seekable {
		err := firstPass()
		in.raw.done = 0
		return io.NewSectionReader(in.raw, 0, in.size), err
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
	scratch := &byteCounter{ctx: in.opener.ctx, file: f, total: n, progress: in.raw.progress}
	return io.NewSectionReader(scratch, 0, n), nil
}

// Limits, past which a file is refused at once.
const (
	maxDim   = check.MaxDim // features a row
	maxLine  = 64 << 20     // bytes in a line of text
	maxLabel = 1 << 10      // bytes in a label
)

var errTooWide = fmt.Errorf("a row has more than the limit of %d features", maxDim)

// A table holds at most freeValues, or valuesPerByte for each byte of the file if that is more.
const (
	freeValues    = 1 << 29
	valuesPerByte = 128
)

// checkRoom refuses a dense matrix that is out of all proportion to the bytes
// behind it, as a gzip bomb or a few lines of LIBSVM with a high index can ask
// for, or beyond an int.
func (in *input) checkRoom(rows, width int, labelled bool, bytes int64) error {
	perRow := int64(width)
	if labelled {
		perRow += 4 // a string takes the room of that many float32s
	}
	if values := min(max(freeValues, valuesPerByte*bytes), math.MaxInt/8); int64(rows) > values/max(perRow, 1) {
		return fmt.Errorf("%s: %d rows of %d features are too many to hold as a dense matrix: "+
			"the limit for %d bytes of input is %d values; if they are real, save them as a plain npy",
			in.name, rows, width, bytes, values)
	}
	return nil
}
