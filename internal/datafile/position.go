package datafile

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

var (
	errNoRows    = errors.New("the file has no rows")
	errTruncated = errors.New("the file is cut short; copy or download it again")
	errEmptyCell = errors.New("the cell is empty; fill it in or remove the row")
)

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

// quote quotes the start of s, which may be a whole line of anything.
func quote(s string) string {
	const most = 40
	if len(s) > most {
		return fmt.Sprintf("%.*q…", most, s)
	}
	return strconv.Quote(s)
}
