package lpc

import (
	"fmt"

	"github.com/localcode/localcode/knn"
)

// The kinds of bad input, for [errors.Is]. They are those of package knn.
var (
	ErrNotFinite = knn.ErrNotFinite
	ErrRange     = knn.ErrRange
	ErrShape     = knn.ErrShape
	ErrSetting   = knn.ErrSetting
)

// A RowError is bad data in one row.
type RowError = knn.RowError

// A SettingError is a setting that cannot be used.
type SettingError = knn.SettingError

var (
	errLayout   = fmt.Errorf("%w: the Codes are not laid out as this coder's NewCodes makes them", ErrShape)
	errOverflow = fmt.Errorf("its code is %w: the row lies too far from the anchors", ErrRange)
)
