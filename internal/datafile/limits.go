package datafile

import "github.com/localcode/localcode/internal/check"

// Limits, past which a file is refused at once.
const (
	MaxDim   = check.MaxDim // features a row
	MaxLine  = 64 << 20     // bytes in a line of text
	MaxLabel = 1 << 10      // bytes in a label
)

// [Append] holds at most FreeValues, or ValuesPerByte for each byte of the file if
// that is more.
const (
	FreeValues    = 1 << 29
	ValuesPerByte = 128
)
