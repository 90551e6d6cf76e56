package modelfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/localcode/localcode/internal/check"
)

// Version is the version of the files that [Write] writes.
const Version = 3

// MaxSize is the greatest number of bytes in a body.
const MaxSize = min(8<<30, math.MaxInt/4+1)

// The ways in which a file can be unusable, for [errors.Is].
var (
	ErrNotModel = errors.New("not a localcode model")
	ErrVersion  = errors.New("model file from a newer release")
	ErrCorrupt  = errors.New("damaged model file")
	ErrTooLarge = fmt.Errorf("the model's size is %w", check.ErrRange)
	ErrBudget   = fmt.Errorf("%w for the load budget", ErrTooLarge)
)

// CheckSize refuses a body past MaxSize. It takes a float so that no product of counts overflows.
func CheckSize(bytes float64) error {
	if bytes > MaxSize {
		return fmt.Errorf("%w: it takes %.0f MiB, and the limit is %d MiB",
			ErrTooLarge, math.Ceil(bytes/(1<<20)), MaxSize>>20)
	}
	return nil
}

// magic shows damage from transfers as text, as PNG's does.
const magic = "\x89LPC\r\n\x1a\n"

// HeaderSize is the number of bytes that [Precision] needs.
const HeaderSize = len(magic) + 20

// A header follows the magic. Every version keeps this layout.
type header struct {
	Version  uint32
	Bits     uint32 // of a stored value
	Length   uint64 // of the body, which is followed by its own checksum
	Checksum uint32 // of all the bytes before
}

var byteOrder = binary.LittleEndian

// Precision returns 32 or 64, the bits of the values in the model file that
// begins with the given bytes.
func Precision(start []byte) (bits int, err error) {
	h, err := parseHeader(start)
	return int(h.Bits), err
}

func parseHeader(start []byte) (h header, err error) {
	if !bytes.HasPrefix(start, []byte(magic)) {
		return h, ErrNotModel
	}
	if _, err := binary.Decode(start[len(magic):], byteOrder, &h); err != nil {
		return h, fmt.Errorf("%w: it is cut short", ErrCorrupt)
	}
	switch {
	case h.Checksum != crc32.ChecksumIEEE(start[:HeaderSize-4]):
		return h, fmt.Errorf("%w: the header's checksum is wrong", ErrCorrupt)
	case h.Version > Version:
		return h, fmt.Errorf("%w: it has format version %d, and this release reads up to %d",
			ErrVersion, h.Version, Version)
	case h.Version == 0 || h.Bits != 32 && h.Bits != 64:
		return h, fmt.Errorf("%w: version %d with %d-bit values", ErrCorrupt, h.Version, h.Bits)
	}
	return h, nil
}

// writeEnvelope writes a file around the body.
func writeEnvelope(w io.Writer, bits int, body []byte) error {
	if err := CheckSize(float64(len(body))); err != nil {
		return err
	}
	start := byteOrder.AppendUint32([]byte(magic), Version)
	start = byteOrder.AppendUint32(start, uint32(bits))
	start = byteOrder.AppendUint64(start, uint64(len(body)))
	start = byteOrder.AppendUint32(start, crc32.ChecksumIEEE(start))
	for _, part := range [][]byte{start, body, byteOrder.AppendUint32(nil, crc32.ChecksumIEEE(body))} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// readEnvelope reads a file to its end and returns the verified body. Memory grows
// with the bytes that arrive, not with those that the header claims.
func readEnvelope(r io.Reader) (h header, body []byte, err error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(HeaderSize)))
	if err != nil {
		return h, nil, err
	}
	h, err = parseHeader(start)
	if err := cmp.Or(err, CheckSize(float64(h.Length))); err != nil {
		return h, nil, err
	}
	want := int64(h.Length) + 4
	rest, err := io.ReadAll(io.LimitReader(r, want+1))
	switch {
	case err != nil:
		return h, nil, err
	case int64(len(rest)) < want:
		return h, nil, fmt.Errorf("%w: it is cut short", ErrCorrupt)
	case int64(len(rest)) > want:
		return h, nil, fmt.Errorf("%w: there are bytes after its end", ErrCorrupt)
	case byteOrder.Uint32(rest[h.Length:]) != crc32.ChecksumIEEE(rest[:h.Length]):
		return h, nil, fmt.Errorf("%w: its checksum is wrong", ErrCorrupt)
	}
	return h, rest[:h.Length], nil
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
