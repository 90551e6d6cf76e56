package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// FormatVersion is the version of the files that [Model.Save] writes. The
// format is described in docs/model-file.md.
const FormatVersion = 1

// The ways in which a file can be unusable, for [errors.Is].
var (
	ErrNotModel = errors.New("not a localcode model")
	ErrVersion  = errors.New("model file from a newer release")
	ErrCorrupt  = errors.New("damaged model file")
)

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

var order = binary.LittleEndian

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
	if _, err := binary.Decode(start[len(magic):], order, &h); err != nil {
		return h, fmt.Errorf("%w: it is cut short", ErrCorrupt)
	}
	switch {
	case h.Checksum != crc32.ChecksumIEEE(start[:HeaderSize-4]):
		return h, fmt.Errorf("%w: the header's checksum is wrong", ErrCorrupt)
	case h.Version > FormatVersion:
		return h, fmt.Errorf("%w: it has format version %d, and this release reads up to %d", ErrVersion, h.Version, FormatVersion)
	case h.Version == 0 || h.Bits != 32 && h.Bits != 64:
		return h, fmt.Errorf("%w: version %d with %d-bit values", ErrCorrupt, h.Version, h.Bits)
	}
	return h, nil
}

// seal writes a file around the body.
func seal(w io.Writer, bits int, body []byte) error {
	if err := checkSize(float64(len(body))); err != nil {
		return err
	}
	start := order.AppendUint32([]byte(magic), FormatVersion)
	start = order.AppendUint32(start, uint32(bits))
	start = order.AppendUint64(start, uint64(len(body)))
	start = order.AppendUint32(start, crc32.ChecksumIEEE(start))
	for _, part := range [][]byte{start, body, order.AppendUint32(nil, crc32.ChecksumIEEE(body))} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// unseal reads a file to its end and returns the verified body. Memory grows
// with the bytes that arrive, not with those that the header claims.
func unseal(r io.Reader) (bits int, body []byte, err error) {
	start, err := io.ReadAll(io.LimitReader(r, int64(HeaderSize)))
	if err != nil {
		return 0, nil, err
	}
	h, err := parseHeader(start)
	if err != nil {
		return 0, nil, err
	}
	if err := checkSize(float64(h.Length)); err != nil {
		return 0, nil, err
	}
	want := int64(h.Length) + 4
	rest, err := io.ReadAll(io.LimitReader(r, want+1))
	switch {
	case err != nil:
		return 0, nil, err
	case int64(len(rest)) < want:
		return 0, nil, fmt.Errorf("%w: it is cut short", ErrCorrupt)
	case int64(len(rest)) > want:
		return 0, nil, fmt.Errorf("%w: there are bytes after its end", ErrCorrupt)
	case order.Uint32(rest[h.Length:]) != crc32.ChecksumIEEE(rest[:h.Length]):
		return 0, nil, fmt.Errorf("%w: its checksum is wrong", ErrCorrupt)
	}
	return int(h.Bits), rest[:h.Length], nil
}
