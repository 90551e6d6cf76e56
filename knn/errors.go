package knn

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
