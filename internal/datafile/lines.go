package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The sample from which a table's form is judged.
const (
	sampleLines = 100 // not counting comments
	sampleBytes = 4 << 20
)

// line is a line of text without its ending.
type line struct {
	text string
	at   position
}

// hashed reports whether l starts as a comment does.
func (l line) hashed() bool { return strings.HasPrefix(strings.TrimSpace(l.text), "#") }

// lines reads the lines of a text, other than the blank ones.
type lines struct {
	scanner  *bufio.Scanner
	searched int // bytes of the coming line that hold no line ending
	at       position
	ahead    []line
}

func newLines(name string, r io.Reader) *lines {
	s := &lines{
		scanner: bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop))),
		at:      position{file: name, text: true},
	}
	s.scanner.Buffer(make([]byte, bufferSize), MaxLine)
	s.scanner.Split(s.split)
	return s
}

// split is like bufio.ScanLines, but also ends a line at a lone CR, and takes
// linear time over a long line that arrives in pieces.
func (s *lines) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := len(data)
	for _, ending := range []byte{'\n', '\r'} {
		if i := bytes.IndexByte(data[s.searched:end], ending); i >= 0 {
			end = s.searched + i
		}
	}
	rest := data[end:]
	if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		s.searched = end
		return 0, nil, nil
	}
	s.searched = 0
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// next returns the next line, or io.EOF. Its text is valid only until the next
// call, so any part of it that is kept must be cloned.
func (s *lines) next() (line, error) {
	if len(s.ahead) == 0 {
		return s.scan()
	}
	l := s.ahead[0]
	s.ahead = s.ahead[1:]
	return l, nil
}

func (s *lines) scan() (line, error) {
	for {
		s.at.row++
		ok := s.scanner.Scan()
		// A failed read may still yield a token: the part of a line before it.
		switch text, err := s.scanner.Bytes(), s.scanner.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return line{}, s.at.wrap(fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20))
		case err != nil:
			return line{}, s.at.wrap(err)
		case !ok:
			return line{}, io.EOF
		case bytes.IndexByte(text, 0) >= 0:
			return line{}, s.at.wrap(errors.New("this is neither UTF-8 text nor a known binary format; save text as UTF-8, or give --format"))
		case len(bytes.TrimSpace(text)) > 0:
			// A copy of each line would let the heap grow to twice the rows kept.
			return line{unsafe.String(&text[0], len(text)), s.at}, nil
		}
	}
}

// sample returns the first lines, which next will also return.
func (s *lines) sample() ([]line, error) {
	const overhead = 64 // bytes to hold a line, however short
	for count, size := 0, 0; count < sampleLines && (size < sampleBytes || len(s.ahead) < 3); {
		l, err := s.scan()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		l.text = strings.Clone(l.text)
		s.ahead = append(s.ahead, l)
		size += len(l.text) + overhead
		if !l.hashed() {
			count++
		}
	}
	return s.ahead, nil
}
