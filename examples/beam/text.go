package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// badRow names a row by its ID and, unless col is negative, a feature counted from 1.
func badRow(id string, col int, err error) error {
	if col < 0 {
		return fmt.Errorf("row %.80q: %w", id, err)
	}
	return fmt.Errorf("row %.80q, feature %d: %w", id, col+1, err)
}

// formatCode returns a line of LIBSVM, with the ID for a label: anchors ascend
// from 1, and zeros and subnormal weights are left out.
func formatCode(id string, index []int32, weight []float) string {
	type entry struct {
		anchor int
		weight float
	}
	entries := make([]entry, 0, len(weight))
	for anchor, w := range weight {
		if index != nil { // the code is sparse
			anchor = int(index[anchor])
		}
		if math.Abs(float64(w)) >= 0x1p-1022 {
			entries = append(entries, entry{anchor, w})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.anchor, b.anchor) })

	line := []byte(id)
	for _, e := range entries {
		line = fmt.Appendf(line, " %d:%s", e.anchor+1, strconv.FormatFloat(float64(e.weight), 'g', -1, floatBits))
	}
	return string(line)
}
