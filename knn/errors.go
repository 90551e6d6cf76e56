package knn

import "github.com/localcode/localcode/internal/check"

// Limits on input.
const (
	// MaxDim is the greatest number of columns, 2²⁰.
	MaxDim = check.MaxDim
	// MaxMagnitude, 1e140, bounds every value, so that squared distances are finite in float64.
	MaxMagnitude = check.MaxMagnitude
)

// The kinds of bad input, for [errors.Is].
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
