package dataset

import (
	"encoding/binary"
	"fmt"
	"math"
)

// openVecs opens an fvecs or bvecs file, in which every row starts with its
// width as a little-endian int32.
func openVecs(in *input, t dtype) (*array, error) {
	const prefix = 4
	head, err := in.Peek(prefix)
	if err != nil {
		return nil, inFile(in.name, err)
	}
	width := binary.LittleEndian.Uint32(head)
	if width == 0 || width > maxDim {
		return nil, fmt.Errorf("%s: the first row claims %d features, outside the range 1 to %d; check the format", in.name, width, maxDim)
	}
	a := &array{r: in, dtype: t, rows: unknown, width: int(width), prefix: prefix, at: position{file: in.name, row: -1}}
	// With a remainder, reading finds the row that is at fault.
	if rowSize := int64(prefix + a.width*t.size); in.size != unknown && in.size%rowSize == 0 && in.size/rowSize <= math.MaxInt {
		a.rows, a.credible = int(in.size/rowSize), true
	}
	return a, nil
}
