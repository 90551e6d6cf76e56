package dataset

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// idxTypes maps the third byte of an IDX file to its type. The fourth counts
// the axes.
var idxTypes = map[byte]dtype{
	0x08: {'u', 1, true},
	0x09: {'i', 1, true},
	0x0b: {'i', 2, true},
	0x0c: {'i', 4, true},
	0x0d: {'f', 4, true},
	0x0e: {'f', 8, true},
}

func isIDX(head []byte) bool {
	return len(head) == 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]].size > 0 && head[3] > 0
}

// openIDX opens an array in the format of MNIST.
func openIDX(in *input) (*array, error) {
	head, _ := in.Peek(4)
	if !isIDX(head) {
		return nil, fmt.Errorf("%s: not an IDX file; check --format", in.name)
	}
	t, header := idxTypes[head[2]], make([]byte, 4+4*int(head[3]))
	if _, err := io.ReadFull(in, header); err != nil {
		return nil, inFile(in.name, err)
	}
	var shape []int64
	for axis := range slices.Chunk(header[4:], 4) {
		shape = append(shape, int64(binary.BigEndian.Uint32(axis)))
	}
	return newArray(in, int64(len(header)), t, shape)
}
