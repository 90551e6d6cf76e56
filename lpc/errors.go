package lpc

import "github.com/localcode/localcode/internal/check"

// The kinds of bad input, for [errors.Is]. They are those of package knn.
var (
	ErrNotFinite = check.ErrNotFinite
	ErrRange     = check.ErrRange
	ErrShape     = check.ErrShape
	ErrSetting   = check.ErrSetting
)

// A RowError is bad data in one row. Its fields Row and Col count from 0, with
// Col −1 if the whole row is at fault, and Err is the cause.
type RowError = check.RowError

// A SettingError is a setting that cannot be used, and matches [ErrSetting]. Its
// fields are the setting's Name and Value, and Want, the values that would do.
type SettingError = check.SettingError
