package dataset

import (
	"errors"
	"fmt"
	"io"
)

// ErrNoRows is the error for a file that is empty, or has only a header.
var ErrNoRows = errors.New("the file has no rows")

var errTruncated = errors.New("the file is cut short; copy or download it again")

// position locates a row. Lines and columns of text count from 1, as in an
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

// wrap places err in the row.
func (p position) wrap(err error) error {
	return fmt.Errorf("%v: %w", p, truncation(err))
}

// wrapColumn places err in the row's column c, counted from 0.
func (p position) wrapColumn(c int, err error) error {
	if p.text {
		return fmt.Errorf("%v: column %d: %w", p, c+1, err)
	}
	return fmt.Errorf("%v, column %d: %w", p, c, err)
}

// inFile places err in a file as a whole.
func inFile(name string, err error) error {
	return fmt.Errorf("%s: %w", name, truncation(err))
}

// truncation rewords an end of input that came too early. An error that is placed
// in a row or a file must not wrap io.EOF, which callers take for success.
func truncation(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}
