package dataset

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/localcode/localcode/lpc/internal/cell"
)

// ErrNoRows is the error for a file that is empty, or has only a header.
var ErrNoRows = errors.New("the file has no rows")

var errTruncated = errors.New("the file is cut short; copy or download it again")

// A position locates a row. Lines and columns of text count from 1, as in an
// editor; rows and columns of arrays count from 0, as in NumPy.
type position struct {
	file string
	row  int
	text bool
}

func (p position) String() string {
	if p.text {
		return fmt.Sprintf("%s:%d", p.file, p.row)
	}
	return fmt.Sprintf("%s: row %d", p.file, p.row)
}

// wrap places err in the row. Like wrapColumn, it returns nil for nil.
func (p position) wrap(err error) error { return p.wrapColumn(none, err) }

// wrapColumn places err in the row's column c, counted from 0, or only in the row if c is none.
func (p position) wrapColumn(c int, err error) error {
	switch {
	case err == nil:
		return nil
	case c == none:
		return inFile(p.String(), err)
	case p.text:
		return fmt.Errorf("%v: column %d: %w", p, c+1, err)
	}
	return fmt.Errorf("%v, column %d: %w", p, c, err)
}

// errorf returns a new error in column c, which may be none.
func (p position) errorf(c int, format string, args ...any) error {
	return p.wrapColumn(c, fmt.Errorf(format, args...))
}

// inFile places err in a file as a whole. It rewords an end of input that came too early, since
// callers take an error that wraps io.EOF for success.
func inFile(name string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errTruncated
	}
	return fmt.Errorf("%s: %w", name, err)
}

// quoteNames quotes the first few names.
func quoteNames(names []string) string {
	const most = 8
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, cell.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
