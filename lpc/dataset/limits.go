package dataset

import (
	"fmt"
	"math"

	"github.com/localcode/localcode/internal/check"
)

// Limits, past which a file is refused at once.
const (
	maxDim   = check.MaxDim // features a row
	maxLine  = 64 << 20     // bytes in a line of text
	maxLabel = 1 << 10      // bytes in a label
)

var errTooWide = fmt.Errorf("a row has more than the limit of %d features", maxDim)

// A table holds at most freeValues, or valuesPerByte for each byte of the file if that is more.
const (
	freeValues    = 1 << 29
	valuesPerByte = 128
)

// checkRoom refuses a dense matrix that is out of all proportion to the bytes
// behind it, as a gzip bomb or a few lines of LIBSVM with a high index can ask
// for, or beyond an int.
func (in *input) checkRoom(rows, width int, labelled bool, bytes int64) error {
	perRow := int64(width)
	if labelled {
		perRow += 4 // a string takes the room of that many float32s
	}
	if values := min(max(freeValues, valuesPerByte*bytes), math.MaxInt/8); int64(rows) > values/max(perRow, 1) {
		return fmt.Errorf("%s: %d rows of %d features are too many to hold as a dense matrix: the limit for %d bytes of input is %d values; if they are real, save them as a plain npy",
			in.name, rows, width, bytes, values)
	}
	return nil
}
