// Package check holds the library's errors, and the checks of input that give them.
package check

import (
	"errors"
	"fmt"
)

// The kinds of bad input, for [errors.Is].
var (
	ErrNotFinite = errors.New("not a finite number")
	ErrRange     = errors.New("out of range")
	ErrShape     = errors.New("wrong shape")
	ErrSetting   = errors.New("impossible setting")
)

// A RowError is bad data in one row. Rows and columns count from 0.
type RowError struct {
	Row int
	Col int // −1 if the whole row is at fault
	Err error
}

func (e *RowError) Error() string {
	if e.Col < 0 {
		return fmt.Sprintf("row %d: %v", e.Row, e.Err)
	}
	return fmt.Sprintf("row %d, column %d: %v", e.Row, e.Col, e.Err)
}

func (e *RowError) Unwrap() error { return e.Err }

// InRow returns a [RowError] for a row that is at fault as a whole.
func InRow(row int, err error) error { return &RowError{Row: row, Col: -1, Err: err} }

// OffsetRow adds offset to the row that err names, if it is a [RowError], and
// returns err. It serves callers that pass on a slice of their own rows.
func OffsetRow(err error, offset int) error {
	if e, ok := errors.AsType[*RowError](err); ok {
		e.Row += offset
	}
	return err
}

// RowsBefore returns how many of a number of rows an error leaves valid.
func RowsBefore(err error, rows int) int {
	if err == nil {
		return rows
	}
	if e, ok := errors.AsType[*RowError](err); ok {
		return e.Row
	}
	return 0
}

// A SettingError is a setting that cannot be used. It matches [ErrSetting].
type SettingError struct {
	Name  string
	Value float64
	Want  string // the values that would do
}

func (e *SettingError) Error() string {
	return fmt.Sprintf("%s is %.15g, but must be %s", e.Name, e.Value, e.Want)
}

func (e *SettingError) Unwrap() error { return ErrSetting }

// Setting returns a [SettingError]. The format and its arguments say which values would do.
func Setting[N int | float64](name string, value N, format string, args ...any) error {
	return &SettingError{Name: name, Value: float64(value), Want: fmt.Sprintf(format, args...)}
}

// Within returns a [SettingError] unless low ≤ value ≤ high.
func Within[N int | float64](name string, value, low, high N) error {
	if low <= value && value <= high {
		return nil
	}
	return Setting(name, value, "from %v to %v", low, high)
}

// AtLeast returns a [SettingError] if value is less than low.
func AtLeast(name string, value, low int) error {
	if value >= low {
		return nil
	}
	return Setting(name, value, "at least %d", low)
}
