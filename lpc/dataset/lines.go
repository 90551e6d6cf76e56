package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// The lines from which a text's form is judged.
const (
	sampleLines = 100 // not counting comments
	sampleBytes = 4 << 20
)

var (
	errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	errNUL      = errors.New("the line has a NUL byte, so this is neither UTF-8 text nor a known binary format; " +
		"set Options.Format or Options.Encoding")
	errNotUTF8 = fmt.Errorf(`%w; set Options.Encoding to a name such as "windows-1252"`, cell.ErrNotUTF8)
)

// A line is text without its ending.
type line struct {
	text string
	at   position
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

// A lineReader reads the lines of a text.
type lineReader struct {
	scanner  *bufio.Scanner // or nil if there are only those ahead
	searched int            // bytes of the coming line that hold no line ending
	decoded  bool           // from another encoding than UTF-8
	sampling bool
	more     bool // while sampling: another whole line has arrived
	at       position
	ahead    []line
	copy     *bufio.Writer // if not nil, gets each line that next returns
}

// newLineReader reads text in an encoding, which is UTF-8 if it is nil. A byte-order mark overrules it.
func newLineReader(name string, r *bufio.Reader, e encoding.Encoding) *lineReader {
	s := &lineReader{at: position{file: name, text: true}, decoded: e != nil && e != unicode.UTF8}
	text, decoder := io.Reader(r), transform.Transformer(transform.Nop)
	if s.decoded {
		decoder = e.NewDecoder()
	}
	// BOMOverride waits for three bytes, which a pipe may not have yet.
	if first, _ := r.Peek(1); len(first) > 0 && first[0] >= 0xef {
		text = transform.NewReader(r, unicode.BOMOverride(decoder))
	} else if s.decoded {
		text = transform.NewReader(r, decoder)
	}
	s.scanner = bufio.NewScanner(text)
	s.scanner.Buffer(make([]byte, bufferSize), maxLine)
	s.scanner.Split(s.split)
	return s
}

// split is like bufio.ScanLines, but also ends a line at a CR without LF, and takes
// linear time over a long line that arrives in pieces.
func (s *lineReader) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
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
	s.searched, s.more = 0, s.sampling && bytes.IndexByte(rest[min(2, len(rest)):], '\n') >= 0
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// next returns the next line, or io.EOF. Its text is valid only until the next
// call, so any part of it that is kept must be cloned.
func (s *lineReader) next() (l line, err error) {
	if len(s.ahead) == 0 {
		l, err = s.scan()
	} else {
		l, s.ahead = s.ahead[0], s.ahead[1:]
	}
	if err == nil && s.copy != nil {
		_, _ = s.copy.WriteString(l.text) // the writer keeps its first error
		err = s.copy.WriteByte('\n')
	}
	return l, err
}

func (s *lineReader) scan() (line, error) {
	if s.scanner == nil {
		return line{}, io.EOF
	}
	s.at.row++
	ok := s.scanner.Scan()
	// A failed read may still yield a token: the part of a line before it.
	switch text, err := s.scanner.Bytes(), s.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return line{}, s.at.wrap(errLongLine)
	case err != nil:
		return line{}, s.at.wrap(err)
	case !ok:
		return line{}, io.EOF
	case bytes.IndexByte(text, 0) >= 0:
		return line{}, s.at.wrap(errNUL)
	case s.decoded && bytes.ContainsRune(text, '\ufffd'): // which a decoder puts for what it cannot read
		return line{}, s.at.errorf(none, "the line is not in the encoding that Options.Encoding names")
	default:
		// A copy of each line would let the heap grow to twice the rows kept.
		return line{unsafe.String(unsafe.SliceData(text), len(text)), s.at}, nil
	}
}

// sample reads the first lines ahead. Once one is enough, it waits for no more.
func (s *lineReader) sample(enough func(line) bool) error {
	const overhead = 64 // bytes to hold a line, however short
	s.sampling = true
	defer func() { s.sampling = false }()
	count, size, done := 0, 0, false
	for (!done || s.more) && count < sampleLines && (size < sampleBytes || len(s.ahead) < 3) {
		l, err := s.scan()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		l.text = strings.Clone(l.text)
		s.ahead = append(s.ahead, l)
		size += len(l.text) + overhead
		if l.blank() || strings.HasPrefix(l.text, "%") || strings.HasPrefix(l.text, "# ") {
			continue
		}
		count, done = count+1, done || enough(l)
	}
	return nil
}
